#include "widgets/bands/bands_view.h"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>

#include "tests/support/suite.h"
#include "tests/widgets/view_rig.h"
#include "widgets/bands/buffer_strip.h"
#include "widgets/bands/plan_canvas.h"
#include "widgets/bands/speed_up_pane.h"
#include "widgets/bands/timeline_plot.h"
#include "widgets/common/absence_page.h"

using namespace stridescope;
using namespace stridescope::testing;

class BandsViewTest : public QObject {
    Q_OBJECT

    struct Rig : ViewRig<BandsView> {
        /// By default a select of two plans and a dense operand, which is worth two workers.
        Rig(std::initializer_list<std::string> lines = {"a = bands(zeros(3, 600, 300), depth=2)",
                                                        "m = bands(a > 0, rows=[300, 300])", "c = zeros(3, 600, 300)",
                                                        "r = select(m, c, a)"})
            : ViewRig(lines) {
            connect(view, &View::settingsRequested, [this](const Settings& settings) { apply(settings); });
            apply({.workers = 2});
        }

        void apply(const Settings& settings) {
            sheet.worksheet().settings = settings;
            sheet.evaluate();
            selection.setEvaluation(std::make_shared<const Evaluation>(sheet.evaluation()));
            QCoreApplication::processEvents();
        }
        template <typename Widget>
        Widget& part(const QString& name = {}) const {
            const QList<QWidget*> widgets = window.findChildren<QWidget*>(name);
            return *dynamic_cast<Widget*>(
                *std::ranges::find_if(widgets, [](QWidget* w) { return dynamic_cast<Widget*>(w); }));
        }
        void enter(const QString& name, const QString& text) {
            part<QWidget>(name).setFocus();
            press(Qt::Key_A, Qt::ControlModifier);
            type(text);
            view->setFocus();
        }
        QString label(const QString& name) const { return part<QLabel>(name).text(); }
        QString runNotes() const { return part<Notes>("runNotes").plainText(); }
        const Settings& settings() const { return selection.evaluation()->settings(); }
        QPoint border(int column, Index row) const { return part<PlanCanvas>().borderPoint(column, row).toPoint(); }
    };

private Q_SLOTS:
    void theChunksOfAProductHaveSteps() {
        Rig rig{"a = ones(200, 40)", "c = a @ a.T"};
        rig.selection.setStep(40 * 201 + 3);
        QVERIFY2(rig.part<QWidget>("buffers").accessibleDescription().endsWith("flat 8,043 → c[1, 1]"),
                 qPrintable(rig.part<QWidget>("buffers").accessibleDescription()));
        QVERIFY2(rig.runNotes().contains("(200, 200, 40)\n1,600,000 steps"), qPrintable(rig.runNotes()));
    }

    void explainsThePlanAndTheSchedule() {
        Rig rig;
        QVERIFY(rig.label("sentence").contains("that of m"));
        QVERIFY(rig.runNotes().contains("Runs in parallel, because\n✓ 2 workers is more than 1"));
        QVERIFY(rig.runNotes().contains("✓ 369 µs of work reaches the 250 µs grain"));
        rig.enter("workers", "1");
        QCOMPARE(rig.settings().workers, 1);
        QVERIFY(rig.runNotes().contains("Runs on one thread, because\n✗ 1 worker is not more than 1"));
        rig.enter("predictFor", "8");
        QVERIFY(rig.runNotes().contains("8 workers would share it"));
        QVERIFY(rig.runNotes().contains("6 threads without a band"));
        QCOMPARE(rig.settings().workers, 1);

        const QSignalSpy reruns(rig.view, &View::rerunRequested);
        rig.clickButton("Run again");
        QCOMPARE(reruns.count(), 1);
        rig.click(rig.part<QCheckBox>(), {6, rig.part<QCheckBox>().height() / 2});
        QVERIFY(rig.settings().schedule.acrossImages);
    }

