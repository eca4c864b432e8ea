#include "engine/execution/executor.h"
#include <QTest>
#include <latch>
#include <set>

#include "engine/bands/cutting.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class ExecutorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPredictionHoldsForOnePass() {
        std::vector<double> told;
        RunControl control;
        control.onTimeLeft([&](double seconds) { told.push_back(seconds); });
        control.predictNextWork(3 * 3600);
        control.beginWork(10);
        control.beginWork(10);
        QCOMPARE(told, (std::vector<double>{3 * 3600, 0}));
        QCOMPARE(timeLeftText(told[0]), "predicted to take 3 more hours");
        QCOMPARE(timeLeftText(100), "predicted to take 100 more seconds");
        QCOMPARE(timeLeftText(4), "");
    }

    void runsEachBandOnceAndRecordsWhoAndWhen() {
        for (const int workers : {1, 2, 7}) {
            std::vector<int> threads(50, -1);
            RunControl control;
            const Timeline timeline =
                *runTasks(50, workers, control, [&](Index band, int thread) { threads[band] += thread + 1; });
            for (std::size_t band = 0; band < threads.size(); ++band) {
                const TaskTiming& timing = timeline.tasks[band];
                QCOMPARE(timing.thread, threads[band]);
                QVERIFY(timing.thread < workers && timing.startNs <= timing.endNs && timing.endNs <= timeline.totalNs);
            }
        }
    }

    void hasAsManyThreadsAsWorkersWhateverTheCores() {
        std::latch allRunning(7);
        RunControl control;
        const Timeline timeline = *runTasks(7, 7, control, [&](Index, int) { allRunning.arrive_and_wait(); });
        std::set<int> threads;
        for (const TaskTiming& timing : timeline.tasks) threads.insert(timing.thread);
        QCOMPARE(threads.size(), 7U);
    }

    void imagesRunInTurnUnlessAskedOtherwise() {
        const BandPlanPtr plan = *cutByDepth({2, 1, 8, 1}, 1);
        RunControl control;
        std::array<std::latch, 2> halves{std::latch(2), std::latch(2)};
        const Timeline sequential =
            *runForks(*plan, 4, false, control, [&](Index leaf, int) { halves[leaf / 2].arrive_and_wait(); });
        QVERIFY(std::max(sequential.tasks[0].endNs, sequential.tasks[1].endNs) <=
                std::min(sequential.tasks[2].startNs, sequential.tasks[3].startNs));

        std::latch allFour(4);
        QVERIFY(runForks(*plan, 4, true, control, [&](Index, int) { allFour.arrive_and_wait(); }));
    }

    void aCancelStopsTheRest() {
        for (const int workers : {1, 2, 7}) {
            RunControl control;
            std::atomic<int> started = 0;
            const Result<Timeline> result = runTasks(1000, workers, control, [&](Index, int) {
                control.cancel();
                ++started;
            });
            QCOMPARE(result.error().kind, FailureKind::Cancelled);
            QVERIFY(started <= workers);
        }
    }
};

STRIDESCOPE_SUITE(ExecutorTest);

}  // namespace stridescope::testing

#include "executor_test.moc"
