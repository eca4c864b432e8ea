#include "widgets/steps/steps_view.h"

#include <QLabel>
#include <QLineEdit>

#include "tests/support/dice.h"
#include "tests/support/suite.h"
#include "tests/widgets/view_rig.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/scrubber.h"
#include "widgets/common/transport_bar.h"
#include "widgets/steps/address_plot.h"
#include "widgets/steps/operand_grids.h"
#include "widgets/steps/seek_bar.h"
#include "widgets/steps/storage_panel.h"

namespace stridescope {
namespace {

struct StepsRig : testing::ViewRig<StepsView> {
    using ViewRig::ViewRig;
    StepsRig()
        : ViewRig{"x = arange(24).reshape(2, 3, 4) * 10", "y = x.permute(2, 0, 1)", "b = tensor([100, 200, 300])",
                  "z = y + b"} {}

    Index position() const { return view->moment().position; }
    QString equation() const { return static_cast<SpanLine&>(child<QWidget>("equation")).text(); }
    QString terms() const { return static_cast<SpanLine&>(child<QWidget>("terms")).text(); }
    QString sentence() const { return child<QLabel>("sentence").text().simplified(); }
    QString answer() const { return child<QLabel>("answer").text(); }
    OperandGrids& grids() const { return child<OperandGrids>(); }
    StoragePanel& storage() const { return static_cast<StoragePanel&>(child<QWidget>("storage")); }
    std::string shown(int participant, const Coordinate& cell) const {
        const ShownTensor& tensor = grids().shown()[participant];
        return tensor.styleOf(cell).isBlank ? "_" : tensor.cellAt(cell).value->text();
    }
    /// The cells of a lane that are framed with the step's.
    std::vector<Coordinate> group(int lane) const {
        const ShownTensor& tensor = grids().shown()[lane];
        std::vector<Coordinate> cells = testing::coordinatesOf(tensor.tensor().shape());
        std::erase_if(cells, [&](const Coordinate& cell) { return !tensor.isInGroup(cell); });
        return cells;
    }
    QLine lineBetween(int from, const Coordinate& start, int to, const Coordinate& end) const {
        return {grids().cellRect(from, start).center(), grids().cellRect(to, end).center()};
    }

    void goTo(const QString& place) {
        press(Qt::Key_G);
        type(place);
    }
    void runUntil(const QString& condition) {
        press(Qt::Key_U);
        type(condition);
        waitForJobs();
    }
};

}  // namespace

class StepsViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsEveryPartOfAStep() {
        StepsRig rig;
        rig.goTo("11");
        QCOMPARE(rig.equation(), "z[1,1,2] = y[1,1,2] + b[2] = 210 + 300 = 510");
        QCOMPARE(rig.storage().formula(), "address = 0 + 1·1 + 1·12 + 2·4 = 21");
        QCOMPARE(rig.storage().title(), "Storage of y (shared with x) · gather");
        QCOMPARE(
            rig.sentence(),
            "Axes 2 and 1 are on their last cell, so both rewind and the carry moves axis 0: 21 − 8 − 12 + 1 = 2.");
        QVERIFY(rig.child<QWidget>("cursor").accessibleDescription().contains(
            "axis 2, inner: at 2, extent 3, remaining 1, stride 4, rewind 8"));
        QCOMPARE(rig.grids().shown()[1].caption(), "read, broadcast");
        QCOMPARE(rig.shown(2, {1, 1, 2}), "510");
        QCOMPARE(rig.shown(2, {2, 0, 0}), "_");
        const QString notes = rig.notes().plainText().simplified();
        for (const char* row : {"b (·, ·, 3) (0, 0, 1)", "flat index in y 11", "coordinate in x (1, 2, 1)",
                                "flat index in x 21", "11 y Read 21 → 210", "11 z Write 11 510"}) {
            QVERIFY2(notes.contains(QString::fromUtf8(row)), qPrintable(notes));
        }
    }

