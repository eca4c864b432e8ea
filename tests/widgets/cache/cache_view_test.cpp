#include "widgets/cache/cache_view.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/widgets/view_rig.h"
#include "widgets/cache/cache_strips.h"
#include "widgets/cache/set_grid.h"
#include "widgets/common/plot.h"

using namespace stridescope;
using namespace stridescope::testing;

class CacheViewTest : public QObject {
    Q_OBJECT

    struct Rig : ViewRig<CacheView> {
        /// By default the columns of 6 × 4 int64, each row of which is one line of the toy cache.
        Rig(std::initializer_list<std::string> lines = {"x = arange(24).reshape(6, 4) * 10", "t = x.T"})
            : ViewRig(lines) {
            settle();
        }

        void settle() const { QVERIFY(waitForJobs()); }
        void key(Qt::Key which) {
            press(which);
            settle();
        }
        void enter(const QString& name, const QString& text) {
            child<QLineEdit>(name).setFocus();
            press(Qt::Key_A, Qt::ControlModifier);
            type(text);
            view->setFocus();
            settle();
        }
        QString label(const QString& name) const { return child<QLabel>(name).text(); }
        QString sentence() const { return child<QWidget>("sentence").accessibleDescription(); }
        MissChart& chart() const { return child<MissChart>(); }
        const MissCurve& curve(int position) const { return chart().curves().at(position); }
        HitMaps& maps() const { return static_cast<HitMaps&>(child<QWidget>("hitMaps")); }
        CacheStrips& strips() const { return static_cast<CacheStrips&>(child<QWidget>("strips")); }
        /// The colour of a cell, beside its sign.
        QColor colourAt(int tensor, const Coordinate& cell) const {
            const QRect square = *maps().cellRect(tensor, cell);
            return maps().grab().toImage().pixelColor(square.left() + square.width() / 5, square.center().y());
        }
    };

private Q_SLOTS:
    void theTensorsShowTheirHitsAndMisses() {
        Rig rig{"x = arange(64).reshape(8, 8)", "top = x[:3]"};
        rig.selection.setStep(9);
        rig.settle();
        const QColor missed = rig.colourAt(0, {0, 4});
        const QColor hit = rig.colourAt(0, {0, 2});
        const QColor untouched = rig.colourAt(0, {2, 6});
        QVERIFY(missed.lightness() + 40 < hit.lightness() && hit.lightness() + 15 < untouched.lightness());
        QCOMPARE(rig.colourAt(0, {0, 0}), missed);
        QCOMPARE(rig.colourAt(0, {0, 7}), hit);
        QCOMPARE(rig.colourAt(0, {1, 3}), untouched);
        rig.click(rig.maps(), rig.maps().cellRect(0, {2, 5})->center());
        QCOMPARE(rig.selection.picked()->addressIn(rig.sheet.tensor("x")), 21);
    }

    void theInspectorHasTheStridesAndTheKindsOfMisses() {
        Rig rig{"a = ones(32, 32)", "b = ones(32, 32)", "c = a @ b"};
        QVERIFY2(rig.sentence().startsWith("The inner loop over axis 2 moves b by 128 bytes"),
                 qPrintable(rig.sentence()));
        const QString notes = rig.notes().plainText().simplified();
        QVERIFY2(notes.contains("a b c axis 0 128 0 128 axis 1 0 4 4 axis 2 4 128 0"), qPrintable(notes));
        QVERIFY2(notes.contains("all 1,216 32,768 128"), qPrintable(notes));
    }

