#include <QAbstractItemModelTester>
#include <QTableView>

#include "app/desktop/launch.h"
#include "tests/desktop/compare_driver.h"
#include "tests/support/suite.h"
#include "widgets/compare/drift_plot.h"

namespace stridescope::testing {
namespace {

/// Two dumps of eight layers, compared with rounding allowed for. The port computes in bfloat16 and has names that tell
/// nothing. `fault` is applied to the output of its layer 5.
class DriftDriver : public CompareDriver {
public:
    explicit DriftDriver(const std::string& fault) {
        std::vector<std::string> reference{"layer0 = randn(4, 12, 32, seed=9)"};
        std::vector<std::string> port{"t0 = randn(4, 12, 32, seed=9).astype(bfloat16)"};
        for (int layer = 1; layer < 8; ++layer) {
            const std::string product = fmt::format(".astype(float32) @ randn(32, 32, seed={}) / 6", layer);
            reference.push_back(fmt::format("layer{} = tanh(layer{}{})", layer, layer - 1, product));
            port.push_back(fmt::format("t{} = (tanh(t{}{}){}).astype(bfloat16)", layer * 3 % 8, (layer - 1) * 3 % 8,
                                       product, layer == 5 ? fault : ""));
        }
        expectFileDialog(writeTensors("reference.npz", reference));
        expectFileDialog(writeTensors("port.safetensors", port));
        clickButton("Compare two files");
        clickButton("Allow for rounding");
    }

    QAbstractItemModel& pairs() { return *find<QTableView>("Pairs")->model(); }
    QString verdictAt(int row) { return pairs().index(row, 2).data().toString(); }
    int chosenRow() { return find<QTableView>("Pairs")->currentIndex().row(); }
};

const std::string kNoisyHead = " + randn(4, 12, 32, seed=77) * tensor([0, 0, 0.5, 0], float32).reshape(4, 1, 1)";

}  // namespace

class DriftViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCorrectPortPasses() {
        DriftDriver driver("");
        QCOMPARE(driver.label("Drift verdict"), "All 8 pairs differ only by rounding.");
        QVERIFY2(driver.notes().contains("The suspect holds bfloat16 values"), qPrintable(driver.notes()));
        driver.clickButton("Cell by cell");
        QCOMPARE(driver.label("Verdict"), "No names pair");
        driver.clickButton("Pair the rest by their values");
        QCOMPARE(driver.pairs().rowCount(), 8);
    }

    void goesToTheFirstFaultAndSaysWhereItLies() {
        DriftDriver driver(kNoisyHead);
        const QAbstractItemModelTester tester(&driver.pairs());
        QVERIFY2(driver.label("Drift verdict").endsWith(" at layer5."), qPrintable(driver.label("Drift verdict")));
        QVERIFY2(driver.label("Drift finding").contains("position 2 of axis 0"),
                 qPrintable(driver.label("Drift finding")));
        QCOMPARE(driver.chosenRow(), 5);
        QCOMPARE(driver.verdictAt(4), "✓ rounding");
        QCOMPARE(driver.verdictAt(5), "✗ first fault");
        QCOMPARE(driver.verdictAt(6), "after the fault");
        QCOMPARE(driver.canvas("error").current()->front(), 2);
    }

    void thePlotChoosesAPairAndTheInspectorAddsIt() {
        DriftDriver driver(kNoisyHead);
        auto* plot = driver.find<DriftPlot>("Relative error in the order of execution");
        QCOMPARE_LT(plot->placeOf(5).y(), plot->placeOf(4).y());
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->placeOf(2));
        driver.settle();
        QCOMPARE(driver.chosenRow(), 2);
        QVERIFY(driver.cards().visibleRegion().isEmpty());
        driver.clickButton("Add both to the worksheet");
        QVERIFY(driver.lines()[0].endsWith("reference.npz\", \"layer2\")"));
        QVERIFY(driver.lines()[1].endsWith("port.safetensors\", \"t6\")"));
        QVERIFY(!driver.cards().visibleRegion().isEmpty());
    }

    void aFaultThatHasAFixOffersIt() {
        DriftDriver driver(" * 4");
        QCOMPARE(driver.chosenRow(), 5);
        QVERIFY2(driver.label("Fix").endsWith("/ 4"), qPrintable(driver.label("Fix")));
    }

    void aNaNOnOneSideLiesAboveEveryError() {
        DriftDriver driver(" + where(arange(32) == 3, nan, 0.0).astype(float32)");
        QVERIFY2(driver.label("Drift verdict").contains("NaN"), qPrintable(driver.label("Drift verdict")));
        const auto* plot = driver.find<DriftPlot>("Relative error in the order of execution");
        QCOMPARE_LT(plot->placeOf(5).y(), plot->placeOf(4).y());
        QVERIFY(plot->rect().contains(plot->placeOf(5)));
    }

    void isKeptInTheSessionAndHasAFlag() {
        DriftDriver driver(kNoisyHead);
        driver.chooseEntry("Precision", "A side computes in float16");
        driver.expectFileDialog(driver.pathOf("hunt"));
        driver.trigger("Save");
        const QString verdict = driver.label("Drift verdict");
        driver.trigger("New");
        driver.drop(driver.pathOf("hunt.stridescope"));
        QCOMPARE(driver.label("Drift verdict"), verdict);
        QCOMPARE(driver.find<QComboBox>("Precision")->currentText(), "A side computes in float16");

        driver.trigger("New");
        driver.cards().setFocus();
        const Launch launch =
            Launch::parse({"stridescope", driver.pathOf("reference.npz"), driver.pathOf("port.safetensors"), "--drift"})
                .value();
        QVERIFY(launch.fill(driver.window()) && launch.point(driver.window()));
        driver.settle();
        QCOMPARE(driver.label("Drift verdict"), verdict);
        QVERIFY(!driver.window().isWindowModified());
        driver.press("N");
        QCOMPARE(driver.chosenRow(), 6);
    }
};

STRIDESCOPE_SUITE(DriftViewTest);

}  // namespace stridescope::testing

#include "drift_view_test.moc"
