#include <QProcess>
#include <QSocketNotifier>

#include "tests/desktop/window_driver.h"
#include "tests/support/command_line.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

/// Set for the child process that is to be killed: the folder in which its copies are kept.
constexpr const char* kDoomedHome = "STRIDESCOPE_DOOMED_HOME";

QStringList keptCopies(const QString& pattern = "*.unsaved") {
    return QDir(Autosave::folder()).entryList({pattern}, QDir::Files | QDir::Hidden);
}

QByteArray keptText() {
    return contentOfFile(QDir(Autosave::folder()).filePath(keptCopies().value(0)));
}

/// Runs it until a copy of its work holds this text, and kills it.
bool killOnceKept(QProcess& process, const QByteArray& text) {
    process.start();
    const bool wasKept = QTest::qWaitFor([&] { return keptText().contains(text); }, 60'000);
    process.kill();
    return process.waitForFinished() && process.exitStatus() == QProcess::CrashExit && wasKept;
}

const QByteArray kOneLineSession =
    "{\"format\": \"stridescope-session\", \"version\": 1, \"lines\": [\"x = load('a.npy')\"]}";

}  // namespace

class RecoveryTest : public QObject {
    Q_OBJECT

    /// The real program, killed with a line added to this session.
    static bool crashWhileEditing(const QString& session) {
        QProcess program;
        program.setProgram(QCoreApplication::applicationDirPath() + "/../bin/stridescope");
        program.setArguments({session, "-e", "y = x + 5", "--dialect", "numpy"});
        return killOnceKept(program, "x + 5");
    }

private Q_SLOTS:
    void initTestCase() {
        if (!qEnvironmentVariableIsSet(kDoomedHome)) return;
        qputenv("XDG_DATA_HOME", qgetenv(kDoomedHome));
        WindowDriver driver({"a = 1", "b = 2"});
        driver.window().sessions().startAutosave();
        driver.addLine("c = 3");
        driver.type("d = half typ");
        // The input closes only if the parent ends without having killed this process.
        QEventLoop untilKilled;
        const QSocketNotifier input(fileno(stdin), QSocketNotifier::Read);
        connect(&input, &QSocketNotifier::activated, &untilKilled, &QEventLoop::quit);
        untilKilled.exec();
    }

    void init() { QDir(Autosave::folder()).removeRecursively(); }

    void untitledWorkAndItsDraftOutliveAKill() {
        WindowDriver driver;
        QProcess child;
        child.setProgram(QCoreApplication::applicationFilePath());
        child.setArguments({"recovery_test"});
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert(kDoomedHome, qEnvironmentVariable("XDG_DATA_HOME"));
        environment.insert("TMPDIR", driver.pathOf("."));
        child.setProcessEnvironment(environment);
        QVERIFY(killOnceKept(child, "half typ"));

        driver.window().sessions().startAutosave();
        QVERIFY(driver.notice("Unsaved work").contains("an untitled session"));
        driver.clickButton("Recover");
        QCOMPARE(driver.lines(), (QStringList{"a = 1", "b = 2", "c = 3", "d = half typ"}));
        QVERIFY(driver.window().isWindowModified() && driver.notice("Unsaved work").isEmpty());
        QCOMPARE(keptCopies().size(), 1);
        driver.expectQuestion(QMessageBox::Discard);
        QVERIFY(driver.window().close());
        QCOMPARE(keptCopies("*"), QStringList());
    }

    void recoveredWorkGoesBackToItsFile() {
        WindowDriver driver;
        driver.writeTensors("talk/a.npy", {"a = arange(2)"});
        const QString path = driver.writeFile("talk/s.stridescope", kOneLineSession);
        QVERIFY(crashWhileEditing(path));
        QCOMPARE(contentOfFile(path), kOneLineSession);
        QCOMPARE(QDir(driver.pathOf("talk")).entryList(QDir::Files | QDir::Hidden).size(), 2);

        driver.window().sessions().startAutosave();
        driver.clickButton("Later");
        QVERIFY(driver.notice("Unsaved work").isEmpty());
        driver.window().sessions().startAutosave();
        QVERIFY(driver.notice("Unsaved work").contains("s.stridescope"));
        driver.clickButton("Recover");
        QCOMPARE(cellsText(*driver.selection().evaluation()->lines().back()->tensor()), "5 6");
        QCOMPARE(driver.document().worksheet().settings.dialect, Dialect::NumPy);
        driver.press("Ctrl+S");
        QVERIFY(driver.messages().isEmpty() && contentOfFile(path).contains("x + 5"));
        QCOMPARE(keptCopies("*"), QStringList());
    }

