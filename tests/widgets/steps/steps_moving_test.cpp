#include <QLineEdit>

#include "tests/support/suite.h"
#include "tests/widgets/steps/steps_rig.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/scrubber.h"
#include "widgets/common/transport_bar.h"
#include "widgets/steps/address_plot.h"
#include "widgets/steps/seek_bar.h"

namespace stridescope {

/// Stepping, playing, jumping and searching.
class StepsMovingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void stepsScrubsAndPlays() {
        StepsRig rig;
        rig.clickButton("▶");
        rig.press(Qt::Key_Right);
        rig.press(Qt::Key_Right);
        rig.press(Qt::Key_Left);
        QCOMPARE(rig.selection.step(), 2);
        rig.press(Qt::Key_End);
        QCOMPARE(rig.selection.step(), 23);
        auto& scrubber = rig.child<Scrubber>();
        rig.click(scrubber, scrubber.rect().center());
        QVERIFY(rig.position() == 11 || rig.position() == 12);
        rig.view->setFocus();
        for (int faster = 0; faster < 5; ++faster) rig.press(Qt::Key_Plus);
        rig.press(Qt::Key_Space);
        QTRY_VERIFY(!rig.child<TransportBar>().isPlaying());
        QCOMPARE(rig.position(), 23);
    }

    void jumpsToCarriesRunsAndBands() {
        StepsRig rig{"x = bands(arange(24).reshape(2, 4, 3), rows=[1, 3])", "y = -x"};
        rig.clickButton("Next carry");
        QCOMPARE(rig.position(), 2);
        rig.press(Qt::Key_R);
        QCOMPARE(rig.position(), 3);
        QCOMPARE(rig.view->moment().step.coordinate, (Coordinate{1, 0, 0}));
        rig.press(Qt::Key_B);
        QCOMPARE(rig.position(), 6);
        QVERIFY(rig.storage().title().startsWith("Band 1 of x"));
        rig.click(rig.storage().strip(), rig.storage().strip().cellRect(9).center().toPoint());
        QCOMPARE(rig.selection.picked(), CellRef::at(rig.sheet.tensor("x"), {1, 1, 0}));
        rig.press(Qt::Key_B);
        QCOMPARE(rig.answer(), "There is no later band or chunk.");
        rig.press(Qt::Key_C, Qt::ShiftModifier);
        QCOMPARE(rig.position(), 5);
        QVERIFY(rig.sentence().startsWith("Band 0 is done."));
        rig.press(Qt::Key_B, Qt::ShiftModifier);
        QCOMPARE(rig.position(), 0);
    }

