#include "engine/lessons/question.h"

#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class QuestionTest : public QObject {
    Q_OBJECT

    static Result<Question> ask(QuestionKind kind, const std::string& line, Index step = 0, Index operand = 0) {
        const Sheet sheet{"x = arange(12).reshape(3, 4) * 10", "i = tensor([2, 0, 3])", line};
        const Tensor* result = sheet.last().tensor();
        RunControl control;
        return poseQuestion(
            kind, sheet.evaluation(),
            {.line = 2, .step = step, .operand = operand, .cell = Coordinate(result ? result->rank() : 0)}, control);
    }

private Q_SLOTS:
    void theNextReadIsNamedInTheOperandsOwnShape() {
        QCOMPARE(ask(QuestionKind::NextRead, "r = x @ x.T", 4, 1)->reason,
                 "Step 5 reads x.T[1, 1], at address 0 + 1·1 + 1·4 = 5.");
        QCOMPARE(ask(QuestionKind::NextRead, "r = x[:, i]", 1, 1)->answer, "3");
        QCOMPARE(ask(QuestionKind::NextRead, "r = roll(x, 1, 0)", 0)->givens.front().tensor.shape(), (Shape{3, 4}));
        QVERIFY(!ask(QuestionKind::NextRead, "r = x[i]", 7, 1));
        QVERIFY(!ask(QuestionKind::NextRead, "r = concatenate([x, -x])", 11));
    }

    void aBadIndexIsAFailingStep() { QCOMPARE(ask(QuestionKind::FailingStep, "r = x[i]")->answer, "8"); }

    void everyQuestionAcceptsItsAnswerOrSaysWhyNot() {
        for (const char* line :
             {"r = x.sum(axis=0)", "r = x.cumsum(1)", "r = x @ x.T", "r = x[:, i]", "r = x[i]", "x[:, i] = 5",
              "r = concatenate([x, -x], axis=1)", "r = pad(x, 1)", "r = argsort(x)"}) {
            for (const QuestionKindName& kind : kQuestionKinds) {
                const Result<Question> question = ask(kind.kind, line, 1);
                QVERIFY2(question ? question->accepts(question->answer) : !question.error().message.empty(), line);
                if (!question) continue;
                for (const Question::Given& given : question->givens) QVERIFY2(given.tensor.isInside(), line);
            }
        }
    }
};

STRIDESCOPE_SUITE(QuestionTest);

}  // namespace stridescope::testing

#include "question_test.moc"
