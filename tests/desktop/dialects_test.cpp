#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QToolButton>

#include "app/desktop/launch.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class DialectsTest : public QObject {
    Q_OBJECT

    static QString shown(WindowDriver& driver) {
        return driver.find<QToolButton>("Dialect")->text().section(u' ', 0, 0);
    }

    static bool offers(WindowDriver& driver) {
        return std::ranges::any_of(driver.window().findChildren<QLabel*>(), [](const QLabel* label) {
            return label->accessibleName() == "Offered dialect" && label->isVisible();
        });
    }

    static void paste(WindowDriver& driver, const QString& text) {
        QApplication::clipboard()->setText(text);
        driver.press("Ctrl+L");
        driver.press("Ctrl+V");
    }

private Q_SLOTS:
    void aChangeRecomputesAndIsUndoneAndSaved() {
        WindowDriver driver({"x = zeros(2)"});
        driver.document().undoStack().setClean();
        QCOMPARE(shown(driver), "Stridescope");
        driver.trigger("NumPy");
        QVERIFY(driver.summary(1).detail.startsWith("float64") && driver.window().isWindowModified());
        driver.press("Ctrl+Z");
        QVERIFY(driver.summary(1).detail.startsWith("float32") && !driver.window().isWindowModified());
        QCOMPARE(shown(driver), "Stridescope");
        driver.press("Ctrl+Shift+Z");
        driver.expectFileDialog(driver.pathOf("s.stridescope"));
        driver.press("Ctrl+S");
        driver.trigger("New");
        QCOMPARE(shown(driver), "Stridescope");
        driver.drop(driver.pathOf("s.stridescope"));
        QCOMPARE(shown(driver), "NumPy");
    }

    void aPasteIntoAnEmptyWorksheetPicksItInTheSameUndoStep() {
        WindowDriver driver;
        paste(driver, "import numpy as np\nx = torch.ones(2)\n");
        QVERIFY(shown(driver) == "PyTorch" && !offers(driver));
        driver.clickLine(1);
        driver.press("Ctrl+Z");
        QVERIFY(driver.lines().isEmpty());
        QCOMPARE(shown(driver), "Stridescope");

        driver.trigger("PyTorch");
        driver.addLine("import numpy as np");
        QCOMPARE(shown(driver), "PyTorch");
    }

    void otherwiseItIsOffered() {
        WindowDriver driver({"a = ones(2)"});
        QVERIFY(!offers(driver));
        paste(driver, "b = np.zeros(2)\nc = b + 1\n");
        QVERIFY(shown(driver) == "Stridescope" && offers(driver));
        driver.clickButton("Switch");
        QVERIFY(shown(driver) == "NumPy" && !offers(driver));
    }

    void openedTextPicksItAndASessionKeepsItsOwn() {
        WindowDriver driver;
        driver.drop(driver.writeFile("model.py", "import torch\n\nx = torch.ones(2)\n"));
        QVERIFY(shown(driver) == "PyTorch" && !driver.window().isWindowModified());
        driver.drop(driver.writeFile("old.stridescope",
                                     "{\"format\": \"stridescope-session\", \"version\": 1, \"lines\": [\"np.pi\"]}"));
        QVERIFY(shown(driver) == "Stridescope" && offers(driver));
    }

    void theFlagOverridesWhatAFileSays() {
        WindowDriver driver;
        const QString path = driver.writeFile("w.py", "x = np.zeros(2)\n");
        QVERIFY(Launch::parse({"stridescope", path, "--dialect", "torch"})->fill(driver.window()));
        QCOMPARE(shown(driver), "PyTorch");
        QVERIFY(!Launch::parse({"stridescope", "--dialect", "jax"}));
    }

    void aCardSaysHowTheLibrariesDiffer() {
        WindowDriver driver({"x = arange(6).reshape(2, 3)", "y = x.T + 1"});
        driver.clickLine(1);
        QVERIFY(driver.summary(1).differences.isEmpty() && driver.summary(2).differences.join(u' ').contains("NumPy"));
        const int withNote = driver.cards().card(1).height();
        driver.trigger("NumPy");
        QVERIFY(driver.summary(2).differences.isEmpty());
        QVERIFY(driver.cards().card(1).height() < withNote);
    }

    void eachPartOfACompositeHasAChipOfItsOwn() {
        WindowDriver driver({"x = rand(2, 3, 4)", "y = F.layer_norm(x + 1, (4,)).softmax(dim=-1) * 2"});
        driver.clickLine(2);
        const std::vector<Operation> operations = driver.selection().line()->operations;
        const std::vector<Card::Chip> chips = driver.cards().card(1).chips();
        QCOMPARE(chips.size(), operations.size());
        const QRectF card(QPointF(), driver.cards().cardRect(1).size());
        for (const Card::Chip& chip : chips) {
            QVERIFY(card.contains(chip.area));
            QCOMPARE(
                std::ranges::count_if(chips, [&](const Card::Chip& other) { return other.area.intersects(chip.area); }),
                1);
        }
        const auto part = std::ranges::find(operations, "softmax", &Operation::partOf) - operations.begin();
        QVERIFY(chips.at(part).area.top() > chips.at(part - 1).area.bottom());
        QTest::mouseClick(driver.cards().viewport(), Qt::LeftButton, {},
                          driver.cards().cardRect(1).topLeft() + chips[part].area.center().toPoint());
        driver.settle();
        QVERIFY(driver.summary(2).detail.contains("in softmax"));
    }

    void aLongProductShowsItsPredictionAndCanBeCancelled() {
        WindowDriver driver({"a = ones(1).expand(10000, 100000)"});
        QVERIFY(driver.document().replace(1, 0, "c = a @ a.T"));
        QTRY_VERIFY_WITH_TIMEOUT(driver.find<QLabel>("Activity")->text().contains("line 2, predicted to take"),
                                 120'000);
        driver.clickButton("Cancel");
        QCOMPARE(driver.summary(2).badge, "cancelled");
    }
};

STRIDESCOPE_SUITE(DialectsTest);

}  // namespace stridescope::testing

#include "dialects_test.moc"
