#include "widgets/layout/layout_view.h"

#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QSignalSpy>

#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/widgets/view_rig.h"
#include "widgets/layout/axis_chips.h"
#include "widgets/layout/cell_grids.h"
#include "widgets/layout/layout_fields.h"
#include "widgets/layout/shaded_storage.h"

namespace stridescope {
namespace {

constexpr const char* kCubeLine = "x = arange(24).reshape(2, 3, 4) * 10";

struct LayoutRig : testing::ViewRig<LayoutView> {
    using ViewRig::ViewRig;

    AxisChips& chips() const { return child<AxisChips>(); }
    CellGrids& grids() const { return static_cast<CellGrids&>(child<QWidget>("cellGrids")); }
    StorageStrip& strip() const { return static_cast<ShadedStorage&>(child<QWidget>("storage")).strip(); }
    QString verdict() const { return static_cast<SpanLine&>(child<QWidget>("verdict")).text(); }
    QString reason() const { return child<QLabel>("reason").text(); }
    QString broadcast() const { return child<QWidget>("broadcast").accessibleDescription(); }

    void drag(int from, const std::vector<int>& over) {
        QTest::mousePress(&chips(), Qt::LeftButton, {}, chips().chipRect(from).center());
        for (const int place : over) QTest::mouseMove(&chips(), chips().chipRect(place).center());
        QTest::mouseRelease(&chips(), Qt::LeftButton, {}, chips().chipRect(over.back()).center());
    }
    void enter(const QString& field, const QString& text) {
        child<IndexSpin>(field).setFocus();
        child<IndexSpin>(field).selectAll();
        type(text);
    }
};

}  // namespace

class LayoutViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void saysWhereTheLibrariesDiffer() {
        LayoutRig rig{"x = arange(6).reshape(2, 3)", "y = x.T + 1"};
        const Operation& operation = *rig.selection.operation();
        QVERIFY(!operation.differences.empty());
        QVERIFY(rig.notes().plainText().contains(QString::fromStdString(operation.differences.front())));
    }

    void namesTiedMembersThatNoLineLoads() {
        // moc cannot read raw strings with quotes in them, so the names are compared in single quotes.
        const auto textWith = [](int names) {
            // A list that holds one storage several times.
            const std::string pickle =
                "((U\7storagectorch\nByteStorage\nU\1kNK\2tQ" + std::string(names - 1, '2') + "l.";
            const testing::Folder folder;
            const auto path = folder.write("m.pt", testing::zipFile({{"m/data.pkl", pickle}, {"m/data/k", "ab"}}));
            const LayoutRig rig{"w = load('" + path.string() + "', '0')"};
            return QString(rig.verdict() + ". " + rig.reason()).replace('"', '\'');
        };
        QCOMPARE(textWith(1), "load: new · a storage of 2 B. It is built or loaded into a storage of its own.");
        QCOMPARE(textWith(2), "load: tied · a storage of 2 B. The file keeps '0' and '1' in this one storage.");
        QVERIFY(textWith(5).contains("keeps '0', '1', '2' and 2 more in"));
    }

    void noNumberOfAFieldIsClipped() {
        LayoutRig rig{"x = arange(2**40).reshape(*[2] * 40)"};
        LayoutFields fields;
        fields.display(*rig.selection.tensor());
        fields.resize(fields.minimumSizeHint());
        fields.show();
        QCOMPARE_LT(fields.width(), 760);
        QCOMPARE(fields.findChild<IndexSpin*>("stride0")->value(), Index{1} << 39);
        for (const QLineEdit* field : fields.findChildren<QLineEdit*>())
            QCOMPARE_LE(field->fontMetrics().horizontalAdvance(field->text()) + 4, field->width());
    }

    void anInnerResultOfAFunctionIsNotEdited() {
        LayoutRig rig{"x = ones(2, 3)", "y = softmax(x, 1)"};
        rig.selection.choose(rig.sheet.last().id, 0);
        rig.drag(0, {1});
        QCOMPARE(rig.sheet.worksheet().lines.size(), 2U);
        QCOMPARE(rig.lineText(2), "y = softmax(x, 1)");
    }

