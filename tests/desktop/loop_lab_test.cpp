#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QPlainTextEdit>

#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/loops/loop_chips.h"
#include "widgets/steps/operand_grids.h"
#include "widgets/steps/steps_view.h"

namespace stridescope::testing {

class LoopLabTest : public QObject {
    Q_OBJECT

    static inline const QStringList kMatrices{"a = arange(16).reshape(4, 4)", "b = a.T * 10"};

    static QString chipsOf(WindowDriver& driver) { return driver.find("Loops")->accessibleDescription(); }

    static void dragChip(WindowDriver& driver, int from, int to) {
        auto* chips = driver.find<LoopChips>("Loops");
        drag(*chips, chips->chipRect(from).center(), chips->chipRect(to).center());
        driver.settle();
    }

    /// Clicks a button of the bar, and goes through its menu by the starts of the entries' texts.
    static void chooseFrom(WindowDriver& driver, const QString& button, const QStringList& entries) {
        driver.clickButton(button);
        auto* const opened = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        QVERIFY(opened != nullptr);
        QList<QAction*> actions = opened->actions();
        opened->close();
        for (const QString& entry : entries) {
            const auto found =
                std::ranges::find_if(actions, [&](QAction* action) { return action->text().startsWith(entry); });
            QVERIFY2(found != actions.end(), qPrintable(entry));
            if ((*found)->menu() == nullptr) (*found)->trigger();
            if ((*found)->menu() != nullptr) actions = (*found)->menu()->actions();
        }
        driver.settle();
    }

private Q_SLOTS:
    void theMouseAloneLeadsFromAProductToTilesAndThreads() {
        WindowDriver driver(kMatrices + QStringList{"c = a @ b"}, {1280, 720});
        const Scalar corner = *valueAt(*driver.selection().tensor(), {3, 2}).value;
        driver.clickButton("Loops");
        QCOMPARE(driver.chosenLine(), 4);
        QCOMPARE(chipsOf(driver), "i = 0, j = 0, k = 0");
        dragChip(driver, 2, 0);
        QCOMPARE(chipsOf(driver), "k = 0, i = 0, j = 0");
        chooseFrom(driver, "Tile", {"j,", "Tiles of 2"});
        chooseFrom(driver, "Parallel", {"Share j0 "});
        QCOMPARE(driver.lines().back(),
                 "for j0 in prange(0, 4, 2):\n    for k in range(4):\n        for i in range(4):\n"
                 "            for j in range(j0, j0 + 2):\n                c[i, j] += a[i, k] * b[k, j]");
        QCOMPARE(*valueAt(*driver.selection().tensor(), {3, 2}).value, corner);
        QVERIFY(driver.messages().isEmpty());
        QVERIFY(driver.window().grab().size() == QSize(1280, 720));
        driver.selection().setStep(35);
        QCOMPARE(chipsOf(driver), "j0 = 2 in parallel, k = 0, i = 1, j = 3");

        dragChip(driver, 3, 0);
        QVERIFY(driver.messages().back().startsWith("The range of j uses j0"));
        QVERIFY(chipsOf(driver).startsWith("j0"));
        for (int change = 0; change < 4; ++change) driver.press("Ctrl+Z");
        QCOMPARE(driver.lines().back(), "c = a @ b");
    }

    void theKeysDoTheSameAndARaceIsAnnounced() {
        WindowDriver driver(kMatrices + QStringList{"s = a.sum(1)"});
        driver.press("Ctrl+Shift+F");
        driver.press("Alt+Shift+Right");
        QCOMPARE(chipsOf(driver), "j = 0, i = 0");
        const QStringList before = driver.lines();
        chooseFrom(driver, "Parallel", {"Share j "});
        QVERIFY(driver.messages().back().contains("both write s[0]"));
        QCOMPARE(driver.lines(), before);
        driver.expectAnswer("Do it anyway");
        chooseFrom(driver, "Parallel", {"Share j "});
        QCOMPARE(driver.selection().line()->failure->kind, FailureKind::DataRace);
        QCOMPARE(driver.selection().trace()->reachable(), 16);
    }

