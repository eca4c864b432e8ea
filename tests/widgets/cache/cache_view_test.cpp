#include "widgets/cache/cache_view.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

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
    };

private Q_SLOTS:
    void aProductReadsEachCellOnceAsRun() {
        Rig rig{"a = ones(8, 8)", "b = ones(8, 8)", "c = a @ b"};
        QCOMPARE(rig.label("sentence"),
                 "Reading line 0 of a misses. Reading line 0 of b misses. Writing line 0 of c misses and evicts line 0 "
                 "of a.");
        rig.key(Qt::Key_E);
        rig.key(Qt::Key_End);
        QVERIFY2(rig.notes().plainText().contains("192 accesses"), qPrintable(rig.notes().plainText()));
        QVERIFY(rig.notes().plainText().contains("packs its rows and columns once"));
    }

    void theCursorFeedsTheCache() {
        Rig rig;
        QCOMPARE(rig.label("sentence"), "Reading line 0 of t misses.");
        for (int steps = 0; steps < 4; ++steps) rig.key(Qt::Key_Right);
        QCOMPARE(rig.selection.step(), 4);
        QCOMPARE(rig.label("sentence"), "Reading line 4 of t misses and evicts line 0 of t.");
        QVERIFY(rig.notes().plainText().contains("5 misses (100%)\n1 eviction"));
        QCOMPARE(rig.label("writtenMisses"), "24 misses · 100%");

        rig.selection.choose(rig.sheet.line(1).id, 1);
        rig.settle();
        rig.key(Qt::Key_Right);
        QVERIFY(rig.label("sentence").endsWith("hits."));
        rig.key(Qt::Key_M);
        QCOMPARE(rig.selection.step(), 4);
    }

    void stripsAndSetsShareTheSelection() {
        Rig rig;
        rig.key(Qt::Key_Right);
        const Tensor x = rig.sheet.tensor("x");
        auto& strips = static_cast<CacheStrips&>(rig.child<QWidget>("strips"));
        auto& sets = static_cast<SetGrid&>(rig.child<QWidget>("sets"));
        rig.hover(strips, strips.cellRect(0, 9 * 8)->center().toPoint());
        QCOMPARE(rig.selection.hovered()->addressIn(x), 9);
        QVERIFY(!sets.wayRect(9 * 8));
        rig.click(sets, sets.wayRect(5 * 8)->topLeft().toPoint() + QPoint(3, 3));
        QCOMPARE(rig.selection.picked()->addressIn(x), 4);
        rig.click(sets, sets.placeOf(6 * 8)->center().toPoint());
        QCOMPARE(rig.selection.picked()->addressIn(x), 6);
    }

    void aSmallStorageIsShownWholeAndALongOneByFullPages() {
        Rig rig{"x = arange(64).reshape(8, 8)", "t = x.T"};
        rig.key(Qt::Key_End);
        const auto& strips = static_cast<CacheStrips&>(rig.child<QWidget>("strips"));
        for (int cell = 0; cell < 64; ++cell)
            QVERIFY(QRectF(strips.rect()).contains(strips.cellRect(0, cell * 8).value_or(QRectF())));
        QVERIFY(strips.cellRect(0, 63 * 8)->top() > strips.cellRect(0, 0)->bottom());

        Q_EMIT rig.view->lineRequested("long = arange(1001)");
        rig.settle();
        rig.key(Qt::Key_End);
        QVERIFY(strips.cellRect(0, 1000 * 8) && strips.cellRect(0, 960 * 8) && !strips.cellRect(0, 0));
    }

    void theWaysOfASmallCacheStayLowInATallWindow() {
        Rig rig;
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
        QCOMPARE(rig.label("writtenMisses"), "6 misses · 25%");

        Rig other;
        other.view->restoreState(rig.view->state());
        other.settle();
        QCOMPARE(other.label("writtenMisses"), "6 misses · 25%");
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
        QCOMPARE(rig.label("writtenMisses"), "300,560 misses · 53.1%");
        QVERIFY(rig.label("writtenTime").endsWith("measured") && rig.label("runTime").endsWith("measured"));
        const auto& plot = rig.child<QCustomPlot>("missPlot");
        QVERIFY(plot.graph(1)->data()->constEnd()[-1].value < 150'000);

        rig.clickButton("As run");
        QCOMPARE(rig.selection.order(), WalkOrder::AsRun);
        rig.key(Qt::Key_End);
        const QString misses = rig.label("runMisses").section(" ·", 0, 0);
        QVERIFY(rig.notes().plainText().contains("✕ " + misses));
        rig.clickButton("As written");
        rig.click(rig.child<QCustomPlot>("missPlot"), plot.axisRect()->center());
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
        QVERIFY(rig.label("runMisses") != rig.label("writtenMisses"));
    }

    void aLabelStaysAsItWasTyped() {
        Rig rig{"x = arange(24)", "z = (x%2).T + x"};
        QVERIFY(rig.notes().plainText().contains("(x%2).T 0·8 = byte 0"));
    }

    void anEmptyTensorSaysSo() {
        Rig rig{"zeros(0, 3) + 1"};
        QVERIFY(!rig.child<QWidget>("sets").isVisible());
        rig.key(Qt::Key_M);
        QCOMPARE(rig.selection.step(), 0);
    }
};

STRIDESCOPE_SUITE(CacheViewTest);
#include "cache_view_test.moc"