    void recoveredWorkDoesNotOverwriteWhatWasSavedSince() {
        WindowDriver driver;
        const QString path = driver.writeFile("s.stridescope", kOneLineSession);
        QVERIFY(crashWhileEditing(path));
        driver.writeFile("s.stridescope", kOneLineSession + "\n");
        driver.window().sessions().startAutosave();
        driver.clickButton("Recover");
        driver.press("Ctrl+S");
        QVERIFY(driver.messages().value(0).contains("was changed by another"));
        QCOMPARE(contentOfFile(path), kOneLineSession + "\n");
    }

    void onlyOneWindowIsOfferedTheWorkAndMayDiscardIt() {
        WindowDriver first;
        QVERIFY(crashWhileEditing(first.writeFile("s.stridescope", kOneLineSession)));
        first.window().sessions().startAutosave();
        WindowDriver second;
        second.window().sessions().startAutosave();
        QVERIFY(second.notice("Unsaved work").isEmpty());
        second.ignoreDialogs();
        first.expectQuestion(QMessageBox::Discard);
        first.clickButton("Discard");
        QCOMPARE(keptCopies("*"), QStringList());
    }

    void theWorkOfAWindowThatLivesIsNoCrash() {
        WindowDriver first;
        first.window().sessions().startAutosave();
        first.addLine("a = 1");
        QTRY_COMPARE(keptCopies().size(), 1);
        QFile lock(QDir(Autosave::folder()).filePath(keptCopies("*.lock").at(0)));
        QVERIFY(lock.open(QIODevice::ReadWrite));
        QVERIFY(lock.setFileTime(QDateTime::currentDateTime().addDays(-3), QFile::FileModificationTime));

        WindowDriver second;
        second.window().sessions().startAutosave();
        QVERIFY(second.notice("Unsaved work").isEmpty());
        second.addLine("b = 2");
        QTRY_COMPARE(keptCopies().size(), 2);
        second.document().undoStack().undo();
        QCOMPARE(keptCopies().size(), 1);
        QVERIFY(keptText().contains("a = 1"));
    }

    void neitherOpeningNorABatchRunKeepsACopy() {
        WindowDriver driver;
        driver.window().sessions().startAutosave();
        const QString path = driver.writeFile("s.stridescope", kOneLineSession);
        driver.drop(path);
        const CommandLine program("stridescope");
        program.run({path, "-e", "y = ones(3)", "--screenshot", "a.png", "--export", "a.svg"});
        QVERIFY(QFile::exists(program.pathOf("a.png")));
        driver.settle();
        QVERIFY(!driver.window().sessions().autosave().isCopyDue());
        QVERIFY(!QFileInfo::exists(Autosave::folder()));
    }

    void aCopyThatCannotBeKeptIsReported() {
        WindowDriver driver;
        const QByteArray home = qgetenv("XDG_DATA_HOME");
        const auto restore = qScopeGuard([&] { qputenv("XDG_DATA_HOME", home); });
        qputenv("XDG_DATA_HOME", driver.writeFile("no folder", "").toUtf8());
        driver.window().sessions().startAutosave();
        driver.addLine("a = 1");
        QTRY_VERIFY(driver.notice("Trouble").contains("No copy of your unsaved work"));
    }

    void aCopyOfANewerVersionIsLeftAlone() {
        QVERIFY(QDir().mkpath(Autosave::folder()));
        WindowDriver driver;
        const QByteArray newer = "{}\n" + QByteArray(kOneLineSession).replace(": 1,", ": 3,");
        QVERIFY(QFile::copy(driver.writeFile("newer", newer), Autosave::folder() + "/newer.unsaved"));
        driver.window().sessions().startAutosave();
        QVERIFY(driver.notice("Unsaved work").isEmpty());
        QVERIFY(driver.window().close());
        QCOMPARE(keptText(), newer);
    }
};

STRIDESCOPE_SUITE(RecoveryTest);

}  // namespace stridescope::testing

#include "recovery_test.moc"