    void aProductThatDoesNotFitIsNoBroadcast() {
        LayoutRig rig{"c = ones(2, 3) @ ones(4, 5)"};
        QCOMPARE(rig.reason(), QString::fromStdString(rig.sheet.last().failure->message));
    }

    void aGridThatDoesNotFitScrolls() {
        LayoutRig rig{"x = zeros(3, 40, 100)"};
        CellGrids& grids = rig.grids();
        const auto scroll = [&](const QPoint& notches) {
            QWheelEvent event(grids.rect().center(), {}, {}, notches * -120, {}, {}, Qt::NoScrollPhase, false);
            QApplication::sendEvent(&grids, &event);
        };
        QVERIFY(!grids.cellRect({0, 0, 0}).isEmpty());
        scroll({0, 1});
        QVERIFY(grids.cellRect({0, 0, 0}).isEmpty());
        rig.press(Qt::Key_Comma);
        QVERIFY(!grids.cellRect({0, 0, 0}).isEmpty());

        scroll({99, 99});
        const QRect last = grids.cellRect({2, 39, 99});
        rig.click(grids, last.center());
        QCOMPARE(rig.selection.picked()->addressIn(rig.sheet.tensor("x")), 11999);
        QCOMPARE(grids.cellRect({2, 39, 99}), last);

        const QPoint onBar(last.right() + 5, last.center().y());
        QTest::mousePress(&grids, Qt::LeftButton, {}, onBar);
        QTest::mouseMove(&grids, {onBar.x(), 0});
        QTest::mouseRelease(&grids, Qt::LeftButton, {}, {onBar.x(), 0});
        QVERIFY(!grids.cellRect({0, 0, 99}).isEmpty());
        rig.selection.pick(CellRef::at(rig.sheet.tensor("x"), {1, 20, 50}));
        QVERIFY(!grids.cellRect({1, 20, 50}).isEmpty());
    }

    void aDragWritesOnePermutation() {
        LayoutRig rig{kCubeLine};
        rig.drag(2, {1, 0});
        QCOMPARE(rig.lineText(2), "v = x.permute(2, 0, 1)");
        QCOMPARE(rig.verdict(), "permute: view · 0 B moved");
        const QSignalSpy rewrites(rig.view, &View::rewriteRequested);
        rig.drag(0, {1, 2});
        QCOMPARE(rig.lineText(2), "v = x.permute(0, 1, 2)");
        QCOMPARE(rig.sheet.worksheet().lines.size(), 2U);
        QCOMPARE(rewrites.size(), 2);
        QCOMPARE(rewrites[0][2], rewrites[1][2]);
    }

    void cellsMoveWhileTheStorageKeepsStill() {
        LayoutRig rig{"x = arange(6).reshape(2, 3)", "y = x.T  # transposed"};
        const QRect before = rig.grids().cellRect({2, 0});
        const QRectF stored = rig.strip().cellRect(2);
        rig.press(Qt::Key_Right);
        rig.press(Qt::Key_Left, Qt::ShiftModifier);
        QCOMPARE(rig.lineText(2), "y = x.permute(0, 1)  # transposed");
        QVERIFY(rig.grids().isAnimating());
        QVERIFY((rig.grids().cellRect({0, 2}).center() - before.center()).manhattanLength() < before.height());
        QTRY_VERIFY(!rig.grids().isAnimating());
        QVERIFY(!rig.grids().cellRect({0, 2}).contains(before.center()));
        QCOMPARE(rig.strip().cellRect(2), stored);
    }

    void namesFollowTheirAxesIntoLaterLines() {
        LayoutRig rig{kCubeLine, "y = x.T"};
        rig.selection.choose(rig.sheet.line(1).id);
        QTest::mouseDClick(&rig.chips(), Qt::LeftButton, {}, rig.chips().chipRect(0).center());
        rig.type("C");
        rig.press(Qt::Key_Right);
        rig.press(Qt::Key_Return);
        rig.type("H");
        QCOMPARE(rig.lineText(2), "x = x.name_axes(\"C\", \"H\", None)");
        QCOMPARE(rig.sheet.tensor("y").axes[2].name, "C");
        rig.press(Qt::Key_N);
        QTest::keyClicks(rig.window.focusWidget(), "no");
        rig.press(Qt::Key_Escape);
        QCOMPARE(rig.sheet.tensor("y").axes[1].name, "H");
    }