    void everyShapeFitsWholeAndEverySquareIsFoundAgain() {
        const QSize room(200, 150);
        for (const Shape& shape : std::vector<Shape>{{},
                                                     {5},
                                                     {1000},
                                                     {1'000'000'000'000},
                                                     {8, 8},
                                                     {1'000'000, 1'000'000},
                                                     {100'000, 3},
                                                     {7, 4, 5},
                                                     {2, 3, 2, 4, 5},
                                                     Shape(40, 2)}) {
            Shape block(shape.size(), 1);
            while (countOf(blockCounts(block, shape)) > CellTallies::kMaxSquares) coarsen(block, shape);
            const SquareGrid grid(shape, block, room, 40);
            QVERIFY(QRect({}, room).contains(grid.area()) && grid.side() >= 2);
            for (Index square = 0; square < grid.count(); square += 7) {
                QCOMPARE(grid.squareAt(grid.rectOf(square).center()), square);
                QCOMPARE(grid.squareOf(grid.firstCellOf(square)), square);
            }
        }
        const SquareGrid matrix({512, 512}, {1, 1}, room, 40);
        QCOMPARE(matrix.area().width(), matrix.area().height());
    }

    void aPinnedCurveOutlivesItsLine() {
        Rig rig;
        rig.clickButton("Pin this curve");
        QCOMPARE(rig.chart().curves().size(), 1U);
        Q_EMIT rig.view->rewriteRequested(rig.sheet.last().id, "t = x[:]");
        rig.settle();
        QCOMPARE(rig.curve(0).misses(), 6);
        QCOMPARE(rig.curve(1).label, "t = x.T");
        QCOMPARE(rig.curve(1).misses(), 24);
        rig.enter("cacheSize", "1 KiB");
        QCOMPARE(rig.curve(1).label, "t = x.T in 128,32,2");
        rig.click(rig.chart(), rig.chart().labelRect(1).topRight() + QPoint(-5, 5));
        QCOMPARE(rig.chart().curves().size(), 1U);
    }

    // The misses are those of a list for each set, in Python.
    void allOrdersStandSideBySide() {
        Rig rig{"a = ones(32, 32)", "b = ones(32, 32)", "c = zeros(32, 32)",
                "for i in range(32):\n for j in range(32):\n  for k in range(32):\n   c[i, j] += a[i, k] * b[k, j]"};
        QVERIFY(rig.sentence().startsWith("The inner loop k moves b by 128 bytes"));
        QVERIFY(rig.notes().plainText().simplified().contains("a b c i 128 0 128 j 0 4 4 k 4 128 0"));
        rig.clickButton("Try all orders");
        rig.settle();
        QCOMPARE(rig.chart().curves().size(), 6U);
        for (const auto& [position, label, misses] :
             {std::tuple(0, "i j k", 34'112), {1, "i k j", 4'352}, {3, "j k i", 66'560}}) {
            QCOMPARE(rig.curve(position).label, label);
            QCOMPARE(rig.curve(position).misses(), misses);
            QVERIFY(rig.curve(position).time.endsWith('s'));
        }
        rig.click(rig.chart(), rig.chart().labelRect(1).center());
        rig.settle();
        QVERIFY(rig.lineText(4).startsWith("for i in range(32):\n for k in"));
        QCOMPARE(rig.curve(0).label, "i k j");
        QCOMPARE(rig.chart().curves().size(), 6U);

        rig.key(Qt::Key_Z);
        QCOMPARE(rig.curve(4).label, "tile 16");
        rig.enter("cacheWays", "2");
        QCOMPARE(rig.chart().curves().size(), 1U);
    }

    void aSweepLoadsFilesFromTheWorksheetsFolder() {
        const testing::Folder folder;
        folder.write("a.npy", testing::npyFile("<f4", "(2, 2)", std::string(16, '\0')));
        Rig rig{"t = zeros(2, 2)"};
        rig.sheet.worksheet().folder = folder.path();
        Q_EMIT rig.view->lineRequested("for i in range(2):\n for j in range(2):\n  t[i, j] = load('a.npy')[j, i]");
        rig.settle();
        rig.key(Qt::Key_O);
        QCOMPARE(rig.chart().curves().size(), 2U);
    }

    void aSweepSaysWhatItLeavesOutAndCanBeStopped() {
        Rig rig{"t = zeros(9)", "for i in range(5):\n for j in range(5):\n  t[i + j] = i"};
        rig.key(Qt::Key_O);
        QCOMPARE(rig.chart().curves().size(), 1U);
        QVERIFY2(rig.notes().plainText().contains("Left out: j i."), qPrintable(rig.notes().plainText()));
        rig.key(Qt::Key_Z);
        QVERIFY(rig.notes().plainText().contains("No tile size suits"));
        for (QAction* action : rig.view->actions()) {
            if (action->text() == "Try all orders" || action->text() == "Stop") action->trigger();
        }
        rig.settle();
        QVERIFY(rig.notes().plainText().contains("Stopped after 0 of 2."));
    }

    void equalLinesAreEquallyWide() {
        Rig rig{"x = rand(2, 3, 2, 4, 5)", "y = rand(4, 5)", "z = x + y"};
        rig.key(Qt::Key_2);
        for (const int strip : {1, 2})
            QCOMPARE(rig.strips().cellRect(strip, strip == 1 ? 1024 : 1152)->width(),
                     rig.strips().cellRect(0, 0)->width());
    }

    void theOtherViewsCountLinesOfTheSameSize() {
        Rig rig;
        QCOMPARE(rig.selection.cacheLineBytes(), 32);
        rig.enter("cacheLine", "16");
        QCOMPARE(rig.selection.cacheLineBytes(), 16);
        rig.view->restoreState({});
        QCOMPARE(rig.selection.cacheLineBytes(), 32);
    }

    void aProductReadsEachCellOnceAsRun() {
        Rig rig{"a = ones(8, 8)", "b = ones(8, 8)", "c = a @ b"};
        rig.clickButton("Memory");
        QCOMPARE(rig.sentence(),
                 "Reading line 0 of a misses. Reading line 0 of b misses. Writing line 0 of c misses and evicts line 0 "
                 "of a.");
        rig.key(Qt::Key_E);
        rig.key(Qt::Key_End);
        QVERIFY2(rig.notes().plainText().contains("192 accesses"), qPrintable(rig.notes().plainText()));
        QVERIFY(rig.notes().plainText().contains("packs its rows and columns once"));
    }

    void theCursorFeedsTheCache() {
        Rig rig;
        rig.key(Qt::Key_2);
        QCOMPARE(rig.sentence(), "Reading line 0 of t misses.");
        for (int steps = 0; steps < 4; ++steps) rig.key(Qt::Key_Right);
        QCOMPARE(rig.selection.step(), 4);
        QCOMPARE(rig.sentence(), "Reading line 4 of t misses and evicts line 0 of t.");
        QVERIFY(rig.notes().plainText().contains("5 misses (100%)\n1 eviction"));
        QCOMPARE(rig.curve(0).missesText(), "24");

        rig.selection.choose(rig.sheet.line(1).id, 1);
        rig.settle();
        rig.key(Qt::Key_Right);
        QVERIFY(rig.sentence().endsWith("hits."));
        rig.key(Qt::Key_M);
        QCOMPARE(rig.selection.step(), 4);
    }

    void stripsAndSetsShareTheSelection() {
        Rig rig;
        rig.key(Qt::Key_Right);
        const Tensor x = rig.sheet.tensor("x");
        auto& strips = rig.strips();
        auto& sets = static_cast<SetGrid&>(rig.child<QWidget>("sets"));
        rig.key(Qt::Key_2);
        rig.hover(strips, strips.cellRect(0, 9 * 8)->center().toPoint());
        QCOMPARE(rig.selection.hovered()->addressIn(x), 9);
        rig.key(Qt::Key_3);
        QVERIFY(!sets.wayRect(9 * 8));
        rig.click(sets, sets.wayRect(5 * 8)->topLeft().toPoint() + QPoint(3, 3));
        QCOMPARE(rig.selection.picked()->addressIn(x), 4);
        rig.click(sets, sets.placeOf(6 * 8)->center().toPoint());
        QCOMPARE(rig.selection.picked()->addressIn(x), 6);
    }

    void aSmallStorageIsShownWholeAndALongOneByFullPages() {
        Rig rig{"x = arange(64).reshape(8, 8)", "t = x.T"};
        rig.key(Qt::Key_2);
        rig.key(Qt::Key_End);
        const auto& strips = rig.strips();
        for (int cell = 0; cell < 64; ++cell)
            QVERIFY(QRectF(strips.rect()).contains(strips.cellRect(0, cell * 8).value_or(QRectF())));
        QCOMPARE(strips.cellRect(0, 7 * 8)->top(), strips.cellRect(0, 0)->top());
        QCOMPARE(strips.cellRect(0, 8 * 8)->left(), strips.cellRect(0, 0)->left());

        Q_EMIT rig.view->lineRequested("long = arange(1001)");
        rig.settle();
        rig.key(Qt::Key_End);
        QVERIFY(strips.cellRect(0, 1000 * 8) && strips.cellRect(0, 960 * 8) && !strips.cellRect(0, 0));
    }

    void theWaysOfASmallCacheStayLowInATallWindow() {
        Rig rig;
        rig.key(Qt::Key_3);
        rig.window.resize(1600, 1000);
        const auto& sets = static_cast<SetGrid&>(rig.child<QWidget>("sets"));
        QTRY_VERIFY(sets.width() > 1200);
        QVERIFY(sets.wayRect(0)->height() <= 100);
    }

    void anImpossibleGeometryLeavesThePicture() {
        Rig rig;
        for (const auto& [field, text, reason] :
             {std::tuple("cacheSize", "100", "whole number of sets"), std::tuple("cacheLine", "24", "power of two"),
              std::tuple("cacheWays", "many", "not a whole number")}) {
            rig.enter(field, text);
            QVERIFY(rig.label("cacheProblem").contains(reason));
            QVERIFY(rig.notes().plainText().contains("128 B: 2 sets × 2 ways × 32 B"));
        }
        rig.enter("cacheWays", "2");
        rig.enter("cacheLine", "32");
        rig.enter("cacheSize", "1 KiB");
        QVERIFY(!rig.child<QLabel>("cacheProblem").isVisible());
        QCOMPARE(rig.curve(0).missesText(), "6");

        Rig other;
        other.view->restoreState(rig.view->state());
        other.settle();
        QCOMPARE(other.curve(0).missesText(), "6");
    }

    void aPresetSetsAllThreeFields() {
        Rig rig;
        QTest::keyClick(&rig.child<QComboBox>("cachePreset"), Qt::Key_Down);
        rig.settle();
        QCOMPARE(rig.child<QLineEdit>("cacheWays").text(), "1");
        QVERIFY(rig.notes().plainText().contains("4 sets × 1 way"));
    }

    void bothOrdersAreSimulatedAndTimed() {
        Rig rig{"x = zeros(1040, 272)", "c = x.T.contiguous()"};
        QCOMPARE(rig.curve(0).missesText(), "300,560");
        QVERIFY(rig.curve(0).time.endsWith('s') && rig.curve(1).time.endsWith('s'));
        QVERIFY(rig.curve(1).misses() < 150'000);

        rig.clickButton("As run");
        QCOMPARE(rig.selection.order(), WalkOrder::AsRun);
        rig.key(Qt::Key_End);
        QVERIFY(rig.notes().plainText().contains("✕ " + rig.curve(1).missesText()));
        rig.clickButton("As written");
        rig.click(rig.chart(), rig.chart().axisRect()->center());
        QVERIFY(std::abs(rig.selection.step() - 1040 * 272 / 2) < 1040 * 272 / 10);
    }

    void anEndlessWalkCanBeStoppedAndStillStepped() {
        ViewRig<CacheView> rig{"r = zeros(1000).expand(10**9, 1000)"};
        rig.press(Qt::Key_S);
        rig.press(Qt::Key_End);
        QVERIFY(waitForJobs());
        QVERIFY(rig.notes().plainText().contains("Since step 999,999,"));
    }

    void aViewOffersTheCopyThatHasARunOrder() {
        Rig rig;
        rig.clickButton("Copy it");
        rig.settle();
        QCOMPARE(rig.lineText(3), "copied = clone(t)");
        QVERIFY(rig.curve(0).misses() != rig.curve(1).misses());
    }

    void aLabelStaysAsItWasTyped() {
        Rig rig{"x = arange(24)", "z = (x%2).T + x"};
        QVERIFY(rig.notes().plainText().contains("(x%2).T 0·8 = byte 0"));
    }

    void anEmptyTensorSaysSo() {
        Rig rig{"zeros(0, 3) + 1"};
        QVERIFY(!rig.maps().isVisible());
        rig.key(Qt::Key_M);
        QCOMPARE(rig.selection.step(), 0);
    }
};

STRIDESCOPE_SUITE(CacheViewTest);
#include "cache_view_test.moc"
