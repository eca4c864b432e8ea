#include "engine/bands/cutting.h"
#include "engine/threading/band_explanation.h"
#include "engine/threading/plan_editing.h"
#include "engine/threading/speed_up.h"
#include "engine/threading/timeline.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

using namespace stridescope;
using namespace stridescope::testing;

class BandAnalysisTest : public QObject {
    Q_OBJECT

    /// An element costs 1 ns, and a wake-up 10.
    static Schedule unitSchedule(const BandPlan& plan, int workers, bool acrossImages = false) {
        return Schedule::of(plan, {1, 0}, workers, {{1, 0, 0, 10}, acrossImages});
    }

    static BandRun runOf(const Sheet& sheet) { return *BandRun::of(sheet.last().operations.back()); }

    static std::string explanationOf(const std::string& line) {
        return explainPlan(runOf(Sheet{"x = zeros(8, 4)", "a = bands(x, depth=1)", "b = bands(x, depth=2)",
                                       "odd = bands(x, rows=[3, 5])", line}));
    }

private Q_SLOTS:
    void equalBandsTakeTheScheduledWaves() {
        const BandPlanPtr plan = *cutByDepth({64, 10}, 3);
        for (const int workers : {2, 3, 4, 8, 20}) {
            const Schedule schedule = unitSchedule(*plan, workers);
            QCOMPARE(static_cast<double>(predictTimeline(*plan, schedule, true).totalNs), schedule.parallelNs());
        }
        const Timeline alone = predictTimeline(*plan, unitSchedule(*plan, 4), false);
        QCOMPARE(alone.workers, 1);
        QCOMPARE(alone.totalNs, 640);
    }

    void predictionsFollowTheForkRules() {
        Dice dice(1);
        for (int round = 0; round < 200; ++round) {
            BandRows rows(dice.between(1, 9));
            for (Index& count : rows) count = dice.between(1, 20);
            const Index height = std::accumulate(rows.begin(), rows.end(), Index{0});
            const BandPlanPtr plan = *cutByRows({dice.between(1, 4), 1, height, 1}, rows);
            const bool isAcross = dice.oneIn(2);
            const Timeline timeline =
                predictTimeline(*plan, unitSchedule(*plan, static_cast<int>(dice.between(2, 6)), isAcross), true);
            for (int a = 0; a < plan->leafCount(); ++a) {
                const TaskTiming& first = timeline.tasks[a];
                QCOMPARE(first.endNs - first.startNs, plan->leaves()[a].rows);
                QVERIFY(first.startNs >= 10 && first.endNs + 10 <= timeline.totalNs);
                for (int b = a + 1; b < plan->leafCount(); ++b) {
                    const TaskTiming& second = timeline.tasks[b];
                    if (!isAcross && a / rows.size() != b / rows.size()) QVERIFY(first.endNs <= second.startNs);
                    if (first.thread == second.thread)
                        QVERIFY(first.endNs <= second.startNs || second.endNs <= first.startNs);
                }
            }
        }
    }

    void wholeImagesAreSharedOnlyAcrossImages() {
        const BandPlanPtr plan = *cutByDepth({4, 1, 100, 1}, 0);
        const Timeline sequential = predictTimeline(*plan, unitSchedule(*plan, 4), true);
        QCOMPARE(sequential.totalNs, 420);
        QCOMPARE(Balance::of(sequential).unusedThreads, 3);
        QCOMPARE(predictTimeline(*plan, unitSchedule(*plan, 4, true), true).totalNs, 120);
    }

    void balanceCountsIdleTimeAndImbalance() {
        const Balance balance = Balance::of({2, {{0, 0, 90}, {1, 10, 40}}, 100});
        QCOMPARE(balance.idleNs, 80.0);
        QCOMPARE(balance.busyShare(), 0.6);
        QCOMPARE(balance.imbalance, 0.5);
    }

