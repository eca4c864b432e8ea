#include "engine/core/limits.h"
#include "engine/ops/node.h"
#include "engine/syntax/line_splitting.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class EvaluatorTest : public QObject {
    Q_OBJECT

    static std::string underlined(const Sheet& sheet) {
        const TextSpan span = *sheet.last().failure->span;
        return sheet.last().text.substr(span.first, span.end - span.first);
    }

    static bool says(const Sheet& sheet, std::string_view words) {
        return sheet.last().failure->message.find(words) != std::string::npos;
    }

private Q_SLOTS:
    void anEditRecomputesOnlyWhatDependsOnIt() {
        Sheet sheet({"a = arange(4)", "b = arange(4)", "c = a + 1", "d = b + 1", "e = c * d"});
        QCOMPARE(sheet.evaluate(), std::vector<int>());
        sheet.worksheet().lines[0].text = "a = arange(4) * 2";
        QCOMPARE(sheet.evaluate(), (std::vector{1, 3, 5}));
        std::swap(sheet.worksheet().lines[2], sheet.worksheet().lines[3]);
        QCOMPARE(sheet.evaluate(), std::vector<int>());
        QCOMPARE(sheet.outcome(), "int64 (4,) 1 6 15 28");
    }

    void aLineDependsOnWritesThatNeverNameItsOperand() {
        Sheet sheet({"x = arange(4).reshape(2, 2)", "before = x + 0", "t = x.T", "t[0, 1] = 9", "x + 1"});
        sheet.worksheet().lines[3].text = "t[0, 1] = 5";
        QCOMPARE(sheet.evaluate(), (std::vector{4, 5}));
        QCOMPARE(sheet.outcome(), "int64 (2, 2) 1 2 6 4");
        QCOMPARE(cellsText(sheet.tensor("before")), "0 1 2 3");
        sheet.worksheet().lines.erase(sheet.worksheet().lines.begin() + 3);
        QCOMPARE(sheet.evaluate(), std::vector{4});
        QCOMPARE(sheet.outcome(), "int64 (2, 2) 1 2 3 4");
    }

    void bindingAMissingNameMendsItsReaders() {
        Sheet sheet({"y = x + 1"});
        sheet.worksheet().lines.insert(sheet.worksheet().lines.begin(), {7, "x = 1"});
        sheet.evaluate();
        QCOMPARE(sheet.outcome(), "2");
    }

    void aFailureTravelsWithTheLineWhereItBegan() {
        const Sheet sheet(
            {"x = zeros(2)", "a = x +* 1", "b = x + zeros(3)", "r = select(x, b, a)", "s = a + b", "x + 1"});
        QCOMPARE(sheet.line(4).failure->kind, FailureKind::ShapeMismatch);
        QCOMPARE(sheet.line(4).failureOrigin, 3U);
        QCOMPARE(sheet.line(5).failure->kind, FailureKind::SyntaxError);
        QCOMPARE(sheet.line(5).failureOrigin, 2U);
        QCOMPARE(sheet.outcome(), "float32 (2,) 1.0 1.0");
    }

    void selectDecidesInOrder() {
        QCOMPARE(Sheet({"select(zeros(5), zeros(2), zeros(3))"}).last().failure->shapes,
                 (std::vector<Shape>{{2}, {3}}));
        QCOMPARE(Sheet({"select(zeros(5), zeros(2, 1), zeros(3))"}).last().failure->shapes,
                 (std::vector<Shape>{{5}, {2, 3}}));
        QCOMPARE(Sheet({"select(ones(1).expand(2**40, 1), ones(1).expand(2**40), 0)"}).outcome(), "InvalidShape");
        const Tensor result =
            Sheet({"r = select(with_workers(ones(2), 3), full((2,), 7.0).flip(), with_workers(ones(2), 5))"},
                  {.workers = 1})
                .tensor("r");
        QCOMPARE(result.fill, Scalar(7.0F));
        QCOMPARE(result.workers, 5);
        QCOMPARE(Sheet({"r = ones(2) + ones(2)"}).tensor("r").fill, Scalar(0.0F));
        QCOMPARE(Sheet({"r = ones(2).clone()"}).tensor("r").fill, Scalar(1.0F));
    }

    void messagesSayWhereAndWhatToDo() {
        QCOMPARE(underlined({"y = 1 +* 2"}), "*");
        QVERIFY(says({"é = 1 +* 2"}, "column 8"));
        QCOMPARE(underlined({"weights = 1", "2 * wieghts"}), "wieghts");
        QVERIFY(says({"weights = 1", "2 * wieghts"}, "Did you mean 'weights'?"));
        QVERIFY(says({"zeros(2).permut(0)"}, "Did you mean 'permute'?"));
        QCOMPARE(underlined({"1 + (zeros(2) + zeros(3))"}), "zeros(2) + zeros(3)");
        QVERIFY(says({"zeros(2) + zeros(3)"}, "(2,) and (3,)"));
        QVERIFY(says({"zeros(2, 3, 4).permute(2, 0, 1).view(24)"}, "Axes 0 and 1 cannot merge"));
        QVERIFY(says({"x = 1 − 2"}, "U+2212"));
    }

    void eachOperationOfALineStandsOnItsOwn() {
        const Sheet sheet({"x = arange(6).reshape(2, 3)", "r = select(x.T > 2, x.mT.clone(), 0)"});
        std::vector<std::string> labels;
        for (const Operation& operation : sheet.last().operations) labels.push_back(operation.label);
        QCOMPARE(labels, (std::vector<std::string>{"x.T", "x.T > 2", "x.mT", "x.mT.clone()", "r"}));
        QCOMPARE(sheet.last().operations[0].permutation, (Permutation{1, 0}));
        QCOMPARE(cellsText(*sheet.last().operations[1].result), "False True False True False True");
        QVERIFY(Sheet({"zeros(2, 3).transpose(0, 1)"}).last().operations.back().differences.front().find("PyTorch") !=
                std::string::npos);
    }

    void axesKeepTheirTags() {
        const Tensor result =
            Sheet({"x = zeros(2, 3, 4).name_axes('C', 'H', 'W')", "r = (x.permute(2, 0, 1) + 1)[:, 0, None]"})
                .tensor("r");
        QCOMPARE(result.axes, (std::vector<AxisTag>{{2, "W"}, {0, ""}, {1, "H"}}));
    }

    void cancelledLinesAreComputedNextTime() {
        Evaluator evaluator;
        const Worksheet worksheet{{{1, "a = ones(3)"}, {2, "b = a + 1"}}};
        RunControl cancelled;
        const auto cancelAtSecond = [&](std::size_t position, const std::vector<LineResultPtr>&) {
            if (position == 1) cancelled.cancel();
        };
        const EvaluationPtr first = *evaluator.evaluate(worksheet, cancelled, {.onLineStarted = cancelAtSecond});
        QCOMPARE(first->lines()[1]->failure->kind, FailureKind::Cancelled);
        RunControl fresh;
        const EvaluationPtr second = *evaluator.evaluate(worksheet, fresh);
        QCOMPARE(second->lines()[0], first->lines()[0]);
        QCOMPARE(cellsText(*second->lines()[1]->tensor()), "2.0 2.0 2.0");
    }

    void limitsHoldExactly() {
        const auto nested = [](std::size_t depth) { return std::string(depth, '(') + "1" + std::string(depth, ')'); };
        QCOMPARE(Sheet({nested(200)}).outcome(), "1");
        QCOMPARE(Sheet({nested(201)}).outcome(), "LimitExceeded");
        QCOMPARE(Sheet({std::string(100'000, '-') + "1"}).outcome(), "LimitExceeded");
        QCOMPARE(Sheet({"1" + std::string(limits::kLineBytes - 1, ' ')}).outcome(), "1");
        QCOMPARE(Sheet({"x = 1" + std::string(limits::kLineBytes, ' '), "x"}).outcome(), "LimitExceeded");
        RunControl control;
        QCOMPARE(Evaluator().evaluate({std::vector<Line>(limits::kLines + 1)}, control).error().kind,
                 FailureKind::LimitExceeded);
    }

    void pastedTextBecomesLines() {
        using Lines = std::vector<std::string>;
        QCOMPARE(splitIntoLines("\xef\xbb\xbf"
                                "a = 1\r\n\rb = 2\n"),
                 (Lines{"a = 1", "", "b = 2"}));
        QCOMPARE(splitIntoLines("x = tensor([[1, 2],  # first\n            [3, 4]])\ny = x + \\\n  1"),
                 (Lines{"x = tensor([[1, 2], [3, 4]])", "y = x + 1"}));
        QCOMPARE(splitIntoLines("a = zeros(2\nb = ones(3)"), (Lines{"a = zeros(2", "b = ones(3)"}));
        QCOMPARE(Sheet({"import numpy as np", "from torch import nn", "  # note"}).last().kind, LineKind::Nothing);
    }
};

STRIDESCOPE_SUITE(EvaluatorTest);

}  // namespace stridescope::testing

#include "evaluator_test.moc"
