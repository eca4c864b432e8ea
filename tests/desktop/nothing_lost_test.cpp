#include <sys/resource.h>

#include <QProcess>

#include "app/desktop/frame/dialogs.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/command_line.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class NothingLostTest : public QObject {
    Q_OBJECT

    static QString saveAs(WindowDriver& driver, const QString& name) {
        driver.expectFileDialog(driver.pathOf(name));
        driver.press("Ctrl+Shift+S");
        return driver.pathOf(name);
    }

    /// A saved session of three lines over two files, which is no longer open.
    static QString savedSession(WindowDriver& driver) {
        driver.writeTensors("dumps/a.npy", {"a = arange(2)"});
        driver.writeTensors("dumps/deep/b.npy", {"b = arange(2) * 10"});
        for (const char* line : {"a = load('dumps/a.npy')", "b = load('dumps/deep/b.npy')", "a + b"})
            driver.addLine(line);
        QString path = saveAs(driver, "s.stridescope");
        driver.press("Ctrl+N");
        return path;
    }

private Q_SLOTS:
    void filesThatMovedAreMarkedAndFoundTogether() {
        WindowDriver driver;
        const QString path = savedSession(driver);
        QVERIFY(QDir().rename(driver.pathOf("dumps"), driver.pathOf("moved")));
        driver.drop(path);
        QVERIFY(driver.summary(1).badge == "missing" && driver.summary(2).badge == "missing");
        QVERIFY(driver.notice("Data files").startsWith("dumps/a.npy is missing. That goes for 1 other file too."));

        driver.expectFileDialog(driver.pathOf("moved/a.npy"));
        driver.clickButton("Find it");
        QCOMPARE(driver.lines()[1], "b = load(\"moved/deep/b.npy\")");
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 11");
        QVERIFY(driver.notice("Data files").isEmpty() && driver.summary(1).badge == "new");
        driver.document().undoStack().undo();
        QVERIFY(!driver.notice("Data files").isEmpty() && !driver.window().isWindowModified());
    }

    void aWrongFindIsNoticedEvenAfterASaveInBetween() {
        WindowDriver driver;
        const QString path = savedSession(driver);
        QVERIFY(QFile::remove(driver.pathOf("dumps/a.npy")));
        driver.drop(path);
        driver.press("Ctrl+S");
        driver.expectFileDialog(driver.writeTensors("other.npy", {"a = ones(2)"}));
        driver.clickButton("Find it");
        QCOMPARE(driver.summary(1).badge, "changed");
    }

    void aFileThatChangedIsMarkedUntilThatIsAccepted() {
        WindowDriver driver;
        const QString path = savedSession(driver);
        driver.writeTensors("dumps/a.npy", {"a = arange(2)"});
        driver.writeTensors("dumps/deep/b.npy", {"b = arange(2) * 20"});
        driver.drop(path);
        QVERIFY(driver.summary(1).badge == "new" && driver.summary(2).badge == "changed");
        QVERIFY(driver.notice("Data files").startsWith("dumps/deep/b.npy has changed"));
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 21");
        driver.clickButton("Keep the new");
        QVERIFY(driver.notice("Data files").isEmpty() && driver.summary(2).badge == "new");

        // A rewrite in front of the user is the business of live reloading.
        driver.writeTensors("dumps/a.npy", {"a = ones(2)"});
        driver.press("F5");
        QVERIFY(driver.notice("Data files").isEmpty());
        driver.press("Ctrl+S");
        driver.drop(path);
        QVERIFY(driver.notice("Data files").isEmpty());
    }

    void aSessionWithItsDataOpensElsewhere() {
        const CommandLine colleague;
        {
            WindowDriver sender;
            sender.drop(savedSession(sender));
            sender.expectAnswer("Pack them");
            sender.expectFileDialog(sender.pathOf("talk"));
            sender.trigger("Save with data");
            QVERIFY(sender.messages().value(0).contains("dumps/deep/b.npy"));
            QVERIFY(QFile::rename(sender.pathOf("talk.stridepack"), colleague.pathOf("talk.stridepack")));
        }
        QCOMPARE(colleague.run({"eval", "talk.stridepack"}).status, 0);
        WindowDriver driver;
        driver.drop(colleague.pathOf("talk.stridepack"));
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 11");
        QVERIFY(driver.window().windowTitle().startsWith("talk.stridepack") && !driver.window().isWindowModified());
        QVERIFY(driver.notice("Data files").isEmpty());
        QCOMPARE(QDir(colleague.pathOf(".")).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot).size(),
                 1);

        driver.addLine("a - b");
        driver.expectFileDialog(driver.pathOf("mine"));
        driver.press("Ctrl+S");
        driver.drop(driver.pathOf("mine.stridescope"));
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 -9");
    }

    void longWorkShowsItsProgressAndCanBeCancelled() {
        QWidget parent;
        QTimer user;
        connect(&user, &QTimer::timeout, [] {
            if (QWidget* dialog = QApplication::activeModalWidget()) dialog->close();
        });
        user.start(10);
        const Status outcome = runWithProgress(parent, "Waiting", [](RunControl& control) {
            while (!control.isCancelled()) QThread::yieldCurrentThread();
            return control.check();
        });
        QCOMPARE(outcome.error().kind, FailureKind::Cancelled);
    }

    void twoWindowsOnOneFileDoNotOverwriteEachOther() {
        WindowDriver first({"x = 1"});
        const QString path = saveAs(first, "s.stridescope");
        WindowDriver second;
        first.ignoreDialogs();
        second.drop(path);
        first.settle();
        first.addLine("by_first = 1");
        first.press("Ctrl+S");

        second.settle();
        second.addLine("by_second = 2");
        second.expectQuestion(QMessageBox::Cancel);
        second.press("Ctrl+S");
        second.expectAnswer("Save under another name");
        second.expectFileDialog(second.pathOf("mine"));
        second.press("Ctrl+S");
        QVERIFY(contentOfFile(path).contains("by_first") && !contentOfFile(path).contains("by_second"));
        QVERIFY(contentOfFile(second.pathOf("mine.stridescope")).contains("by_second"));

        second.drop(path);
        first.settle();
        first.addLine("again = 1");
        first.press("Ctrl+S");
        second.settle();
        second.expectAnswer("Replace it");
        second.press("Ctrl+S");
        QVERIFY(second.hasMetEveryDialog() && !contentOfFile(path).contains("again"));
    }

    void aNameWithADotGetsItsExtensionAndReplacesNothingUnasked() {
        WindowDriver driver({"x = 1"});
        const QString path = saveAs(driver, "week 1.2") + ".stridescope";
        QVERIFY(contentOfFile(path).contains("x = 1"));
        driver.press("Ctrl+N");
        driver.addLine("y = 2");
        for (const QMessageBox::StandardButton answer : {QMessageBox::Cancel, QMessageBox::Yes}) {
            driver.expectFileDialog(driver.pathOf("week 1.2"));
            driver.expectQuestion(answer);
            driver.press("Ctrl+S");
            QCOMPARE(contentOfFile(path).contains("y = 2"), answer == QMessageBox::Yes);
        }
    }

    void aNewerSessionIsRefusedAndNeverOverwritten() {
        WindowDriver driver({"x = 1"});
        const QString path = saveAs(driver, "s.stridescope");
        const QByteArray newer = contentOfFile(path).replace("\"version\": 1", "\"version\": 3");
        driver.writeFile("s.stridescope", newer);
        driver.drop(path);
        QVERIFY(driver.messages().value(0).contains("A newer Stridescope saved it"));
        QCOMPARE(driver.lines(), QStringList{"x = 1"});

        // Save leads to Save as, where the user insists on that name.
        driver.expectQuestion(QMessageBox::Ok);
        driver.expectDialog([&](QDialog& dialog) {
            QTimer::singleShot(0, &dialog, [&] { driver.clickButton("Yes"); });
            dialog.accept();
        });
        driver.press("Ctrl+S");
        QCOMPARE(driver.messages().filter("does not overwrite it").size(), 2);
        QCOMPARE(contentOfFile(path), newer);
    }

    void aRefusalWaitsToBeReadIfALauncherStartedIt() {
        WindowDriver driver;
        const QString path = driver.writeFile("s.stridescope", "{\"format\": \"stridescope-session\", \"version\": 3}");
        QProcess program;
        program.setProcessChannelMode(QProcess::MergedChannels);
        program.start(QCoreApplication::applicationDirPath() + "/../bin/stridescope", {"--alert", path});
        QTRY_VERIFY_WITH_TIMEOUT(program.peek(4096).contains("A newer Stridescope saved it"), 60'000);
        QVERIFY(!program.waitForFinished(500));
        program.kill();
        QVERIFY(program.waitForFinished());
    }

    void aSaveThatFailsSaysSoAndKeepsTheWindowOpen() {
        WindowDriver driver({"x = 1"});
        const QString path = saveAs(driver, "s.stridescope");
        const QByteArray old = contentOfFile(path);
        driver.window().workspace().addLines("#" + QString(1 << 19, u'-'));
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit tight{1 << 18, before.rlim_max};
        setrlimit(RLIMIT_FSIZE, &tight);
        driver.expectQuestion(QMessageBox::Save);
        const bool hasClosed = driver.window().close();
        setrlimit(RLIMIT_FSIZE, &before);
        QVERIFY(!hasClosed && driver.window().isWindowModified());
        QVERIFY(driver.messages().back().endsWith("It is unchanged."));
        QCOMPARE(contentOfFile(path), old);
    }

    void aTensorIsSavedOverTheFileThatItViews() {
        WindowDriver driver;
        const QString path = driver.writeTensors("a.npy", {"a = arange(3)"});
        driver.addLine("a = load('a.npy')[::-1]");
        driver.expectDialog([&](QDialog& dialog) {
            QTimer::singleShot(0, &dialog, [&] { driver.clickButton("Yes"); });
            dialog.accept();
        });
        driver.trigger("Save tensor as");
        QCOMPARE(cellsText(*Sheet({"load('" + path.toStdString() + "')"}).last().tensor()), "2 1 0");
        driver.press("F5");
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 1 2");
    }
};

STRIDESCOPE_SUITE(NothingLostTest);

}  // namespace stridescope::testing

#include "nothing_lost_test.moc"