    void explanationsGiveTheReason() {
        QCOMPARE(explanationOf("r = a + b"),
                 "The capacities tie, so the plan further left wins: that of a. Aligning moves the rows of b from 4 "
                 "bands into 2 bands.");
        QVERIFY(explanationOf("r = odd + b").starts_with("The plan of b wins"));
        QVERIFY(explanationOf("r = x + a").ends_with("cuts the dense x into 2 bands."));
        QVERIFY(explanationOf("r = a * 2").ends_with("Nothing has to be aligned."));
        QVERIFY(explanationOf("r = select(a > 0, a, 0)").starts_with("Dense, since bands need equal shapes"));
        QVERIFY(explanationOf("r = x + x").starts_with("No operand is banded"));
        QVERIFY(explanationOf("r = x.T").starts_with("r is a view"));
    }

    void positionsCountEveryCellOnce() {
        for (const std::string line : {"r = bands(x, rows=[1, 39]) + 1", "r = x.permute(0, 3, 2, 1) + 1", "r = x.mT",
                                       "x[1] = 2", "r = x.sum()", "r = x.mT.reshape(-1)"}) {
            const BandRun run = runOf(Sheet{"x = zeros(2, 3, 40, 20)", line});
            QCOMPARE(run.plan().geometry().rows() * run.plan().geometry().rowElements(), run.trace().total());
            for (Index position = 0; position < run.trace().total(); position += 7)
                QCOMPARE(run.positionOf(run.coordinateAt(position)), position);
        }
    }

    void aRewriteChangesOnlyTheCut() {
        const std::vector<std::pair<std::string, std::string>> lines{
            {"r = bands(x, depth=1)  # (two, then)", "r = bands(x, rows=[3, 5])  # (two, then)"},
            {"r = 2 * np.bands((x + x[:, ::-1]), 1,) + 1", "r = 2 * np.bands((x + x[:, ::-1]), rows=[3, 5]) + 1"},
            {"r = (x * 2).bands(rows=(4, 4))", "r = (x * 2).bands(rows=[3, 5])"},
            {"r = (bands(depth=2, x=x))", "r = (bands(x=x, rows=[3, 5]))"},
            {"r = F.bands(x, 1)", "r = F.bands(x, rows=[3, 5])"},
            {"r = numpy.bands(1)", "r = numpy.bands(rows=[3, 5])"},
            {"r = bands(bands(x, 2), None, [8])", "r = bands(bands(x, 2), rows=[3, 5])"}};
        for (const auto& [before, after] : lines) {
            const Sheet sheet{"x, numpy = zeros(8, 4), ones(8, 4)", before, "s = -r"};
            const std::optional<CutCall> call = CutCall::find(sheet.evaluation(), sheet.tensor("s").plan());
            QVERIFY2(call, before.c_str());
            QCOMPARE(call->line, sheet.line(2).id);
            QCOMPARE(call->lineWith({3, 5}), after);
        }
    }

    void editsKeepEveryRow() {
        QCOMPARE(*withBorderMoved({4, 4, 2}, 0, 99), (BandRows{7, 1, 2}));
        QCOMPARE(*withBandSplit({5, 3}, 0), (BandRows{2, 3, 3}));
        QCOMPARE(*withBandsMerged({5, 3, 1}, 2), (BandRows{5, 4}));
        QVERIFY(!withBorderMoved({4, 4}, 1, 3) && !withBandSplit({1, 7}, 0) && !withBandsMerged({8}, 0));
        QCOMPARE(*parseRows("[3, 1 4]", {8, 2}), (BandRows{3, 1, 4}));
        for (const char* text : {"", "3, x", "8, 0", "4, 5", "4.5, 3.5", "99999999999999999999"})
            QCOMPARE(parseRows(text, {8, 2}).error().kind, FailureKind::InvalidPlan);
    }

