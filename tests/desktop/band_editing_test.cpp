#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/bands/plan_canvas.h"

namespace stridescope::testing {

class BandEditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void draggingAnOperandsBorderIsOneUndoStepAndKeepsTheLine() {
        const QStringList start{"a = bands(zeros(12, 4), depth=1)", "r = a + 1"};
        WindowDriver driver(start);
        driver.clickLine(2);
        driver.clickTab("bands");
        PlanCanvas* plans = driver.find<PlanCanvas>("Plans");
        QTest::mousePress(plans, Qt::LeftButton, {}, plans->borderPoint(0, 6).toPoint());
        for (const Index row : {5, 4, 2}) {
            QTest::mouseMove(plans, plans->borderPoint(0, row).toPoint());
            driver.settle();
        }
        QTest::mouseRelease(plans, Qt::LeftButton);
        QCOMPARE(driver.lines().front(), "a = bands(zeros(12, 4), rows=[2, 10])");
        QCOMPARE(driver.chosenLine(), 2);
        driver.press("Ctrl+Z");
        QCOMPARE(driver.lines(), start);
        QCOMPARE(driver.chosenLine(), 2);
    }
};

STRIDESCOPE_SUITE(BandEditingTest);

}  // namespace stridescope::testing

#include "band_editing_test.moc"
