#include <QClipboard>
#include <QLabel>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QSpinBox>

#include "engine/core/limits.h"
#include "engine/ops/node.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class EditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void typedLinesAreComputedAndBadged() {
        WindowDriver driver;
        for (const char* line : {"x = arange(6).reshape(2, 3) * 10", "y = x.T", "c = y.reshape(6)",
                                 "b = bands(x, depth=1)", "x[0, 0] = 5", "n = x.shape"}) {
            driver.addLine(line);
        }
        QStringList badges;
        for (int line = 1; line <= 6; ++line) badges << driver.summary(line).badge;
        QCOMPARE(badges, QStringList({"new", "view", "copy", "bands", "write", ""}));
        QCOMPARE(driver.summary(2).detail.simplified(), "int64 (3, 2) · shares x");
        QCOMPARE(driver.summary(6).detail, "(2, 3)");
        QCOMPARE(driver.chosenLine(), 6);
    }

    void anEditRecomputesOnlyWhatDependsOnIt() {
        WindowDriver driver({"a = arange(3)", "b = ones(2)", "c = a + 1"});
        const LineResultPtr untouched = driver.selection().evaluation()->lines()[1];
        driver.clickLine(1);
        driver.press("F2");
        driver.type(" * 10");
        driver.press("Return");
        driver.clickLine(3);
        QCOMPARE(cellsText(*driver.selection().tensor()), "1 11 21");
        QCOMPARE(driver.selection().evaluation()->lines()[1], untouched);
        driver.press("Ctrl+Z");
        QCOMPARE(driver.lines()[0], "a = arange(3)");
        driver.press("Ctrl+Shift+Z");
        QCOMPARE(driver.lines()[0], "a = arange(3) * 10");
    }

    void escapeDropsAnEditAndClickingAwayKeepsIt() {
        WindowDriver driver({"a = 1", "b = 2"});
        const QPoint pastTheText = driver.cards().cardRect(0).topLeft() + QPoint(200, 12);
        QTest::mouseDClick(driver.cards().viewport(), Qt::LeftButton, {}, pastTheText);
        driver.type("0");
        driver.press("Escape");
        QCOMPARE(driver.lines()[0], "a = 1");
        driver.press("Return");
        driver.type("5");
        driver.clickLine(2);
        QCOMPARE(driver.lines()[0], "a = 15");
        QCOMPARE(driver.chosenLine(), 2);
    }

    void linesMoveByKeysAndByDragging() {
        WindowDriver driver({"a = 1", "b = 2", "c = a"});
        driver.clickLine(1);
        driver.press("Alt+Down");
        QCOMPARE(driver.lines(), QStringList({"b = 2", "a = 1", "c = a"}));
        drag(*driver.cards().viewport(), driver.cards().cardRect(2).center(), driver.cards().cardRect(0).topLeft());
        driver.settle();
        QCOMPARE(driver.lines(), QStringList({"c = a", "b = 2", "a = 1"}));
        QCOMPARE(driver.summary(1).badge, "failed");
        driver.press("Delete");
        QCOMPARE(driver.lines(), QStringList({"b = 2", "a = 1"}));
        driver.press("Ctrl+Return");
        driver.type("d = b");
        driver.press("Return");
        QCOMPARE(driver.lines(), QStringList({"b = 2", "d = b", "a = 1"}));
    }

    void aPasteBecomesSeveralLinesAndOneUndoStep() {
        WindowDriver driver;
        QApplication::clipboard()->setText(
            "import numpy as np\r\n\r\nx = np.array([[1, 2],\r\n  [3, 4]])\r\ny = x.T\r\n");
        driver.press("Ctrl+L");
        driver.press("Ctrl+V");
        QCOMPARE(driver.lines().size(), 3);
        QCOMPARE(cellsText(*driver.selection().tensor()), "1 3 2 4");
        driver.press("Ctrl+Z");
        QVERIFY(driver.lines().isEmpty());
    }

    void completionOffersNamesAndFunctionsButEnterEndsTheLine() {
        WindowDriver driver({"weights = ones(2, 3)"});
        driver.press("Ctrl+L");
        driver.type("p = wei");
        driver.press("Tab");
        driver.type(".perm");
        QCOMPARE(driver.find<QListWidget>("Completions")->item(0)->text(), "permute(x, *axes)");
        driver.press("Down");
        driver.press("Return");
        driver.type("1, 0)");
        driver.press("Return");
        QCOMPARE(driver.lines()[1], "p = weights.permute(1, 0)");
        driver.addLine("q = ban");
        QCOMPARE(driver.lines()[2], "q = ban");
    }

    void aCarriedFailureLeadsToItsLine() {
        WindowDriver driver({"x = ones(2, 3)", "y = x + ones(4)", "z = y * 2", "w = x + 1"});
        QVERIFY(driver.summary(2).detail.contains("(2, 3)") && driver.summary(2).detail.contains("(4,)"));
        QCOMPARE(driver.summary(3).detail, "↑ ShapeMismatch in line 2");
        QCOMPARE(driver.summary(4).badge, "new");
        QTest::mouseClick(driver.cards().viewport(), Qt::LeftButton, {},
                          driver.cards().cardRect(2).bottomLeft() + QPoint(40, -14));
        QCOMPARE(driver.chosenLine(), 2);
    }

    void anInnerOperationIsChosenAndMaterialized() {
        WindowDriver driver({"x = arange(4)", "y = (x + 1) * 10 - 3"});
        const QPointF chip = driver.cards().card(1).chips().at(0).area.center();
        QTest::mouseClick(driver.cards().viewport(), Qt::LeftButton, {},
                          driver.cards().cardRect(1).topLeft() + chip.toPoint());
        driver.settle();
        QCOMPARE(driver.selection().operation()->name, "add");
        QVERIFY(driver.selection().tensor()->node->stored());
        driver.press("Alt+Right");
        QCOMPARE(cellsText(*driver.selection().tensor()), "10 20 30 40");
    }

    void theNewestEditWinsAndCancelCanBeTakenBack() {
        WindowDriver driver({"x = 0"});
        Document& document = driver.document();
        for (int size = 1; size <= 20; ++size) {
            QVERIFY(document.replace(0, 1, fmt::format("x = sin(rand({}, 100000))", size), 7));
        }
        driver.settle();
        QCOMPARE(driver.selection().tensor()->shape(), Shape({20, 100000}));
        QCOMPARE(document.undoStack().count(), 1);

        // The second edit waits for the first run to end, so it is cancelled before it starts.
        QVERIFY(document.replace(1, 0, "y = x + 1"));
        QVERIFY(document.replace(1, 1, "y = x + 2"));
        driver.runner().cancel();
        driver.settle();
        QCOMPARE(driver.summary(1).badge, "new");
        QCOMPARE(driver.summary(2).badge, "cancelled");
        driver.press("F5");
        QCOMPARE(driver.summary(2).badge, "new");
    }

    void settingsAreOneUndoStep() {
        WindowDriver driver({"x = ones(3)"});
        driver.expectDialog([&](QDialog&) {
            driver.find<QSpinBox>("Workers")->setValue(7);
            driver.clickButton("OK");
        });
        driver.trigger("Settings");
        QCOMPARE(driver.selection().tensor()->workers, 7);
        driver.press("Ctrl+Z");
        QVERIFY(!driver.document().worksheet().settings.workers);
    }

    void theLongestWorksheetScrollsAndTakesNoMore() {
        WindowDriver driver(QStringList(limits::kLines, "# a comment"));
        driver.press("Ctrl+Home");
        QCOMPARE(driver.chosenLine(), 1);
        driver.press("Ctrl+End");
        QVERIFY(driver.cards().viewport()->rect().contains(driver.cards().cardRect(limits::kLines - 1)));
        driver.addLine("x = 1");
        QVERIFY(driver.messages().value(0).contains("100,000"));
        QCOMPARE(driver.lines().size(), limits::kLines);
        QCOMPARE(driver.find<QPlainTextEdit>("New line")->toPlainText(), "x = 1");
    }

    void undoingEverythingGivesBackTheStart() {
        const QStringList start{"a = arange(6)", "b = a.reshape(2, 3)", "c = b.T + 1"};
        WindowDriver driver(start);
        Dice dice(1);
        const std::vector<QString> keys{"Delete", "Ctrl+D", "Alt+Up",   "Alt+Down", "Up",     "Ctrl+Z", "Ctrl+Y",
                                        "Ctrl+X", "Ctrl+V", "Alt+Left", "Ctrl+Up",  "Ctrl+R", "Ctrl+D"};
        for (int round = 0; round < 150; ++round) {
            QTest::keySequence(&driver.cards(), QKeySequence(dice.among(keys)));
            if (dice.oneIn(4)) driver.settle();
        }
        while (driver.document().undoStack().canUndo()) driver.press("Ctrl+Z");
        QCOMPARE(driver.lines(), start);
        QVERIFY(!driver.window().isWindowModified());
        driver.clickLine(3);
        QCOMPARE(cellsText(*driver.selection().tensor()), "1 4 2 5 3 6");
    }
};

STRIDESCOPE_SUITE(EditingTest);

}  // namespace stridescope::testing

#include "editing_test.moc"