    void aReshapedResultHasItsOwnShape_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<Coordinate>("cell");
        QTest::addColumn<QString>("equation");
        QTest::newRow("flat") << "c = t.reshape(12)" << Shape{12} << Coordinate{4} << "c[4] = t[1,1] = 5";
        QTest::newRow("matrix") << "c = t.reshape(2, 6)" << Shape{2, 6} << Coordinate{0, 4} << "c[0,4] = t[1,1] = 5";
        QTest::newRow("order F") << "c = x.reshape((2, 6), order='F')" << Shape{2, 6} << Coordinate{0, 2}
                                 << "c[0,2] = x.T[1,1] = 5";
        QTest::newRow("column-major") << "c = asfortranarray(x[:, 1:] * 1)" << Shape{3, 3} << Coordinate{1, 1} << "= 6";
    }

    void aReshapedResultHasItsOwnShape() {
        QFETCH(QString, line);
        QFETCH(Shape, shape);
        QFETCH(Coordinate, cell);
        QFETCH(QString, equation);
        StepsRig rig{"x = arange(12).reshape(3, 4)", "t = x.T", line.toStdString()};
        rig.goTo("4");
        QVERIFY2(rig.equation().endsWith(equation), qPrintable(rig.equation()));
        QCOMPARE(rig.grids().shown()[1].tensor().shape(), shape);
        QCOMPARE(rig.grids().shown()[1].current(), cell);
        QCOMPARE(rig.shown(1, {testing::coordinatesOf(shape).back()}), "_");
        rig.press(Qt::Key_Home);
        QTest::mouseDClick(&rig.grids(), Qt::LeftButton, {}, rig.grids().cellRect(1, cell).center());
        QCOMPARE(rig.position(), 4);
    }

    void theCardsAndTheSentenceCountAlike() {
        StepsRig rig{"x = arange(24).reshape(2, 3, 4)"};
        QCOMPARE(rig.child<QWidget>("cursor").accessibleDescription(),
                 "axis 2, inner: at 0, extent 4, remaining 4, stride 1, rewind 3\n"
                 "axis 1: at 0, extent 3, remaining 3, stride 4, rewind 8\n"
                 "axis 0, outer: at 0, extent 2, remaining 2, stride 12, rewind 12");
        QVERIFY2(rig.sentence().startsWith("Axis 2 has 4 cells remaining, this one included,"),
                 qPrintable(rig.sentence()));
    }

    void namesAreWholeWhereThereIsRoom() {
        for (const char* line : {"c = img.permute(2, 0, 1).contiguous()", "c = img.permute(2, 0, 1).sum(0)"}) {
            StepsRig rig{"img = arange(12).reshape(2, 2, 3)", line};
            QVERIFY2(!rig.notes().plainText().contains(u'…'), qPrintable(rig.notes().plainText()));
            QVERIFY(rig.grids().labelRect(0).width() > widthOf({{"img.permute(2, 0, 1)", {}, true}}, theme().mono));
        }
    }

    void aSmallStorageIsShownWhole() {
        for (const char* line : {"r = x + 1", "r = (x * 0.5).T.clone()", "r = select(x > 5, x, x)", "r = x.sum(0)"}) {
            StepsRig rig{"x = arange(24).reshape(2, 3, 4)", line};
            for (const QSize size : {QSize(1022, 570), QSize(1022, 614), QSize(1110, 780)}) {
                rig.window.resize(size);
                QCoreApplication::processEvents();
                QVERIFY2(rig.storage().strip().countInSight() == 24, line);
            }
        }
    }

    void aReductionShowsItsRunningResult() {
        StepsRig rig{"x = arange(6).reshape(2, 3) * 10", "s = x.T.sum()"};
        QCOMPARE(rig.equation(), "acc = x.T[0,0] = 0");
        rig.goTo("3");
        QCOMPARE(rig.equation(), "acc = acc + x.T[1,1] = 40 + 40 = 80");
        QCOMPARE(rig.grids().shown()[1].caption(), "running result");
        QCOMPARE(rig.shown(1, {}), "80");
        rig.press(Qt::Key_E);
        QCOMPARE(rig.equation(), "acc = acc + x.T[1,1] = 60 + 40 = 100");
        rig.press(Qt::Key_End);
        QCOMPARE(rig.sentence(), "After the last step, s is 150.");
    }

    void aFarRunningResultArrivesFromAJob() {
        StepsRig rig{"x = ones(1000, 1000, dtype=int8)", "m = x.T.mean()"};
        rig.goTo("500000");
        waitForJobs();
        QVERIFY2(rig.equation().endsWith("= 500000.0 + 1 = 500001.0"), qPrintable(rig.equation()));
        QVERIFY(rig.notes().plainText().contains("The mean so far is 500001.0 / 500,001 = 1.0."));
    }

    void aRunningSumThatIsNotTheStoredResultSaysSo() {
        StepsRig rig{"x = tensor([[1e16, -1e16], [1, 0]], dtype=float64)", "s = x.T.sum()"};
        rig.press(Qt::Key_End);
        QVERIFY2(rig.sentence().startsWith("After the last step, s is 0.0. The stored result is 1.0,"),
                 qPrintable(rig.sentence()));
    }

    void aProductFramesARowAndAColumn() {
        StepsRig rig{"a = tensor([[1, 2, 3], [4, 5, 6]])", "b = tensor([[7, 8], [9, -10], [11, 12]])", "c = a @ b"};
        rig.goTo("[0, 1, 1]");
        QCOMPARE(rig.equation(), "c[0,1] = c[0,1] + a[0,1] * b[1,1] = 8 + 2 * -10 = -12");
        QCOMPARE(rig.terms(), "1·8 + 2·(-10) = -12   then 3·12");
        QCOMPARE(rig.group(0), (std::vector<Coordinate>{{0, 0}, {0, 1}, {0, 2}}));
        QCOMPARE(rig.group(1), (std::vector<Coordinate>{{0, 1}, {1, 1}, {2, 1}}));
        QCOMPARE(rig.shown(2, {0, 0}) + " " + rig.shown(2, {0, 1}) + " " + rig.shown(2, {1, 0}), "58 -12 _");
        QVERIFY(rig.sentence().startsWith(
            "Term 2 of 3 in c[0,1]. The next term moves the address in a by +1 and in b by +2"));
        QTest::mouseDClick(&rig.grids(), Qt::LeftButton, {}, rig.grids().cellRect(0, {1, 2}).center());
        QCOMPARE(rig.view->moment().step.coordinate, (Coordinate{1, 1, 2}));
        QCOMPARE(rig.sentence(), "After its last step, c[1,1] is 54.");
    }

    void aPackedProductSaysHowItRan() {
        StepsRig rig{"a = tensor([1e8, 1, -1e8]).expand(4, 3)", "c = a @ ones(3, 4)"};
        rig.press(Qt::Key_End);
        QVERIFY2(rig.sentence().startsWith("After its last step, c[3,3] is 1.0. The stored result is 0.0,"),
                 qPrintable(rig.sentence()));
        rig.press(Qt::Key_E);
        const QString notes = rig.notes().plainText();
        for (const char* row : {"depth: axis 2, 3 long", "packed", "The kernels sum in float32"})
            QVERIFY2(notes.contains(row), qPrintable(notes));
    }

    void aConvolutionFramesItsWindow() {
        StepsRig rig{"x = arange(25.0).reshape(1, 1, 5, 5)", "y = F.conv2d(x, ones(1, 1, 2, 2), stride=2, dilation=2)"};
        rig.goTo("5");
        QCOMPARE(rig.terms(), "2.0·1.0 + 4.0·1.0 = 6.0   then 12.0·1.0 + 14.0·1.0");
        QCOMPARE(rig.group(0), (std::vector<Coordinate>{{0, 0, 0, 2}, {0, 0, 0, 4}, {0, 0, 2, 2}, {0, 0, 2, 4}}));
    }

    void aReductionFramesTheCellsThatFold() {
        StepsRig rig{"x = tensor([[3, 1, 4], [1, 5, 9], [2, 6, 5]])", "i = x.argmax(axis=1)", "c = x.cumsum(0)",
                     "s = x.sum(axis=0)"};
        rig.goTo("[1, 2]");
        QCOMPARE(rig.equation(), "s[2] = s[2] + x[1,2] = 4 + 9 = 13");
        QCOMPARE(rig.group(0), (std::vector<Coordinate>{{0, 2}, {1, 2}, {2, 2}}));
        QVERIFY(rig.sentence().startsWith("Cell 2 of the 3 that fold into s[2]."));
        rig.selection.choose(rig.sheet.line(3).id);
        rig.goTo("[2, 1]");
        QCOMPARE(rig.equation(), "c[2,1] = c[1,1] + x[2,1] = 6 + 6 = 12");
        rig.selection.choose(rig.sheet.line(2).id);
        rig.goTo("[0, 2]");
        QCOMPARE(rig.equation(), "i[0] = argmax(x[0,0], x[0,2]) = argmax(3, 4) = 2");
    }

    void allRunningResultsInSightArriveFromAJob() {
        StepsRig rig{"x = ones(2000, 300, dtype=int8)", "s = x.sum(axis=0)"};
        rig.goTo("[1500, 2]");
        waitForJobs();
        QVERIFY2(rig.equation().endsWith("= 1500 + 1 = 1501"), qPrintable(rig.equation()));
        QCOMPARE(rig.shown(1, {0}) + " " + rig.shown(1, {5}), "1501 1500");
    }

    void aLookupLeadsFromTheIndexToTheCell() {
        StepsRig rig{"x = arange(12).reshape(4, 3) * 10", "i = tensor([2, -1, 4])", "r = x[i]"};
        rig.goTo("4");
        QCOMPARE(rig.equation(), "r[1,1] = x[i[1],1] = x[3,1] = 100");
        QCOMPARE(rig.grids().arrows(), std::vector{rig.lineBetween(0, {1}, 1, {3, 1})});
        QCOMPARE(rig.group(1), (std::vector<Coordinate>{{3, 0}, {3, 1}, {3, 2}}));
        QCOMPARE(rig.storage().formula(), "address = 0 + 1·0 + 1·1 + 3·3 = 10");
        rig.press(Qt::Key_End);
        QCOMPARE(rig.position(), 6);
        QVERIFY2(rig.sentence().startsWith("Index 4 is outside axis 0"), qPrintable(rig.sentence()));
        QVERIFY(rig.grids().arrows().front().y2() > rig.grids().cellRect(1, {3, 0}).bottom());
        QCOMPARE(rig.shown(2, {1, 2}) + " " + rig.shown(2, {2, 0}), "110 _");
    }

    void aWriteThroughIndicesKeepsTheLaterValue() {
        StepsRig rig{"x = zeros(3, dtype=int64)", "i = tensor([2, 2])", "x[i] = tensor([7, 8])"};
        QCOMPARE(rig.shown(2, {2}), "7");
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.shown(2, {2}), "8");
        QCOMPARE(rig.grids().arrows(), std::vector{rig.lineBetween(0, {1}, 2, {2})});
    }

    void piecesAreCopiedOneAfterTheOther() {
        StepsRig rig{"a = tensor([[1], [2]])", "b = tensor([[3, 4], [5, 6]])", "r = concatenate([a, b], axis=1)"};
        rig.press(Qt::Key_B);
        QCOMPARE(rig.equation(), "r[0,1] = b[0,0] = 3");
        QCOMPARE(rig.grids().arrows(), std::vector{rig.lineBetween(1, {0, 0}, 2, {0, 1})});
        QCOMPARE(rig.storage().title(), "Storage of b · gather");
        QCOMPARE(rig.shown(2, {1, 0}) + " " + rig.shown(2, {1, 1}), "2 _");
        rig.click(rig.notes(), rig.notes().rowRect("[0:2, 0:1] ← a").center());
        QCOMPARE(rig.position(), 0);
    }

    void aSortSaysThatItHasNoSteps() {
        StepsRig rig{"i = argsort(tensor([3, 1, 2]))"};
        QVERIFY(static_cast<AbsencePage&>(*rig.view->figure()).text().startsWith("i has no steps"));
    }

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

STRIDESCOPE_SUITE(StepsViewTest);

}  // namespace stridescope

#include "steps_view_test.moc"
#include "widgets/common/theme.h"
