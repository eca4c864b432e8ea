#include "engine/lessons/question.h"

#include "engine/ops/access.h"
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

    void anAnswerIsTheSameHoweverItIsTyped() {
        const Question shape = *ask(QuestionKind::WhatShape, "r = x[:2, :3]");
        for (const char* guess : {"(2,3)", "2, 3", "[2, 3]", " 2 3 "}) QVERIFY2(shape.accepts(guess), guess);
        for (const char* guess : {"3, 2", "2", "2, 3, 1", "", "It fails"}) QVERIFY2(!shape.accepts(guess), guess);
        QVERIFY(ask(QuestionKind::WhatValue, "r = x + 1024")->accepts("1,024"));
        QVERIFY(ask(QuestionKind::WhatValue, "r = x / 0")->accepts("NaN"));
        // numpy.float16 takes 0.3332 and 0.3333 to 1/3, but not 0.3334.
        const Question third = *ask(QuestionKind::WhatValue, "r = ((x + 1) / 3).to(float16)");
        QVERIFY(third.accepts("0.3332") && third.accepts("0.3333"));
        QVERIFY(third.accepts("0.333") && !third.accepts("0.33") && !third.accepts("0.3334"));
        const Question large = *ask(QuestionKind::WhatValue, "r = x + 1234.5678");
        QVERIFY(large.accepts("1234.57") && !large.accepts("1234.6") && !large.accepts("1230"));
    }

    // The wrong answers are NumPy's for the mistaken line: its strides in bytes, or transpose(1, 2, 0).
    void aKnownSlipIsNamed_data() {
        QTest::addColumn<QuestionKind>("kind");
        QTest::addColumn<std::string>("line");
        QTest::addColumn<std::string>("guess");
        QTest::addColumn<std::string>("remark");
        const auto slip = [](QuestionKind kind, const char* line, const char* guess, const char* remark) {
            QTest::addRow("%s: %s", line, guess)
                << kind << std::string(line) << std::string(guess) << std::string(remark);
        };
        using enum QuestionKind;
        const char* const permuted = "r = arange(24).reshape(2, 3, 4).permute(2, 0, 1)";
        slip(WhatStrides, "r = x.T", "8, 32", "counts bytes");
        slip(WhatStrides, "r = x.T", "3, 1", "row-major copy");
        slip(WhatStrides, permuted, "[4, 1, 12]", "inverse permutation");
        slip(WhatShape, permuted, "3 4 2", "inverse permutation");
        slip(WhatShape, "r = x.sum(axis=1)", "3, 1", "only if keepdims");
        slip(WhatShape, "r = x.sum(axis=1)", "4", "axis that is named");
        slip(WhatShape, "r = x.sum(axis=1, keepdims=True)", "(3,)", "keepdims keeps it");
        slip(Address, "r = x[1:, 2:]", "0", "forgets the offset");
        slip(Address, "r = x[1:, 2:]", "48", "counts bytes");
        slip(Address, "r = x[1:, 2:]", "60", "That is a value");
        slip(WhatValue, "r = x[1:, 2:]", "0", "forgets the offset");
        slip(NextRead, "r = x[:, :2]", "2", "at its end");
        slip(FailingStep, "r = x[i]", "9", "from 1");
    }
    void aKnownSlipIsNamed() {
        QFETCH(QuestionKind, kind);
        QFETCH(std::string, line);
        QFETCH(std::string, guess);
        QFETCH(std::string, remark);
        const Question question = *ask(kind, line, 1);
        QVERIFY(!question.accepts(guess));
        QVERIFY2(question.remarkOn(guess).find(remark) != std::string::npos,
                 std::string(question.remarkOn(guess)).c_str());
        QVERIFY(question.remarkOn(question.answer).empty() && question.remarkOn("77").empty());
    }

    void aComputedValueIsExplainedByWhatWasRead() {
        QCOMPARE(ask(QuestionKind::WhatValue, "r = x / x")->reason, "It comes from x[0,0] = 0.");
        QCOMPARE(ask(QuestionKind::WhatValue, "r = x.sum(axis=1)")->reason, "It combines 4 cells.");
        QCOMPARE(ask(QuestionKind::WhatValue, "r = x[1]")->reason, "It lies at address 4 + 0·1 = 4.");
        QCOMPARE(ask(QuestionKind::WhatValue, "r = x[x > 45]")->reason, "It comes from x[1,1] = 50.");
        QCOMPARE(ask(QuestionKind::WhatValue, "r = where(x > 0, x / x, -1)")->reason,
                 "The mask is False there, so it takes -1.0.");
    }

    void theGivensAreWhatTheLineNames() {
        const auto labelsOf = [](const std::string& line) {
            const Question question = *ask(QuestionKind::WhatShape, line);
            std::string labels;
            for (const Question::Given& given : question.givens)
                labels += given.label + (valueAtFlat(given.tensor, 0).value ? "; " : " without values; ");
            return labels;
        };
        QCOMPARE(labelsOf("r = softmax(x / 2, -1)"), "x; ");
        QCOMPARE(labelsOf("r = x[x > 45]"), "x; ");
        QCOMPARE(labelsOf("r = x - x.mean(axis=1)"), "x; x.mean(axis=1); ");
    }

    void aMultipleChoiceHasOneRightAnswer() {
        const auto pose = [](std::vector<Choice> choices) {
            RunControl control;
            return poseQuestion(QuestionKind::Choice, Sheet{"ones(2) + ones(3)"}.evaluation(),
                                {.choices = std::move(choices)}, control);
        };
        const Question question = *pose({{"(2,)", false, "A tuple."}, {"2", true}});
        QVERIFY(question.accepts("2") && !question.accepts("(2,)"));
        QCOMPARE(question.remarkOn("(2,)"), "A tuple.");
        QVERIFY(!pose({{"a", true}}) && !pose({{"a"}, {"b"}}) && !pose({{"a", true}, {"b", true}}));
        QVERIFY(!pose({{"a", true}, {"a"}}) && !pose({{"a", true}, {""}}));
    }

    void missesAreNotCountedForAnEndlessWalk() {
        QCOMPARE(ask(QuestionKind::Misses, "r = x.expand(10**9, 3, 4)").error().kind, FailureKind::LimitExceeded);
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