    void stepsThroughTheAccessesOfASelect() {
        StepsRig rig{"m = tensor([True, False])", "r = select(m, full(2, 7), tensor([1, 2]))"};
        rig.clickButton("Accesses");
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.selection.access(), 0);
        QVERIFY(rig.sentence().endsWith("Zero, so it chooses no."));
        QVERIFY(rig.equation().endsWith("select(False, ?, ?) = ?"));
        rig.press(Qt::Key_Right);
        QVERIFY(rig.sentence().endsWith("has no effect."));
        rig.press(Qt::Key_Period);
        QCOMPARE(rig.grids().shown()[2].caption(), "no ✓ chosen");
        QCOMPARE(rig.shown(3, {1}), "_");
        QVERIFY(rig.notes().plainText().contains("A blank cell holds the fill, 7."));
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.sentence(), "Scatter: writes 2 to r at address 1.");
        QCOMPARE(rig.shown(3, {1}), "2");
        for (int back = 0; back < 9; ++back) rig.press(Qt::Key_Comma);
        QCOMPARE(rig.position(), 0);
        QCOMPARE(rig.selection.access(), 0);
    }

    void replaysAWriteAsGatherAndScatter() {
        StepsRig rig{"x = arange(6).reshape(3, 2) * 10", "x[:, 1] = tensor([7, 8, 9])"};
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.shown(1, {1}), "8");
        QCOMPARE(rig.shown(1, {2}), "50");
        const auto& scatter = static_cast<StoragePanel&>(rig.child<QWidget>("scatter"));
        QVERIFY(scatter.isVisible() && scatter.title().endsWith("scatter"));
        QCOMPARE(scatter.formula(), "address = 1 + 1·2 = 3");
    }

    void gatherAndScatterAreBothShown() {
        for (const char* line :
             {"r = x[0] + 1", "r = x.T + x.T", "r = select(x > 5, x, x)", "r = zeros(500, 500).T.clone()"}) {
            StepsRig rig{"x = arange(24).reshape(2, 3, 4)", line};
            for (const QSize size : {QSize(1110, 780), QSize(1600, 1000)}) {
                rig.window.resize(size);
                QCoreApplication::processEvents();
                const auto& scatter = static_cast<StoragePanel&>(rig.child<QWidget>("scatter"));
                QVERIFY2(scatter.isVisible() && rig.storage().title().endsWith("gather"), line);
                QVERIFY2(!scatter.geometry().intersects(rig.storage().geometry()), line);
                QVERIFY2(rig.view->figure()->rect().contains(scatter.geometry()), line);
            }
        }
    }

    void smallGridsStandSideBySide() {
        StepsRig rig{"m = arange(12).reshape(3, 4) * 10", "z = m + m[0]"};
        const QRect first = rig.grids().cellRect(0, {2, 3});
        const QRect last = rig.grids().cellRect(2, {2, 3});
        QVERIFY(first.top() == last.top() && first.right() < last.left() && rig.grids().rect().contains(last));
        rig.click(rig.grids(), last.center());
        QCOMPARE(rig.selection.picked()->addressIn(rig.sheet.tensor("z")), 11);
    }

    void stopsOnTheCellOutsideTheStorage() {
        StepsRig rig{"v = as_strided(arange(6), (3, 3), (3, 1), 0)", "w = 1 + v"};
        rig.runUntil("failure");
        QCOMPARE(rig.position(), 6);
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.position(), 6);
        QCOMPARE(rig.equation(), "w[2,0] = 1 + v[2,0] = 1 + out of bounds");
        QVERIFY(rig.sentence().startsWith("Address 6 is out of bounds: the storage of v has 6 cells."));
        QCOMPARE(rig.grids().shown()[1].cellAt({2, 0}).code, AccessCode::Outside);
        rig.goTo("8");
        QVERIFY(rig.answer().contains("never reached"));
    }

    void goesToAPlaceOrSaysWhyNot() {
        StepsRig rig;
        rig.goTo("[2, 0, -1]");
        QCOMPARE(rig.position(), 14);
        rig.goTo("24");
        QCOMPARE(rig.position(), 14);
        QCOMPARE(rig.answer(), "There is no step 24: the walk has 24 steps, counted from 0.");
    }

    void runsUntilAValueOrAnAddressOfTheFollowedOperand() {
        StepsRig rig;
        rig.runUntil("value > 200");
        QCOMPARE(rig.position(), 11);
        rig.press(Qt::Key_N);
        waitForJobs();
        QCOMPARE(rig.position(), 17);
        rig.runUntil("address == 7");
        QCOMPARE(rig.position(), 19);
        rig.click(rig.grids(), rig.grids().labelRect(1).center());
        rig.runUntil("address == 0");
        QCOMPARE(rig.position(), 21);
        rig.runUntil("nan");
        QCOMPARE(rig.answer(), "No later step meets that in b.");
    }

    void followsTheCursorThroughATrillionStepsAndStopsASearch() {
        StepsRig rig{"a = arange(1000000).broadcast_to(1000000, 1000000)", "z = a + a.T"};
        rig.goTo("[999998, 500000]");
        QVERIFY(rig.equation().endsWith("= 500000 + 999998 = 1499998"));
        QVERIFY(rig.grids().rect().contains(rig.grids().cellRect(2, {999998, 500000})));
        rig.press(Qt::Key_Home);
        rig.press(Qt::Key_U);
        rig.type("value < 0");
        QVERIFY(anyJobPending());
        rig.press(Qt::Key_Escape);
        QVERIFY(waitForJobs(std::chrono::seconds(30)));
        QCOMPARE(rig.answer(), "The search was stopped.");
    }

    void aSearchEndsWithItsOperationAlsoWhileHidden() {
        StepsRig rig;
        rig.child<QLineEdit>("condition").setText("value > 200");
        rig.child<SeekBar>().runUntilCondition();
        rig.view->hide();
        rig.selection.choose(rig.sheet.line(1).id);
        QVERIFY(waitForJobs());
        QCOMPARE(rig.selection.step(), 0);
    }

    void lightsOneCellEverywhere() {
        StepsRig rig;
        const Tensor x = rig.sheet.tensor("x");
        auto& plot = rig.child<AddressPlot>();
        rig.hover(rig.grids(), rig.grids().cellRect(0, {1, 1, 2}).center());
        QCOMPARE(rig.selection.hovered(), CellRef::atAddress(x, 21));
        QCOMPARE(plot.litCount(), 1);
        rig.hover(plot, plot.pointOf(1));
        QCOMPARE(rig.selection.hovered(), CellRef::atAddress(x, 4));
        rig.click(plot, plot.pointOf(7));
        QCOMPARE(rig.selection.picked(), CellRef::atAddress(x, 5));
        QCOMPARE(rig.position(), 7);
        rig.click(rig.notes(), rig.notes().rowRect("6 b Read").center());
        QCOMPARE(rig.position(), 6);
        QCOMPARE(plot.litCount(), 8);
        rig.click(rig.grids(), rig.grids().cellRect(0, {3, 0, 0}).center());
        rig.press(Qt::Key_P);
        QCOMPARE(rig.position(), 18);
        QTest::mouseDClick(&rig.grids(), Qt::LeftButton, {}, rig.grids().cellRect(2, {0, 1, 0}).center());
        QCOMPARE(rig.position(), 3);
    }

    void stepsInTheOrderThatRan() {
        StepsRig rig{"x = randn(1500, 300)", "z = x.T * 2 + 1"};
        rig.goTo("[1, 0]");
        rig.clickButton("As run");
        const LoopPlan& loop = rig.sheet.tensor("z").node->record()->loop;
        QCOMPARE(rig.position(), loop.tileColumns());
        QVERIFY(rig.position() < rig.selection.step());
        QCOMPARE(rig.grids().shown()[0].caption(), "fused, not stored");
        QVERIFY(rig.notes().plainText().contains("1. multiply float32\n2. add float32"));
        rig.press(Qt::Key_T);
        QCOMPARE(rig.view->moment().step.coordinate, (Coordinate{loop.tileRows(), 0}));
        QVERIFY(rig.child<QWidget>("loop").accessibleDescription().contains("tile 1 of"));
        QCOMPARE(rig.shown(2, {loop.tileRows(), 1}), "_");

        rig.selection.choose(rig.sheet.last().id, 1);
        QVERIFY(rig.sentence().contains("it ran fused into z"));
        rig.selection.choose(rig.sheet.last().id, 0);
        QVERIFY(rig.sentence().contains("Nothing ran: a view"));
    }

    void keepsTheCursorInSightForEveryKindAndRank_data() {
        QTest::addColumn<QString>("line");
        for (const char* line : {"tensor(5)", "tensor(5) + 1", "arange(1000)", "x.T", "x.T.contiguous()",
                                 "x.T.reshape(24)", "x.half()", "x.sum()", "x[1, 2]", "clamp(x, 2, 9)", "x[x > 3] = 0",
                                 "bands(x, depth=1) + x", "gather(bands(x, depth=1))", "asfortranarray(x)",
                                 "rand(2, 1, 3, 2, 2, 1, 3, 2).T * 2", "x.as_strided((5,), (-9,), 20)[:] = 1"}) {
            QTest::newRow(line) << QString(line);
        }
    }

    void keepsTheCursorInSightForEveryKindAndRank() {
        QFETCH(QString, line);
        StepsRig rig{"x = arange(24).reshape(4, 6)", line.toStdString()};
        QVERIFY(rig.view->moment().walk);
        for (const Qt::Key key : {Qt::Key_C, Qt::Key_End, Qt::Key_O, Qt::Key_E, Qt::Key_Comma, Qt::Key_Home}) {
            rig.press(key);
            for (int lane = 0; lane < std::ssize(rig.grids().shown()); ++lane)
                QVERIFY(rig.grids().rect().contains(rig.grids().cellRect(lane, rig.grids().shown()[lane].focus())));
            QVERIFY(!rig.sentence().isEmpty());
        }
    }

    void saysWhyThereAreNoSteps() {
        StepsRig rig{"n = 4", "e = zeros(2, 0) + 1", "f = zeros(2) + zeros(3)", "g = f * 2"};
        const auto& page = static_cast<AbsencePage&>(*rig.view->figure());
        rig.clickButton("Go to line 3, where it began");
        QVERIFY(page.text().contains("ShapeMismatch"));
        rig.press(Qt::Key_C);
        rig.selection.choose(rig.sheet.line(2).id);
        QVERIFY(page.text().contains("Axis 1 of the shape (2, 0) has extent 0"));
        rig.selection.choose(rig.sheet.line(1).id);
        QVERIFY(page.text().startsWith("4\n"));
    }
};

STRIDESCOPE_SUITE(StepsMovingTest);

}  // namespace stridescope

#include "steps_moving_test.moc"