    void theEditorIndentsABlockAndKeepsItOneLine() {
        WindowDriver driver(kMatrices);
        driver.press("Ctrl+L");
        for (const char* row : {"for i in range(4):", "for j in range(3):  # left"}) {
            driver.type(row);
            driver.press("Return");
        }
        driver.press("Backspace");
        QVERIFY(driver.find<QPlainTextEdit>("New line")->toPlainText().endsWith("left\n    "));
        driver.press("Tab");
        driver.type("b[i, j] = a[i, j + 1] - a[i, j]");
        driver.press("Return");
        QCOMPARE(driver.lines().back(),
                 "for i in range(4):\n    for j in range(3):  # left\n        b[i, j] = a[i, j + 1] - a[i, j]");
        QVERIFY(driver.summary(3).detail.replace(QChar::Nbsp, u' ').startsWith("12 steps · writes b · "));

        driver.clickTab("steps");
        driver.selection().setStep(5);
        const auto* grids = driver.find<OperandGrids>("Operands and result");
        QCOMPARE(grids->shown().size(), 2U);
        QCOMPARE(grids->shown().front().caption(), "read 2 times");
        QCOMPARE(driver.find("Equation of the step")->accessibleDescription(), "b[1,2] = a[1,3] - a[1,2] = 7 - 6 = 1");
        QCOMPARE(*grids->shown().back().cellAt({1, 1}).value, Scalar(1));
        QCOMPARE(*grids->shown().back().cellAt({2, 0}).value, Scalar(20));
        driver.trigger("Copy as C");
        QVERIFY(QApplication::clipboard()->text().contains("b[4 * i + j] = a[4 * i + j + 1] - a[4 * i + j];"));
    }

    void aHugeBlockOpensAtOnceAndAsksBeforeItRuns() {
        WindowDriver driver({"t = zeros(3)", "for i in range(10**15):\n    t[1] += 1"});
        driver.clickLine(2);
        QCOMPARE(driver.summary(2).badge, "not run");
        for (const char* key : {"values", "layout", "bands", "steps"}) driver.clickTab(key);
        driver.selection().setStep(99'999);
        driver.settle();
        QCOMPARE(*static_cast<StepsView*>(driver.tabs().current())->moment().step.write->cell.value,
                 Scalar(100'000.0F));
        // It would never settle if the last value were computed.
        driver.selection().setStep(kLargestIndex);
        driver.settle();
        QVERIFY(!static_cast<StepsView*>(driver.tabs().current())->moment().step.write->cell.value);
        driver.clickButton("Run the loop");
        QVERIFY(driver.messages().back().contains("predicted to take"));
        QCOMPARE(driver.summary(2).badge, "not run");
    }

    void everyTabShowsEveryKindOfBlock() {
        const QStringList blocks{"for i in range(4):\n a[i, i] = 1",
                                 "for i in range(4):\n a[0, i + 1] = i",
                                 "for i in prange(4):\n a[0, 0] += b[i, 0]",
                                 "for i in range(0):\n a[i, 0] = 1",
                                 "for i in prange(4):\n a[i, p[i]] += b[p[i], i] * s",
                                 "for i in range(9):\n a[p[i], 0] = 1",
                                 "for i in range(1):\n s += b[i, 0]"};
        WindowDriver driver(kMatrices + QStringList{"p = tensor([2, 0, 2, 1])", "s = tensor(3)"} + blocks, {1280, 720});
        for (const char* key : {"values", "layout", "steps", "bands", "cache"}) {
            driver.clickTab(key);
            for (const LineResultPtr& line : std::vector(driver.selection().evaluation()->lines().begin() + 4,
                                                         driver.selection().evaluation()->lines().end())) {
                QVERIFY2(line->loop() != nullptr, line->text.c_str());
                driver.selection().choose(line->id);
                driver.selection().setStep(kLargestIndex);
                driver.settle();
                QVERIFY2(driver.window().grab().size() == QSize(1280, 720), line->text.c_str());
            }
        }
    }
};

STRIDESCOPE_SUITE(LoopLabTest);

}  // namespace stridescope::testing

#include "loop_lab_test.moc"