    void aGestureOnTheChipsLeavesNothingOfAnotherLine() {
        LayoutRig rig{kCubeLine, "y = ones(7, 5)"};
        QTest::mousePress(&rig.chips(), Qt::LeftButton, {}, rig.chips().chipRect(0).center());
        rig.selection.choose(rig.sheet.line(1).id);
        QTest::mouseRelease(&rig.chips(), Qt::LeftButton, {}, rig.chips().chipRect(0).center());
        QVERIFY(rig.chips().accessibleDescription().contains("extent 2, stride 12"));

        rig.press(Qt::Key_N);
        QTest::keyClicks(rig.window.focusWidget(), "depth");
        rig.selection.choose(rig.sheet.line(2).id);
        QVERIFY(!rig.chips().findChild<QLineEdit*>()->isVisible());
        QCOMPARE(rig.sheet.worksheet().lines.size(), 2U);
    }

    void spinningWritesAndRewritesAsStrided() {
        LayoutRig rig{"x = arange(12).reshape(3, 4)"};
        rig.child<IndexSpin>("stride0").setFocus();
        rig.press(Qt::Key_Up);
        QCOMPARE(rig.lineText(2), "v = x.as_strided((3, 4), (5, 1), 0)");
        QVERIFY(rig.notes().plainText().contains("It overruns its storage of 12 cells, first at (2, 2), address 12."));
        rig.clickButton("−");
        QCOMPARE(testing::cellsText(rig.sheet.tensor("v")), "0 5 10");
        rig.enter("offset", "11");
        rig.enter("stride0", "-1");
        QCOMPARE(rig.lineText(2), "v = x.as_strided((3,), (-1,), 11)");
        QVERIFY(rig.notes().plainText().contains("Axis 0 is flipped"));

        auto& menu = rig.child<QMenu>();
        menu.popup({});
        menu.setActiveAction(menu.actions()[4]);
        QTest::keyClick(&menu, Qt::Key_Return);
        QCOMPARE(rig.lineText(2), "v = x.as_strided((10, 3), (1, 1), 0)");
        QVERIFY(rig.notes().plainText().contains("30 cells share 12 addresses"));
    }

    void anImpossibleValueIsExplainedAndChangesNothing() {
        LayoutRig rig{kCubeLine};
        const QRect before = rig.grids().cellRect({1, 2, 3});
        const QLabel& refusal = rig.child<QLabel>("refusal");
        for (const auto& [field, text, reason] : {std::tuple{"extent1", "-2", "negative"},
                                                  {"stride0", "two", "whole number"},
                                                  {"offset", "999999999999999999", "2^58"}}) {
            rig.enter(field, text);
            QVERIFY2(refusal.isVisible() && refusal.text().contains(reason), qPrintable(refusal.text()));
            QVERIFY(refusal.text().contains(rig.child<IndexSpin>(field).accessibleName()));
            QCOMPARE(rig.sheet.worksheet().lines.size(), 1U);
            QVERIFY(rig.grids().isVisible() && rig.grids().cellRect({1, 2, 3}).intersects(before));
        }
        rig.enter("offset", "1");
        QVERIFY(!refusal.isVisible());
        QCOMPARE(rig.lineText(2), "v = x.as_strided((2, 3, 4), (12, 4, 1), 1)");
    }

