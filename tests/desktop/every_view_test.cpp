#include <QAbstractButton>
#include <QAccessible>
#include <QScrollArea>
#include <QScrollBar>

#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/layout/cell_grids.h"

namespace stridescope::testing {

/// What must hold in all the tabs alike.
class EveryViewTest : public QObject {
    Q_OBJECT

    static inline const QStringList kTensorViews{"values", "layout", "steps", "bands", "cache"};

private Q_SLOTS:
    void aCellHoveredInOneTensorLightsUpInAllThatShareItsStorage() {
        WindowDriver driver({"x = arange(0, 240, 10).reshape(2, 3, 4)", "y = x.permute(2, 0, 1)"});
        driver.clickLine(2);
        const CellRef cell = CellRef::at(*driver.selection().evaluation()->lines().front()->tensor(), {0, 1, 2});
        for (const char* key : {"values", "layout", "steps", "cache"}) {
            driver.clickTab(key);
            driver.selection().hover(std::nullopt);
            for (const QWidget* part : driver.tabs().findChildren<QWidget*>()) {
                if (const auto* grids = dynamic_cast<const CellGrids*>(part)) QTRY_VERIFY(!grids->isAnimating());
            }
            QVERIFY(settle(*driver.tabs().current()));
            const QImage before = driver.tabs().current()->grab().toImage();
            QVERIFY2(driver.tabs().current()->grab().toImage() == before, key);
            driver.selection().hover(cell);
            QVERIFY2(driver.tabs().current()->grab().toImage() != before, key);
        }
    }

    void eachKindOfLineFitsTheSmallestWindow() {
        WindowDriver driver({"x = arange(0, 240, 10).reshape(2, 3, 4)", "y = x.T + 1", "tensor(7)", "zeros(0, 3)",
                             "ones((2,) * 8).T.clone()", "r = select(x > 50, bands(x, depth=1), x)", "x[0] = 5",
                             "x.sum()", "as_strided(x, (5, 9), (7, 1)) * 2", "arange(10**6).expand(10**6, 10**6) + 1",
                             "x + zeros(5)", "x.shape", "zeros(2, dtype=complex64)", "# a comment"},
                            {1280, 720});
        for (const QString& key : kTensorViews) {
            driver.clickTab(key);
            for (const LineResultPtr& line : std::vector(driver.selection().evaluation()->lines())) {
                driver.selection().choose(line->id);
                driver.selection().setStep(kLargestIndex);
                driver.settle();
                const QString where = key + ": " + QString::fromStdString(line->text);
                QVERIFY2(driver.window().grab().size() == QSize(1280, 720), qPrintable(where));
                const auto* area = qobject_cast<QScrollArea*>(driver.tabs().current()->parentWidget()->parentWidget());
                QVERIFY2(!area->horizontalScrollBar()->isVisible() && !area->verticalScrollBar()->isVisible(),
                         qPrintable(where));
            }
        }
    }

    void aTabReachedByItsKeyTakesTheKeysItself() {
        WindowDriver driver({"x = arange(24).reshape(2, 3, 4)", "r = bands(x, depth=1) + x"});
        for (const char* keys : {"Ctrl+2", "Ctrl+4", "Ctrl+5"}) {
            driver.clickTab("steps");
            driver.press("G");
            driver.press(keys);
            QVERIFY2(!driver.window().focusWidget()->testAttribute(Qt::WA_InputMethodEnabled), keys);
        }
        driver.press("Right");
        QCOMPARE(driver.selection().step(), 1);
    }

    void whateverTakesTheFocusHasAnAccessibleName() {
        WindowDriver driver({"x = arange(24).reshape(2, 3, 4)", "r = bands(x, depth=1) + x"});
        QStringList nameless;
        for (const QString& key : kTensorViews + QStringList{"compare"}) {
            driver.clickTab(key);
            for (QWidget* widget : driver.window().findChildren<QWidget*>()) {
                if (!widget->isVisible() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
                    widget->focusProxy() != nullptr)
                    continue;
                const bool isNamed = !widget->accessibleName().isEmpty() ||
                                     !QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty();
                if (!isNamed) nameless << key + ": " + widget->metaObject()->className();
            }
        }
        QVERIFY2(nameless.isEmpty(), qPrintable(nameless.join(", ")));
    }
};

STRIDESCOPE_SUITE(EveryViewTest);

}  // namespace stridescope::testing

#include "every_view_test.moc"
