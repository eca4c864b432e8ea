#include "engine/ops/loop.h"

#include <atomic>
#include <thread>

#include "engine/codegen/loop_c.h"
#include "engine/ops/loop_runner.h"
#include "engine/ops/loop_threads.h"
#include "engine/ops/pass.h"
#include "engine/origin/origin.h"
#include "engine/stepping/walk.h"
#include "engine/syntax/line_splitting.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope {
namespace {

constexpr std::string_view kLoopInputs = "a = arange(12).reshape(3, 4) * 10\nt = zeros(4, dtype=int64)\n";

testing::Sheet sheetEndingIn(const std::string& text, Settings settings = {.workers = 3}) {
    return testing::Sheet(splitIntoLines(std::string(kLoopInputs) + text), settings);
}

/// Checks the lines, and runs none.
EvaluationPtr checkedOnly(const std::string& text) {
    Worksheet worksheet;
    for (std::string& line : splitIntoLines(text))
        worksheet.lines.push_back({worksheet.lines.size() + 1, std::move(line)});
    RunControl control;
    return Evaluator().evaluate(worksheet, control, {.materializes = false}).value();
}

}  // namespace

/// The suite reference_loops compares random blocks with Python. These are the cases that it does not draw.
class LoopTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    // The values are Python's.
    void blocksAsPeopleWriteThem_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("outcome");
        const std::vector<std::pair<const char*, const char*>> cases{
            {"for j in range(4): t[j] = a[-1, j]", "int64 (4,) 80 90 100 110"},
            {"for j in range(len(t)):\n\tt[j] = a[0][-1 - j]", "int64 (4,) 30 20 10 0"},
            {"for i in range(3):  # rows\n\n  # columns\n  for j in range(t.shape[0]):\n    t[j] = max(t[j],\n a[i, j] "
             "% 70)",
             "int64 (4,) 40 50 60 40"},
            {"for j in range(4):\n    t.flat[j] = a.T[j, 1] + \\\n        a.flat[j];", "int64 (4,) 40 60 80 100"},
            {"for j in range(4):\n    t[j] += j / 2 + 0.5", "int64 (4,) 0 1 1 2"},
            {"for j in range(4):\n    t[j] = int(math.sqrt(a[2, j])) + a[1, j].item() // 20", "int64 (4,) 10 11 13 13"},
            {"for j in range(4):\n    t[j] = round(j / 2) * 2**40 + 1", "int64 (4,) 1 1 1099511627777 2199023255553"},
            {"t += 1\nfor j in range(4):\n    t[1] += t[1] * a[0, j]", "int64 (4,) 1 7161 1 1"},
            {"for j in range(4):\n    t[j] -= min(max(a[0, j], 5), 25)", "int64 (4,) -5 -10 -20 -25"},
            {"s = zeros(())\nfor i in range(3):\n    s += a[i, i] * a.max()", "float32 () 16500.0"},
            {"b = bands(a, depth=1)\nfor j in range(4):\n    t[j] = b[2, j]", "int64 (4,) 80 90 100 110"},
            {"v = t[::-2]\nfor j in range(2):\n    v[j] = j + 1\nt", "int64 (4,) 0 2 0 1"},
            {"for i in range(2, 9, 3):\n    for j in range(i, i - 2, -1):\n        t[0] = 1\n(i, j)", "(8, 7)"},
            {"j = 5\nfor i in range(2):\n    for j in range(0):\n        t[99] = 1\n(i, j)", "(1, 5)"},
            {"u = v = zeros(2, dtype=int64)\nfor j in range(2):\n    u[j] = j + 1\nv", "int64 (2,) 1 2"},
            {"w = tensor([1, 0, 99])\nfor j in range(2):\n    t[w[j]] = t[w[j]] + 1", "int64 (4,) 1 1 0 0"}};
        for (const auto& [text, outcome] : cases) QTest::addRow("%s", text) << QString(text) << QString(outcome);
    }
    void blocksAsPeopleWriteThem() {
        QFETCH(QString, text);
        QTEST(QString::fromStdString(sheetEndingIn(text.toStdString()).outcome()), "outcome");
    }

    void whatIsNotOfferedIsNamedWithItsLine_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        const std::vector<std::pair<const char*, const char*>> cases{
            {"for j in range(4):\n  t[j] = 1\n  t[j] += 1", "Line 3 of the block: A second statement"},
            {"for j in range(4): t[j] = 1; t[j] += 1", "Line 1 of the block: A second statement"},
            {"for j in range(4):\n  if j > 1:\n    t[j] = 1", "Line 2 of the block: 'if'"},
            {"for j in range(4):\n  t[j] = 1 if j else 2", "Line 2 of the block: 'if'"},
            {"for j in range(4):\n  t[j] = 1\nelse:\n  t[0] = 2", "Line 3 of the block: 'else'"},
            {"for j in range(4):\n  t[j] = 0\n  for i in range(3):\n    t[j] += 1",
             "Line 3 of the block: A loop beside"},
            {"for i in range(3):\n  for j in range(i):\n    t[j] = 1", "Line 2 of the block: A triangular bound"},
            {"for i in range(0, 4, 3):\n  for j in range(i, min(i + 3, 4)):\n    t[j] = 1",
             "cuts some iterations short"},
            {"for j in range(1, 4):\n  t[j] += t[j - 1]", "another cell of the target"},
            {"for j in range(4):\n  t[j] = t.sum()", "one cell of each tensor"},
            {"for j in range(4):\n  t[j] = (t * 2)[j]", "another cell of the target"},
            {"for j in range(4):\n  t[t[j]] = 1", "another cell of the target"},
            {"for j in range(2):\n  t[j * j] = 1", "Line 2 of the block: j * j, which is not affine"},
            {"for i in range(3):\n  a[i] = t", "with 1 index for 2 axes"},
            {"for i in range(3):\n  t[i] = a[i, :].sum()", "A slice"},
            {"for row in a:\n  t[0] = 1", "Line 1 of the block: A loop over a"},
            {"for i, j in zip(t, t):\n  t[0] = 1", "several counters"},
            {"for i in prange(3):\n  for j in prange(4):\n    a[i, j] = 1", "Line 2 of the block: A second prange"},
            {"for j in range(4):\n  u = t[j]", "Line 2 of the block: Binding a name"},
            {"s = 0\nfor j in range(4):\n  s += t[j]", "as in s = zeros(())"},
            {"for j in range(4):\n  t[j] = rand(())", "Drawing random numbers"},
            {"for j in range(4):\n  t[j] = 1 / j", "may be zero"},
            {"for j in range(4):\n  t[j] = (j + 9) ** 40", "64 bits"},
            {"u = zeros(300, dtype=uint8)\nfor j in range(300):\n  u[j] = j", "may reach 299"},
            {"for j in range(4):\nt[j] = 1", "needs a statement"},
            {"for j in range(4):\n  t[j] = min(a[0, j], 7) * 0.5", "Use maximum or minimum"},
            {"for j in range(4):\n  t[j] = 2 ** int(a[2, j])", "64 bits"},
            {"for", "A loop is written as"},
            {"for j in range(4)\n  t[j] = 1", "A loop is written as"},
            {"for j in range(4):\n  t[j] = 1 +", "Line 2 of the block: Expected a value"},
            {"for j in range(4):\n  t[j * 2**60] = 1", "2^58"},
            {"for j in range(4):\n  t[j] = a[0, j - 1]", "Python would wrap round to the end, and C would not"}};
        for (const auto& [text, message] : cases) QTest::addRow("%s", text) << QString(text) << QString(message);
    }
    void whatIsNotOfferedIsNamedWithItsLine() {
        QFETCH(QString, text);
        QFETCH(QString, message);
        const testing::Sheet sheet = sheetEndingIn(text.toStdString());
        const auto failed = std::ranges::find_if(sheet.evaluation().lines(),
                                                 [](const auto& line) { return line->failure.has_value(); });
        QVERIFY(failed != sheet.evaluation().lines().end());
        const QString said = QString::fromStdString((*failed)->failure->message);
        QVERIFY2(said.contains(message), qPrintable(said));
        QCOMPARE(testing::cellsText(sheet.tensor("t")), "0 0 0 0");
    }

    // The kernel gets its rows from a table that covers only a part of such loops.
    void longAndShortLoopsInEachOrderTakeEveryStep() {
        for (const auto& [outer, middle, inner] :
             {std::array{3, 700, 2}, {700, 3, 2}, {5, 200, 1}, {2, 3, 5000}, {600, 7, 3}}) {
            for (const char* statement : {"u[i, j, k] += x[i, j, k]", "u[i, j, k] += x[i, j, k] + 0 * k"}) {
                const std::string text = fmt::format(
                    "x = arange({0} * {1} * {2}).reshape({0}, {1}, {2})\nu = zeros_like(x)\nfor i in range({0}):\n"
                    " for j in prange({1}):\n  for k in range({2}):\n   {3}\n(u == x).all()",
                    outer, middle, inner, statement);
                QVERIFY2(sheetEndingIn(text).outcome() == "bool () True", text.c_str());
            }
        }
    }

    void sixteenLoopsRunAndSeventeenAreRefused() {
        const auto nested = [](int depth) {
            std::string text;
            for (int loop = 0; loop < depth; ++loop)
                text += fmt::format("{:{}}for i{} in range({}):\n", "", loop, loop, loop % 4 == 0 ? 2 : 1);
            return sheetEndingIn(fmt::format("{}{:{}}t[0] += 1", text, "", depth)).outcome();
        };
        QCOMPARE(nested(16), "int64 (4,) 16 0 0 0");
        QCOMPARE(nested(17), "LimitExceeded");
    }

    void theStepsBeforeABadSubscriptCanBeWalked() {
        for (const auto& [statement, step, operand] : {std::tuple("t[j] += a[i, j + 1]", 3, 1),
                                                       {"t[j + i] = 1", 7, 0},
                                                       {"t[a[i, j]] += 1", 1, 1},
                                                       {"t[j] = a[0, a[i + 3, j]]", 0, 0}}) {
            const testing::Sheet sheet =
                sheetEndingIn(fmt::format("for i in range(3):\n for j in range(4):\n  {}", statement));
            QCOMPARE(sheet.last().failure->kind, FailureKind::IndexOutOfBounds);
            QCOMPARE(sheet.last().failure->access->step, step);
            QCOMPARE(sheet.last().failure->access->operand, operand);
            const Walk walk(sheet.last().operations.back(), false);
            QCOMPARE(walk.length(), step + 1);
            for (Index position = 0; position < step; ++position) QVERIFY(walk.at(position).write->cell.value);
            const TraceStep last = walk.at(step);
            QCOMPARE((last.write ? *last.write : last.reads.back()).cell.code, AccessCode::Outside);
        }
    }

    void anyStepOfAHugeBlockIsFoundDirectly() {
        const EvaluationPtr evaluation = checkedOnly(
            "n = 10**5\na = ones(1).expand(n, n)\nc = zeros(n, n)\n"
            "for k in range(n):\n for i in range(n):\n  for j in range(n):\n   c[i, j] += a[i, k] * 2");
        const Walk walk(evaluation->lines().back()->operations.back(), false);
        QCOMPARE(walk.length(), 1'000'000'000'000'000);
        const Index position = 4000 * 10'000'000'000 + 7 * 100'000 + 9;
        QCOMPARE(walk.at(position).write->address, 700'009);
        QVERIFY(!walk.at(position).write->cell.value);
        RunControl control;
        QCOMPARE(*walk.replay()->compute(walk.targetAt(position, true), control), Scalar(8002.0F));
        QCOMPARE(*walk.at(position).reads.front().cell.value, Scalar(8000.0F));
    }

    // Each comes out as a run of just the steps before it does.
    void cellsOnTheWayAreThoseOfAShorterRun() {
        for (const char* statement :
             {"u[j] += x[i, j]", "u[i + j] += x[i, j]", "u[p[j]] *= x[i, j] + 0.5", "u[j] = x[i, j]"}) {
            const auto sheetOf = [&](Index rows) {
                return sheetEndingIn(
                    fmt::format("x = rand(400, 9)\np = tensor([3, 1, 3, 0, 2, 2, 8, 3, 1])\nu = ones(420)\n"
                                "for i in range({}):\n for j in range(9):\n  {}",
                                rows, statement));
            };
            const testing::Sheet whole = sheetOf(400);
            const Walk walk(whole.last().operations.back(), false);
            RunControl control;
            for (const Index rows : {390, 2, 300}) {
                const std::vector<Scalar> expected = testing::cellsOf(sheetOf(rows).tensor("u"));
                for (const Index address : {0, 3, 8, 295, 419})
                    QCOMPARE(*walk.replay()->compute({address, rows * 9}, control), expected[address]);
            }
        }
    }

    void onlyTheWindowAsksBeforeALongRun() {
        Worksheet worksheet{{{1, "t = zeros(1)"}, {2, "for i in range(10**15):\n t[0] += 1"}, {3, "t + 1"}}};
        RunControl control;
        const EvaluationPtr evaluation =
            Evaluator().evaluate(worksheet, control, {.mayRunLong = [](const Line&) { return false; }}).value();
        QCOMPARE(evaluation->lines()[1]->failure->kind, FailureKind::NotRun);
        QVERIFY(evaluation->lines()[1]->loop() != nullptr);

        // Unasked, it runs until it is cancelled.
        std::atomic<int> passes = 0;
        control.onTimeLeft([&](double seconds) { passes += seconds > 60 ? 1 : 0; });
        const std::jthread canceller([&] {
            while (passes == 0 || control.progress() == 0) std::this_thread::yield();
            control.cancel();
        });
        QCOMPARE(Evaluator().evaluate(worksheet, control).value()->lines()[1]->failure->kind, FailureKind::Cancelled);
    }

    void aPartitionHasEachStepOnce() {
        const testing::Sheet sheet = sheetEndingIn(
            "u = zeros(7, 2)\nfor k in range(3):\n for i in prange(7):\n  for j in range(2):\n   u[i, j] += k");
        for (const int workers : {1, 3, 7, 9}) {
            const LoopPartition partition(*sheet.last().loop(), workers);
            QCOMPARE(partition.blocks(), std::min(workers, 7));
            Index steps = 0;
            for (Index block = 0; block < partition.blocks(); ++block) {
                QVERIFY(partition.stepsOf(0) - partition.stepsOf(block) <= 6);
                for (Index done = 0; done < partition.stepsOf(block); ++done, ++steps) {
                    QCOMPARE(partition.blockOf(partition.stepAt(block, done)), block);
                    QCOMPARE(partition.doneBefore(partition.stepAt(block, done)), done);
                }
            }
            QCOMPARE(steps, 42);
        }
        QCOMPARE(sheet.last().loop()->record()->timeline.tasks.size(), 3U);
        const testing::Sheet wider = sheetEndingIn("u = t.with_workers(4)\nfor i in prange(4):\n u[i] = 1");
        QCOMPARE(wider.last().loop()->record()->timeline.tasks.size(), 4U);
    }

    void commonStatementsAreCompiledAndOthersSaySo() {
        const auto isCompiled = [](const char* statement) {
            const testing::Sheet sheet =
                sheetEndingIn(fmt::format("x = rand(9)\ny = rand(9, seed=1)\nfor i in range(1, 8):\n {}", statement));
            const bool compiles = LoopRunner::kernelOf(*sheet.last().loop()).isCompiled();
            return compiles == sheet.last().operations.back().notes.empty() ? std::optional(compiles) : std::nullopt;
        };
        for (const char* statement : {"y[i] = x[i]", "y[i] = 0", "y[0] += x[i] * x[i]", "y[i] = 2 * x[i] + y[i]",
                                      "y[0] = maximum(y[0], x[i])", "y[i] = (x[i - 1] + x[i] + x[i + 1]) / 3"})
            QVERIFY2(isCompiled(statement) == true, statement);
        QVERIFY(isCompiled("y[i] = exp(x[i])") == false);
    }

    void aNanIsFollowedBackThroughALongSum() {
        const testing::Sheet sheet = sheetEndingIn(
            "x = ones(5000)\nx[70] = -1\nr = sqrt(x)\ns = zeros(1)\nfor i in range(5000):\n s[0] += r[i]");
        RunControl control;
        const Origin origin = originOf(sheet.evaluation(), {{6, 0}, "s", sheet.tensor("s"), {0}}, control).value();
        QCOMPARE(origin.cells.front().inputs.front().role, "before the loop");
        QCOMPARE(origin.cells[*origin.born].operation, "sqrt");
        QCOMPARE(origin.cells[*origin.born].coordinate, Coordinate{70});
    }

    void cHasTheLoopsAsWritten() {
        const testing::Sheet sheet =
            sheetEndingIn("for j in prange(4):\n for int in reversed(range(1, 3)):\n  t[j] += a[int, j] * 2");
        const QString code = QString::fromStdString(*cCodeOf(sheet.last()));
        QVERIFY2(code.contains("void loops(int64_t *t, const int64_t *a) {\n"
                               "    #pragma omp parallel for schedule(static)\n"
                               "    for (int64_t j = 0; j < 4; ++j)\n"
                               "        for (int64_t int_ = 2; int_ > 0; --int_)\n"
                               "            t[j] += a[4 * int_ + j] * 2;\n}"),
                 qPrintable(code));
        QVERIFY(!cCodeOf(sheet.line(1)));
        const testing::Sheet wide = sheetEndingIn("for j in range(4):\n t[j] = where(a[0, j] > 9, 100000, 1) * 100000");
        QVERIFY(cCodeOf(wide.last())->find("? (int64_t)100000 : (int64_t)1") != std::string::npos);
    }
};

STRIDESCOPE_SUITE(LoopTest);

}  // namespace stridescope

#include <array>

#include "loop_test.moc"
