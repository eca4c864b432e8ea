#include <QDockWidget>
#include <QLineEdit>
#include <QTreeWidget>

#include "app/desktop/sessions/recent_files.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/command_line.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/common/theme.h"

namespace stridescope::testing {

class SessionsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aSessionKeepsItsViewAndMovesWithItsFolder() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("old/data/my weights.npy", {"w = arange(12).reshape(3, 4) * 10"}));
        QCOMPARE(driver.lines(), QStringList{R"(my_weights = load("old/data/my weights.npy"))"});
        driver.addLine("y = my_weights.T + 1");
        driver.addLine("z = 3");
        driver.clickLine(2);
        driver.press("Alt+Left");
        driver.selection().setStep(7);
        driver.selection().pick(CellRef::at(*driver.selection().tensor(), {2, 1}));
        driver.expectFileDialog(driver.pathOf("old/lecture"));
        driver.press("Ctrl+S");
        QCOMPARE(driver.lines()[0], R"(my_weights = load("data/my weights.npy"))");
        QVERIFY(!driver.window().isWindowModified());
        QCOMPARE(recent::files().front(), driver.pathOf("old/lecture.stridescope"));

        driver.press("Ctrl+N");
        QVERIFY(driver.lines().isEmpty());
        QVERIFY(QDir().rename(driver.pathOf("old"), driver.pathOf("new")));
        driver.expectFileDialog(driver.pathOf("new/lecture.stridescope"));
        driver.clickButton("Open");
        QCOMPARE(driver.chosenLine(), 2);
        QCOMPARE(driver.selection().operationIndex(), 0);
        QCOMPARE(driver.selection().step(), 7);
        QCOMPARE(driver.selection().picked()->coordinateIn(*driver.selection().tensor()), Coordinate({2, 1}));
        QVERIFY(driver.messages().isEmpty());
    }

    void undoAfterSaveAsStillFindsTheFile() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("a.npy", {"a = arange(3)"}));
        driver.clickLine(1);
        driver.press("Delete");
        QVERIFY(QDir().mkpath(driver.pathOf("elsewhere")));
        driver.expectFileDialog(driver.pathOf("elsewhere/s.stridescope"));
        driver.press("Ctrl+Shift+S");
        driver.press("Ctrl+Z");
        QCOMPARE(driver.lines(), QStringList{R"(a = load("../a.npy"))"});
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 1 2");
    }

    void closingAsksAndSavesTextStillInTheEditor() {
        WindowDriver driver;
        driver.press("Ctrl+L");
        driver.type("x = ones(");
        QVERIFY(driver.window().isWindowModified());
        driver.expectQuestion(QMessageBox::Cancel);
        driver.press("Ctrl+Q");
        QVERIFY(driver.window().isVisible());

        driver.expectQuestion(QMessageBox::Save);
        driver.expectFileDialog(driver.pathOf("s.stridescope"));
        QVERIFY(driver.window().close());
        QCOMPARE(readSession(driver.pathOf("s.stridescope").toStdString())->worksheet.lines.at(0).text, "x = ones(");
    }

    void aBrokenFileIsNamedAndNothingIsLost() {
        WindowDriver driver({"x = 1"});
        for (const char* name : {"cut.npy", "cut.stridescope"}) {
            driver.drop(driver.writeFile(name, "\x93NUMPY"));
            QVERIFY(!driver.messages().isEmpty() && driver.messages().back().contains(name));
            QCOMPARE(driver.lines(), QStringList{"x = 1"});
        }
    }

    void aSessionChangedElsewhereIsNotOverwrittenUnasked() {
        WindowDriver driver({"x = 1"});
        driver.expectFileDialog(driver.pathOf("s.stridescope"));
        driver.press("Ctrl+S");
        const QString path = driver.writeFile("s.stridescope", "theirs");
        driver.expectQuestion(QMessageBox::Cancel);
        driver.press("Ctrl+S");
        QVERIFY(driver.hasMetEveryDialog());
        QCOMPARE(QFileInfo(path).size(), 6);
    }

    void worksheetTextOpensButIsNeverSavedOver() {
        WindowDriver driver;
        const QString path = driver.writeFile("lines.txt", "x = arange(2)\ny = x + 5\n");
        driver.drop(path);
        QCOMPARE(cellsText(*driver.selection().tensor()), "5 6");
        QVERIFY(driver.document().path().empty());
        driver.press("Ctrl+N");
        driver.trigger(path);
        QCOMPARE(driver.lines().size(), 2);
    }

    void aFileOfManyTensorsIsSearched() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("m.safetensors", {"a_bias = ones(1)", "b_bias = ones(2)", "gain = ones(3)"}));
        driver.type("BIAS");
        driver.press("Down");
        driver.clickButton("Load");
        QCOMPARE(driver.lines().back(), R"(b_bias = load("m.safetensors", "b_bias"))");
    }

    void theChosenTensorIsSaved() {
        WindowDriver driver({"x = arange(6).reshape(2, 3).T"});
        driver.expectFileDialog(driver.pathOf("out"));
        driver.trigger("Save tensor as");
        driver.addLine("load('out.npy')");
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 3 1 4 2 5");
    }

    void theWorkedExampleComputes() {
        WindowDriver driver({}, {1280, 720});
        driver.trigger("Open the worked example");
        for (const LineResultPtr& line : driver.selection().evaluation()->lines()) QVERIFY(line->tensor());
        QCOMPARE(driver.selection().step(), 11);
        driver.press("F8");
        QVERIFY(theme().scale > 1);
        QCOMPARE(driver.window().size(), QSize(1280, 720));
        const auto* inspector = driver.window().findChild<QDockWidget*>("inspectorDock");
        QVERIFY(inspector->isHidden());
        driver.press("F8");
        QVERIFY(theme().scale == 1 && inspector->isVisible());
    }

    void themeAndDocksAreRemembered() {
        WindowDriver driver;
        driver.trigger("Dark");
        QVERIFY(theme().isDark);
        QCOMPARE(Appearance::remembered().choice, ThemeChoice::Dark);
        driver.trigger("As the system");
        QVERIFY(!theme().isDark);
        driver.trigger("Inspector");
        QVERIFY(driver.window().close());
        MainWindow next;
        next.frame().restore();
        QVERIFY(next.findChild<QDockWidget*>("inspectorDock")->isHidden());
    }

    void noKeyMeansTwoThingsAtOnce() {
        WindowDriver driver;
        QMultiMap<QString, QString> groupsByKey;
        driver.expectDialog([&](QDialog&) {
            for (QTreeWidgetItemIterator item(driver.find<QTreeWidget>("Keyboard shortcuts")); *item; ++item) {
                if (!(*item)->parent()) continue;
                for (const QString& key : (*item)->text(1).split("  or  "))
                    groupsByKey.insert(key, (*item)->parent()->text(0));
            }
        });
        driver.press("Shift+F1");
        QCOMPARE(groupsByKey.value("Ctrl+S"), "File");
        for (const QString& key : groupsByKey.uniqueKeys()) {
            QStringList groups = groupsByKey.values(key);
            const bool isOfViews = groups.filter(QRegularExpression("^In ")).size() == groups.size();
            QVERIFY2(groups.size() == 1 || (isOfViews && groups.removeDuplicates() == 0), qPrintable(key));
        }
    }

    void theProgramTakesScreenshotsAndReturnsItsStatus() {
        const CommandLine program("stridescope");
        QCOMPARE(program.run({"--screenshot", "a.png", "--size", "1280x720", "--theme", "dark"}).status, 0);
        const QImage picture(program.pathOf("a.png"));
        QCOMPARE(picture.size(), QSize(1280, 720));
        QVERIFY(picture.pixelColor(5, 715).lightness() < 60);
        QCOMPARE(program.run({"-e", "x = y", "--screenshot", "b.png"}).status, 1);
        QVERIFY(QFile::exists(program.pathOf("b.png")));
        QVERIFY(program.run({"--help"}).output.contains("--screenshot"));
        QVERIFY(program.run({"--version"}).output.startsWith("stridescope "));
        for (const QStringList& wrong : std::vector<QStringList>{{"--name", "nobody"},
                                                                 {"--view", "none"},
                                                                 {"--size", "3"},
                                                                 {"--line", "99"},
                                                                 {"--node", "9"},
                                                                 {"--wrong"},
                                                                 {"missing.npy"}}) {
            const CommandLine::Outcome outcome = program.run(wrong + QStringList{"--screenshot", "c.png"});
            QCOMPARE(outcome.status, 2);
            QVERIFY2(outcome.messages.contains(wrong.back().mid(wrong.back().count(u'-'))),
                     qPrintable(outcome.messages));
        }
        QVERIFY(!QFile::exists(program.pathOf("c.png")));
    }
};

STRIDESCOPE_SUITE(SessionsTest);

}  // namespace stridescope::testing

#include "sessions_test.moc"