    void saysViewOrCopyAndWhy() {
        LayoutRig rig{kCubeLine, "y = x.permute(2, 0, 1)", "f = y.view(24)", "c = y.reshape(24)"};
        QCOMPARE(rig.verdict(), "reshape: copy · 192 B moved");
        QVERIFY(rig.reason().contains("Axes 0 and 1 cannot merge"));
        QVERIFY(rig.notes().plainText().contains("✗ 0 and 1: 1 ≠ 2 × 12\n✓ 1 and 2: 12 = 3 × 4"));
        rig.selection.choose(rig.sheet.line(3).id);
        QCOMPARE(rig.verdict(), "view: failed · nothing moved");
        rig.click(rig.grids(), rig.grids().cellRect({1, 1, 2}).center());
        QCOMPARE(rig.selection.picked(), CellRef::atAddress(rig.sheet.tensor("x"), 21));
    }

    void broadcastsInStages() {
        LayoutRig rig{"a = arange(4).reshape(4, 1)", "z = a + arange(3)"};
        rig.clickButton("1  Align");
        QCOMPARE(rig.broadcast(), "4,1\n,3\n?,?");
        rig.press(Qt::Key_2);
        QCOMPARE(rig.broadcast(), "4,1\n1,3\n?,?");
        rig.press(Qt::Key_3);
        QCOMPARE(rig.broadcast(), "4,3\n4,3\n4,3");
        rig.press(Qt::Key_4);
        QVERIFY(rig.reason().endsWith("a shows 12 cells from 4; arange(3) shows 12 cells from 3."));
        rig.clickButton("Cells");
        QVERIFY(rig.chips().isVisible());
    }

    void aMismatchMarksItsAxis() {
        LayoutRig rig{kCubeLine, "x[0] = zeros(2, 1)", "z = x + zeros(5, 1)"};
        QVERIFY(rig.broadcast().endsWith("2,✗,4\nmismatch on axis 1"));
        QVERIFY(rig.reason().startsWith("Axis 1 does not match: zeros(5, 1) has 5 against 3."));
        rig.selection.choose(rig.sheet.line(2).id);
        QVERIFY(rig.broadcast().endsWith("3,4\nmismatch on axis 0"));
    }

    void editsTheRightTensorOfAnyLine_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("operation");
        QTest::addColumn<QString>("written");
        QTest::newRow("bare") << "x + 1" << 0 << "v = (x + 1).permute(1, 0, 2)";
        QTest::newRow("bracketed") << "y = (x + 1).T" << 1 << "y = (x + 1).permute(1, 2, 0)";
        QTest::newRow("inner") << "y = 2 * np.transpose(x) - 1" << 0 << "y = 2 * x.permute(1, 2, 0) - 1";
        QTest::newRow("rebound") << "x = x[:1].sum()" << 0 << "v = x[:1].permute(1, 0, 2)";
        QTest::newRow("write") << "x[0] = 1" << 1 << "v = x.permute(1, 0, 2)";
        QTest::newRow("banded") << "b = bands(x, depth=1)" << 0 << "v = b.permute(1, 0, 2)";
        QTest::newRow("unpacked") << "a, b = x.chunk(2)" << 0 << "v = a.permute(1, 0, 2)";
    }

    void editsTheRightTensorOfAnyLine() {
        QFETCH(QString, line);
        QFETCH(int, operation);
        QFETCH(QString, written);
        LayoutRig rig{kCubeLine, line.toStdString()};
        rig.selection.choose(rig.sheet.last().id, operation);
        rig.press(Qt::Key_Right, Qt::ShiftModifier);
        QCOMPARE(QString::fromStdString(rig.selection.line()->text), written);
        QVERIFY(!rig.selection.line()->failure);
    }

    void drawsTensorsOfEverySize() {
        LayoutRig rig{"tensor(3)", "zeros(2, 0) + ones(1)", "arange(10**12).reshape(1000, -1).T",
                      "zeros(2, 2, 2, 2, 2, 2, 2, 2, 2, 2).T.clone()"};
        for (const LineResultPtr& line : rig.sheet.evaluation().lines()) {
            rig.selection.choose(line->id);
            rig.window.repaint();
            const Tensor& tensor = *line->operations.back().result;
            QCOMPARE(rig.grids().cellRect(Coordinate(tensor.rank())).isEmpty(), tensor.count() == 0);
        }
    }
};

STRIDESCOPE_SUITE(LayoutViewTest);

}  // namespace stridescope

#include "layout_view_test.moc"
