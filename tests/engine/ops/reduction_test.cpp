#include "engine/ops/reduction.h"

#include <fmt/format.h>
#include <numeric>
#include <set>

#include "engine/execution/chunked_reducer.h"
#include "engine/ops/pass.h"
#include "engine/stepping/step_search.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class ReductionTest : public QObject {
    Q_OBJECT

    static Walk walkOf(const Sheet& sheet, bool asRun = false) { return {sheet.last().operations.back(), asRun}; }

    static std::string runningTextOf(const Walk& walk) {
        std::vector<std::string> texts;
        texts.reserve(walk.length());
        for (Index position = 0; position < walk.length(); ++position)
            texts.push_back(walk.at(position).write->cell.value->text());
        return fmt::format("{}", fmt::join(texts, " "));
    }

private Q_SLOTS:
    void everyLoopOfTheNestIsReduced() {
        const Sheet sheet{"x = zeros(2, 3)", "r = x.T.sum()"};
        const LoopNest& nest = sheet.tensor("r").node->nest();
        QCOMPARE(nest.extents, (Shape{3, 2}));
        QCOMPARE(nest.reads.front().layout.strides, (Strides{1, 3}));
        QCOMPARE(nest.write.layout.strides, (Strides{0, 0}));
        QCOMPARE(nest.write.ownCoordinate({2, 1}), Coordinate());
    }

    void anyPermutationRunsAsOneContiguousLoop() {
        for (const char* line : {"r = x.T.max()", "r = x.permute(1, 2, 0).sum()", "r = x.mT.any()"}) {
            const Sheet sheet{"x = rand(30, 40, 50)", line};
            const LoopPlan& loop = sheet.tensor("r").node->record()->loop;
            QCOMPARE(loop.axes().size(), 1U);
            QCOMPARE(loop.readingOf(1), Reading::Contiguous);
        }
    }

    void theResultIsThatOfAPlainLoop() {
        Dice dice(7);
        for (int round = 0; round < 200; ++round) {
            const Shape shape = round % 50 == 0 ? Shape{310, 3, 290} : dice.shape(4, 9);
            const DType dtype = dice.among<DType>({DType::Int8, DType::UInt8, DType::Int32, DType::Int64});
            Tensor x = dice.scrambledTensor(dice.narrowed(shape), dtype, 3);
            x = x.withLayout(Port::broadcast(x.layout, dtype, shape).layout);
            std::vector<Index> cells;
            for (const Scalar& cell : cellsOf(x)) cells.push_back(cell.toInteger());
            const auto reduced = [&](ReductionKind kind) { return cellsOf(*ops::reduce(kind, x)).front().toInteger(); };
            QCOMPARE(reduced(ReductionKind::Sum), std::reduce(cells.begin(), cells.end()));
            QCOMPARE(reduced(ReductionKind::Min), std::ranges::min(cells));
            QCOMPARE(reduced(ReductionKind::Max), std::ranges::max(cells));
            QCOMPARE(reduced(ReductionKind::All) != 0, std::ranges::count(cells, 0) == 0);
            QCOMPARE(reduced(ReductionKind::Any) != 0, std::ranges::count(cells, 0) < std::ssize(cells));
        }
    }

    void theBitsAreTheSameForEveryWorkerCount() {
        std::set<std::string> outcomes;
        for (const int workers : {1, 2, 3, 7}) {
            const Sheet sheet({"x = randn(700, 900, dtype=float64).T",
                               "s = x.sum().item(), x.mean().item(), x.min().item(), x.max().item()"},
                              {.workers = workers});
            outcomes.insert(sheet.outcome());
        }
        QCOMPARE(outcomes.size(), 1U);
        QCOMPARE(Sheet({"arange(1000001).sum()"}).outcome(), "int64 () 500000500000");
    }

    // The expected values are NumPy's cumsum, maximum.accumulate and logical_and.accumulate.
    void passesThatTakeTurnsGiveTheBitsOfSeparateOnes_data() {
        QTest::addColumn<std::string>("shape");
        for (const char* shape : {"70, 4099", "3, 130, 700", "90001, 3"}) QTest::newRow(shape) << std::string(shape);
    }
    void passesThatTakeTurnsGiveTheBitsOfSeparateOnes() {
        QFETCH(std::string, shape);
        const Sheet sheet(
            {fmt::format("x = randn({})", shape), "x.flat[5] = nan", "x = x.clone()", "soft = softmax(x * 3, -1)",
             "norm = layer_norm(x, x.shape[-1:])", "spread = x.var(-1)", "top = amax(x * 3, -1, True)",
             "total = exp(x * 3 - top).sum(-1, keepdims=True)", "plainSoft = exp(x * 3 - top) / total",
             "centre = x.mean(-1, keepdims=True)", "power = square(x - centre).mean(-1, keepdims=True)",
             "plainNorm = (x - centre) * rsqrt(power + 1e-05)", "squares = square(x - centre).sum(-1)",
             "plainSpread = squares / x.shape[-1]"},
            {.workers = 3});
        for (const auto& [name, plain, passes] :
             {std::tuple("soft", "plainSoft", 3), {"norm", "plainNorm", 4}, {"spread", "plainSpread", 3}}) {
            QCOMPARE(sheet.tensor(name).node->record()->pass.passesInTurn, passes);
            QCOMPARE(sheet.tensor(plain).node->record()->pass.passesInTurn, 1);
            QVERIFY2(cellsOf(sheet.tensor(name)) == cellsOf(sheet.tensor(plain)), name);
        }
        // The softmax divides the powers that its sum computed.
        QCOMPARE(sheet.tensor("soft").node->record()->pass.listing(), std::vector<std::string>{"divide float32"});
    }

    void aSumThatScalesItsRowsGivesTheBitsOfStoredProducts() {
        for (const char* dtype : {"float32", "float64"}) {
            const Sheet sheet({fmt::format("m = randn(70, 4999, seed=1).to({})", dtype),
                               fmt::format("v = randn(70, 1, seed=2).to({})", dtype), "left = (v * m).sum(0)",
                               "right = (m * v).sum(0)", "product = v[:, 0] @ m", "running = (v * m).cumsum(0)[-1]",
                               "terms = v * m", "plain = terms.sum(0)", "plainRunning = terms.cumsum(0)[-1]"},
                              {.workers = 3});
            for (const char* name : {"left", "right", "product"})
                QVERIFY2(cellsOf(sheet.tensor(name)) == cellsOf(sheet.tensor("plain")), name);
            QVERIFY(cellsOf(sheet.tensor("running")) == cellsOf(sheet.tensor("plainRunning")));
        }
    }

    void passesOverDifferentTensorsDoNotHoldThemTogether() {
        const Sheet sheet{"r = randn(600, 600, seed=1).sum(-1) + randn(600, 600, seed=2).sum(-1)"};
        QCOMPARE(sheet.tensor("r").node->record()->pass.passesInTurn, 1);
    }

    void aPassThatReadsOtherRowsResultsWaitsForThemAll() {
        const Sheet sheet(
            {"x = rand(600, 600)", "r = x - x.sum(1)", "c = softmax(x, 0)", "sums = x.sum(1)", "(r == x - sums).all()"},
            {.workers = 3});
        for (const char* name : {"r", "c"}) QCOMPARE(sheet.tensor(name).node->record()->pass.passesInTurn, 1);
        QCOMPARE(sheet.outcome(), "bool () True");
    }

    void eachStepShowsTheResultSoFar() {
        const std::string x = "x = tensor([[3, 1, 4], [1, 0, 9]])";
        QCOMPARE(runningTextOf(walkOf({x, "x.T.sum()"})), "3 4 5 5 9 18");
        QCOMPARE(runningTextOf(walkOf({x, "x.T.sum()"}, true)), "3 4 8 9 9 18");
        QCOMPARE(runningTextOf(walkOf({x, "x.astype(int8).max()"})), "3 3 4 4 4 9");
        QCOMPARE(runningTextOf(walkOf({x, "x.all()"})), "True True True True False False");
        QCOMPARE(runningTextOf(walkOf({"tensor([1, nan, 5]).min()"})), "1.0 nan nan");
        QCOMPARE(runningTextOf(walkOf({"tensor([1e16, 1, -1e16], dtype=float64).sum()"})), "1e+16 1e+16 0.0");
    }

    void aFarRunningResultIsComputedOnRequest() {
        const Sheet sheet{"arange(100000).sum()"};
        const Walk walk = walkOf(sheet);
        QVERIFY(!walk.runningResult(walk.fiberOf({0}), 70'000));
        RunControl control;
        QCOMPARE(walk.runningResults(69'990, 1, control)->front(), Scalar(Index{69'990} * 69'991 / 2));
        QCOMPARE(walk.runningResult(walk.fiberOf({0}), 70'000), Scalar(Index{69'999} * 70'000 / 2));
        QCOMPARE(*runUntil(walk, 1, *StopCondition::parse("value > 1000000000"), 0, control), 44'721);
        control.cancel();
        QCOMPARE(walk.runningResults(99'999, 1, control).error().kind, FailureKind::Cancelled);
    }

    void aReductionThatLeavesItsStorageHasResultsUpToThere() {
        const Walk walk = walkOf({"as_strided(arange(5), (4,), (2,), 0).sum()"});
        QCOMPARE(walk.length(), 4);
        QCOMPARE(walk.at(2).write->cell.value, Scalar(6));
        QVERIFY(!walk.at(3).write);
    }

    void theChunksCoverEveryFlatIndexOnce() {
        RunControl control;
        for (const Shape& shape : {Shape{700, 900}, Shape{3, 400, 500}, Shape{400, 500, 3}, Shape{0, 4}, Shape()}) {
            const Layout across = Layout::columnMajor(shape);
            const auto listChunk = [](ChunkBlocks& blocks) {
                std::vector<Index> flats;
                while (blocks.next()) {
                    for (Index k = 0; k < blocks.count(); ++k) flats.push_back(blocks.first() + k);
                }
                return flats;
            };
            const auto append = [](auto& all, const auto& later) { all.insert(all.end(), later.begin(), later.end()); };
            std::vector<Index> flats =
                *ChunkedReducer({{Layout::rowMajor(shape), 4}, {across, 4}}).reduce(2, control, listChunk, append);
            if (shape == Shape{700, 900}) QVERIFY(!std::ranges::is_sorted(flats));
            std::ranges::sort(flats);
            std::vector<Index> all(across.count());
            std::iota(all.begin(), all.end(), 0);
            QVERIFY(flats == all);
        }
    }
};

STRIDESCOPE_SUITE(ReductionTest);

}  // namespace stridescope::testing

#include "reduction_test.moc"