    void allThreadsAdvanceWithTheClock() {
        const BandPlanPtr plan = *cutByRows({400}, {100, 100, 200});
        const Timeline timeline{2, {{0, 10, 60}, {0, 70, 120}, {1, 20, 100}}, 130};
        const auto at = [&](double ns) { return Progress{*plan, timeline, ns}; };
        QCOMPARE(at(35).running(), (std::vector<Index>{50, 237}));
        QCOMPARE(at(35).positionOn(1), 237);
        QCOMPARE(at(60).positionOn(0), 300);
        QCOMPARE((std::array{at(80).doneOf(0), at(80).doneOf(1), at(80).doneOf(2)}),
                 (std::array<Index, 3>{100, 20, 150}));
        QCOMPARE(at(5).positionOn(0), 0);
        QCOMPARE(at(125).positionOn(1), 199);
        QCOMPARE(at(Progress::momentOf(*plan, timeline, 321)).positionOn(1), 321);
    }

    void thePredictedSpeedUpIsTheLinesOwn() {
        const Prices freeWakeUps{.wakeUpNs = 0};
        const BandRun uneven = runOf(Sheet{"x = bands(zeros(1200, 1000), rows=[600, 200, 200, 200])", "r = -x"});
        QVERIFY(std::abs(uneven.predictedSpeedUp(4, {}, freeWakeUps) - 2) < 1e-3);
        QVERIFY(std::abs(uneven.predictedSpeedUp(4, {}, {}) - 492.0 / (246 + 40)) < 0.01);
        const BandRun dense = runOf(Sheet{"x = with_workers(zeros(2000, 1000), 1)", "r = -x"});
        QCOMPARE(dense.plan().leafCount(), 1);
        QVERIFY(dense.predictedSpeedUp(2, {}, freeWakeUps) > 1.7);
        const BandRun lookup = runOf(Sheet({"x = zeros(2000, 1000)", "r = x[arange(2000)]"}, {.workers = 1}));
        QVERIFY(lookup.predictedSpeedUp(2, {}, freeWakeUps) > 1.7);
    }

    void oneChunkHasItsTrueReason() {
        for (const auto& [line, reason] : {std::pair("x[arange(10**6)] = 1.0", "in the written order"),
                                           {"r = x.cumsum(0)", "the result of the one before"},
                                           {"r = -x[:9]", "threads would not pay"}}) {
            const std::string text = explainPlan(runOf(Sheet({"x = zeros(10**6)", line}, {.workers = 4})));
            QVERIFY2(text.find(reason) != std::string::npos, text.c_str());
        }
    }

    void theWorkerCountsPassTheCores() {
        QCOMPARE(workerCountsFor(2, 2), (std::vector{1, 2, 3, 4}));
        QCOMPARE(workerCountsFor(9, 11), (std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 18}));
        QCOMPARE(workerCountsFor(200, 1).back(), 256);
    }

    void measurementsFinishOrStop() {
        RunControl control;
        for (const std::string line : {"r = bands(x, depth=1) + x", "r = exp(x.T * 2)", "r = x @ x.T", "r = x.sum(0)",
                                       "x[1] = 2", "r = x[tensor([1, 0])]", "r = x.cumsum(1)", "r = cat([x, x])"}) {
            const BandRun run = runOf(Sheet{"x = ones(40, 20)", line});
            std::vector<int> measured;
            QVERIFY(measureSpeedUp(run, {1, 2, 3}, {}, control, [&](const std::vector<SpeedUpSample>& samples) {
                measured.clear();
                for (const SpeedUpSample& sample : samples) measured.push_back(sample.ns > 0 ? sample.workers : 0);
            }));
            QCOMPARE(measured, (std::vector{1, 2, 3}));
            QCOMPARE(run.operation().result->node->record().get(), run.record());
        }
        const Prices prices = *measurePrices(control);
        QVERIFY(Settings{.schedule = {prices}}.check());
        QVERIFY(prices.nsPerByte + prices.nsPerOperation > 0 && prices.wakeUpNs > 0);
        control.cancel();
        QCOMPARE(measurePrices(control).error().kind, FailureKind::Cancelled);
    }
};

STRIDESCOPE_SUITE(BandAnalysisTest);
#include "band_analysis_test.moc"