    void stepsBandByBand() {
        Rig rig;
        rig.clickButton("Next band");
        QCOMPARE(rig.selection.trace()->at(rig.selection.step()).band, 1);
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.selection.trace()->coordinateAt(rig.selection.step()), (Coordinate{0, 301, 0}));
        rig.press(Qt::Key_B, Qt::ShiftModifier);
        QCOMPARE(rig.selection.step(), 0);
        auto& timeline = rig.part<TimelinePlot>();
        timeline.replot();
        rig.click(timeline, timeline.pointOf(1).toPoint());
        QCOMPARE(rig.selection.trace()->at(rig.selection.step()).band, 1);
    }

    void aDragIsOneRewriteOfTheCall() {
        Rig rig;
        auto& plans = rig.part<PlanCanvas>();
        const QSignalSpy rewrites(rig.view, &View::rewriteRequested);
        const auto drag = [&](Index from, std::initializer_list<Index> rows) {
            QTest::mousePress(&plans, Qt::LeftButton, {}, rig.border(2, from));
            for (const Index row : rows) QTest::mouseMove(&plans, rig.border(2, row));
            QTest::mouseRelease(&plans, Qt::LeftButton);
        };
        drag(150, {200, 250, 500});
        QCOMPARE(rig.lineText(1), "a = bands(zeros(3, 600, 300), rows=[299, 1, 150, 150])");
        QCOMPARE(rewrites.count(), 3);
        QVERIFY(rewrites[0][2] != 0 && rewrites[0][2] == rewrites[2][2]);
        drag(450, {0});
        QVERIFY(rig.lineText(1).endsWith("[299, 1, 1, 299])"));
        QVERIFY(rewrites[3][2] != rewrites[0][2]);
    }

    void splitsAndMergesByMouseAndKeys() {
        Rig rig{"r = bands(zeros(2, 1, 8, 4), depth=1) + 1"};
        auto& plans = rig.part<PlanCanvas>();
        QTest::mouseDClick(&plans, Qt::LeftButton, {}, (rig.border(1, 13) + rig.border(1, 14)) / 2);
        QCOMPARE(rig.lineText(1), "r = bands(zeros(2, 1, 8, 4), rows=[4, 1, 3]) + 1");
        QTest::mouseDClick(&plans, Qt::LeftButton, {}, rig.border(1, 4));
        QVERIFY(rig.lineText(1).contains("[5, 3]"));
        rig.press(Qt::Key_S);
        QVERIFY(rig.lineText(1).contains("[2, 3, 3]"));
        rig.press(Qt::Key_B);
        rig.press(Qt::Key_Down, Qt::ShiftModifier);
        QVERIFY(rig.lineText(1).contains("[2, 4, 2]"));
        for (int merges = 0; merges < 3; ++merges) rig.press(Qt::Key_M);
        QVERIFY(rig.lineText(1).contains("[8]"));
        QVERIFY(rig.label("planProblem").contains("none crosses images"));
    }

    void anImpossiblePlanIsExplainedAndChangesNothing() {
        Rig rig;
        rig.enter("rows", "100, 100");
        QVERIFY(rig.label("planProblem").contains("add up to 200"));
        QCOMPARE(rig.lineText(2), "m = bands(a > 0, rows=[300, 300])");
        rig.enter("rows", "100, 500");
        QCOMPARE(rig.lineText(2), "m = bands(a > 0, rows=[100, 500])");
        QVERIFY(!rig.part<QLabel>("planProblem").isVisible());
        rig.press(Qt::Key_E);
        QCOMPARE(rig.part<QLineEdit>("rows").text(), "150, 150, 150, 150");
    }

    void alignmentGoesRowByRow() {
        Rig rig;
        rig.press(Qt::Key_A);
        rig.press(Qt::Key_Space);
        rig.press(Qt::Key_Home);
        rig.press(Qt::Key_B);
        rig.press(Qt::Key_Left);
        QCOMPARE(
            rig.label("sentence"),
            "Row 299 (900 cells) is copied to row 299 of band 0: for c from its one buffer; for a from its row 149 "
            "of band 1.");
    }

    void mapsLocalAndFlatIndicesBothWays() {
        Rig rig;
        const Tensor result = rig.sheet.tensor("r");
        rig.enter("flatIndex", "270,005");
        QCOMPARE(rig.part<QLineEdit>("bandIndex").text(), "1");
        QCOMPARE(rig.part<QLineEdit>("localIndex").text(), "90005");
        rig.enter("localIndex", "7");
        QCOMPARE(rig.selection.picked()->coordinateIn(result), (Coordinate{0, 300, 7}));
        rig.enter("localIndex", "270000");
        QCOMPARE(rig.selection.step(), 270'007);

        auto& buffers = rig.part<BufferStrip>();
        rig.selection.hover(CellRef::at(rig.sheet.tensor("c"), {2, 1, 0}));
        QCOMPARE(buffers.accessibleDescription(), "band 0, local 180,300 ⇄ r[2, 1, 0] ⇄ flat 360,300");
        rig.hover(buffers, buffers.pointOf(405'000).toPoint());
        QCOMPARE(rig.selection.hovered()->coordinateIn(result)->front(), 1);
    }

    void pricesAreEditedOrMeasured() {
        Rig rig;
        rig.enter("priceOfGrain", "-3");
        QVERIFY(rig.settings().schedule.prices == Prices());
        rig.enter("priceOfGrain", "1000");
        QVERIFY(rig.runNotes().contains("is below the 1 ms grain"));
        rig.click(rig.part<QPushButton>("measurePrices"));
        QVERIFY(waitForJobs());
        QVERIFY(rig.settings().schedule.prices.nsPerByte != Prices().nsPerByte);
        rig.click(rig.part<QPushButton>("defaultPrices"));
        QVERIFY(rig.settings().schedule.prices == Prices());
    }

    void playingIsAClockForAllThreads() {
        // A view ran nothing, so its clock follows the prediction, whose threads surely run side by side.
        Rig rig{"x = zeros(4000, 500)", "r = x[:]"};
        QVERIFY(waitForJobs());
        auto& clock = rig.part<Scrubber>();
        const auto& buffers = rig.part<BufferStrip>();
        const auto isDone = [&](Index position) {
            const QPoint point = buffers.pointOf(position).toPoint() - QPoint(0, 11);
            return rig.part<BufferStrip>().grab().toImage().pixelColor(point) ==
                   theme().tint(theme().band(position / 500'000), kDoneTint);
        };
        clock.moveTo(clock.last() / 2);
        QVERIFY(isDone(100'000) && isDone(1'100'000) && !isDone(900'000) && !isDone(1'900'000));

        rig.press(Qt::Key_Home);
        std::vector<Index> ticks;
        connect(&rig.selection, &Selection::stepChanged, &clock, [&] { ticks.push_back(clock.position()); });
        for (int faster = 0; faster < 2; ++faster) rig.press(Qt::Key_Plus);
        rig.press(Qt::Key_Space);
        QTRY_VERIFY_WITH_TIMEOUT(!rig.part<TransportBar>().isPlaying(), 60'000);
        QVERIFY(!ticks.empty() && std::ranges::is_sorted(ticks));
        QCOMPARE(clock.position(), clock.last());
    }

    void bothTimelinesHaveOneAxis() {
        Rig rig;
        rig.apply({.workers = 1, .schedule = {{.nsPerByte = 1e-7, .nsPerOperation = 0}}});
        auto& timeline = rig.part<TimelinePlot>();
        timeline.replot();
        QVERIFY(timeline.pointOf(1).x() > timeline.axisRect()->left() + 20);
        QVERIFY(timeline.pointOf(1, 1).x() < timeline.axisRect()->left() + 2);
    }

    void defaultPricesGiveWayToTheMachinesInPredictions() {
        Rig rig;
        QVERIFY(waitForJobs());
        QVERIFY(rig.runNotes().contains("It takes this machine's prices"));
        QVERIFY(rig.settings().schedule.prices == Prices());
        rig.enter("priceOfGrain", "1");
        QVERIFY(!rig.runNotes().contains("this machine's prices"));
    }

    void rowsAndCellsAreNotConfused() {
        const Rig dense{"x = zeros(2, 3, 2, 4, 5)", "r = x + 1"};
        QVERIFY2(dense.runNotes().startsWith("Shape\n(2, 3, 2, 4, 5)\n240 cells"), qPrintable(dense.runNotes()));
        const Rig banded{"x = zeros(2, 3, 2, 4, 5)", "r = bands(x, depth=1) + x"};
        QVERIFY(banded.runNotes().contains("4 rows × 5 wide\nRows are numbered through all images: 24 in all."));
    }

    void theSpeedUpIsThatOfTheLine() {
        Rig rig{"x = bands(zeros(1200, 1000), rows=[600, 200, 200, 200])", "r = -x"};
        rig.apply({.workers = 4, .schedule = {{.wakeUpNs = 0}}});
        const auto& pane = rig.part<SpeedUpPane>();
        QVERIFY(waitForJobs() && pane.samples().empty());
        rig.press(Qt::Key_U);
        QVERIFY(waitForJobs());
        if (pane.samples().empty()) rig.click(rig.part<QPushButton>("measureSpeedUp"));
        QVERIFY(waitForJobs());
        QCOMPARE(pane.samples().size(), workerCountsFor(defaultWorkers(), 4).size());
        QVERIFY2(rig.label("speedUpSummary").endsWith("Predicted for 4, if each has a core: 2.0 times."),
                 qPrintable(rig.label("speedUpSummary")));

        Rig other;
        other.view->restoreState(rig.view->state());
        QVERIFY(other.part<SpeedUpPane>().isVisible());
    }

    void aDenseRunShowsItsPartition() {
        Rig rig{"x = zeros(1024, 1024)", "r = x.T + x"};
        const RunRecord& record = *rig.sheet.tensor("r").node->record();
        QVERIFY(rig.label("sentence").startsWith("No operand is banded, so r is dense."));
        QVERIFY(rig.runNotes().contains(QString("%1 chunks on 2 threads").arg(record.partition.chunks)));
        QVERIFY(!rig.runNotes().contains("band"));
        QVERIFY(rig.part<BufferStrip>().accessibleDescription().startsWith("chunk 0, cell 0"));
        QCOMPARE(rig.part<QLineEdit>("bandIndex").accessibleName(), "chunk");
        rig.clickButton("Next chunk");
        const Coordinate cell = rig.selection.trace()->coordinateAt(rig.selection.step());
        QCOMPARE(record.loop.runStepOf(cell), record.loop.cellsBefore(record.partition.firstTileOf(1)));
    }

    void aPrangeShowsItsWritersAsTheClockRuns() {
        Rig rig{"x = zeros(4, 16)", "for i in prange(4):\n    for j in range(16):\n        x[i, j] = 1"};
        QVERIFY(waitForJobs());
        QVERIFY2(rig.label("loopSentence").endsWith("No cache line is written by two blocks."),
                 qPrintable(rig.label("loopSentence")));
        auto& writers = rig.part<WriterCanvas>();
        const auto colourOf = [&](const Coordinate& cell) {
            return writers.grab().toImage().pixelColor(writers.pointOf(cell).toPoint() - QPoint(9, 9));
        };
        QCOMPARE(colourOf({1, 5}), theme().tint(theme().band(0), kWaitingTint));
        rig.press(Qt::Key_End);
        QCOMPARE(colourOf({1, 5}), theme().tint(theme().band(0), kWrittenTint));
        QCOMPARE(colourOf({2, 5}), theme().tint(theme().band(1), kWrittenTint));
        rig.click(writers, writers.pointOf({2, 5}).toPoint());
        QCOMPARE(rig.selection.step(), 37);
        QVERIFY(rig.runNotes().contains("2 blocks\n32 steps each"));
        rig.press(Qt::Key_U);
        QVERIFY(waitForJobs() && rig.part<SpeedUpPane>().samples().size() >= 4);
    }

    void falseSharingIsCountedAndFound() {
        Rig rig{"x = zeros(200)", "for i in prange(200):\n    x[i] = 1"};
        QVERIFY(waitForJobs());
        QVERIFY(rig.label("loopSentence").contains("False sharing: 1 cache line is written by more than one block."));
        rig.clickButton("Next shared line");
        QCOMPARE(rig.selection.step(), 96);
        QVERIFY(rig.part<CacheLineStrip>().accessibleDescription().contains("cache line 6 · shared"));
    }

    void thePredictionPlaysAllBlocksAtOnce() {
        Rig rig{"x = zeros(2, 16)", "for i in prange(2):\n    for j in range(16):\n        x[i, j] = 1"};
        QVERIFY(waitForJobs());
        const std::vector<TaskTiming>& tasks = rig.selection.operation()->result->node->record()->timeline.tasks;
        if (tasks[0].thread != tasks[1].thread) rig.press(Qt::Key_P);
        auto& clock = rig.part<Scrubber>();
        clock.moveTo(clock.last() / 2);
        auto& writers = rig.part<WriterCanvas>();
        const QImage picture = writers.grab().toImage();
        for (const Index row : {0, 1}) {
            const auto colourOf = [&](Index column) {
                return picture.pixelColor(writers.pointOf({row, column}).toPoint() - QPoint(9, 9));
            };
            QCOMPARE(colourOf(3), theme().tint(theme().band(row), kWrittenTint));
            QCOMPARE(colourOf(12), theme().tint(theme().band(row), kWaitingTint));
        }
    }

    void everyKindOfLoopIsDrawn() {
        for (const char* block :
             {"for i in range(3):\n s[()] += i", "for i in prange(9):\n x[0, 0, n[i]] += 1",
              "for i in prange(4):\n x[1, i, i] = 1", "for i in prange(0):\n x[0, 0, i] = 1",
              "for i in prange(10):\n x[0, 0, i] = 1", "for i in range(3):\n for j in prange(4):\n  n[i + j] += 1"}) {
            Rig rig{"s = zeros(())", "x = zeros(3, 4, 9)", "n = arange(9)", block};
            QVERIFY(waitForJobs());
            for (const Qt::Key key :
                 {Qt::Key_End, Qt::Key_L, Qt::Key_Left, Qt::Key_B, Qt::Key_P, Qt::Key_S, Qt::Key_Z, Qt::Key_C}) {
                rig.press(key);
                rig.view->grab();
            }
            const Trace& trace = *rig.selection.trace();
            QVERIFY2(trace.loop() != nullptr, block);
            QCOMPARE(rig.part<WriterCanvas>().isVisible(), trace.total() > 0 && !trace.failure());
        }
    }

    void aRaceLeadsToItsTwoSteps() {
        Rig rig{"x = zeros(5)", "for k in prange(4):\n    for j in range(5):\n        x[j] += 1"};
        QVERIFY(rig.label("loopSentence").startsWith("Data race: two iterations of the prange over k write x[0]."));
        rig.clickButton("Step 5: k=1, j=0");
        QCOMPARE(rig.selection.step(), 5);
        rig.press(Qt::Key_1);
        QCOMPARE(rig.selection.step(), 0);
    }

    void whatHasNoBandsOffersToCut() {
        for (const std::string line : {"y = x.T", "y = x.view(5)", "y = x.shape", "y = x[:0]", "y = x.sum()"}) {
            Rig rig{"x = zeros(8, 4)", line};
            rig.clickButton(rig.part<AbsencePage>().isVisible() ? "Add banded = bands(x, depth=2)" : "Cut into bands");
            QCOMPARE(rig.selection.tensor()->plan()->leafCount(), 4);
        }
    }

    void paintsFromOneBandToTheLimit() {
        for (const std::string cut : {"zeros(()), 0", "zeros(65536, 2), 16", "zeros(4096, 2, 16, 2), 4"}) {
            Rig rig{"r = bands(" + cut + ") + 1"};
            rig.press(Qt::Key_End);
            const QImage whole = rig.part<PlanCanvas>().grab().toImage();
            for (int zooms = 0; zooms < 8; ++zooms) rig.press(Qt::Key_Z);
            QCOMPARE(rig.part<PlanCanvas>().grab().toImage() == whole, rig.selection.trace()->total() == 1);
            QCOMPARE(rig.part<QLineEdit>("bandIndex").text().toInt(), rig.selection.tensor()->plan()->leafCount() - 1);
        }
    }
};

STRIDESCOPE_SUITE(BandsViewTest);
#include "bands_view_test.moc"
#include "widgets/common/theme.h"
