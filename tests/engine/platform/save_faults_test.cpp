#include <linux/capability.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <QProcess>
#include <QScopeGuard>
#include <QTest>

#include "engine/platform/replace_file.h"
#include "engine/session/session.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

/// The real command line, saving over a file that it is reading from at the time.
class SaveOverItself {
public:
    struct Outcome {
        bool wasKilled = false;
        int status = 0;
        std::string messages;
    };

    explicit SaveOverItself(const QString& name) : name_(name.toStdString()) {
        const bool isSession = name.contains(".stride");
        const QString values = "x = arange(5000, dtype=int32)";
        if (isSession) {
            run({"-e", values, "--save", "x=data.npy"});
            run({"-e", "x = load('data.npy')  # " + QString(20'000, u'-'), "--save-session", name});
            arguments_ = {name, "-e", "y = x + 1", "--save-session", name};
        } else {
            run({"-e", values, "--save", "x=" + name});
            arguments_ = {"-e", QString("x = load('%1')[::-1]").arg(name), "--save", "x=" + name};
        }
        old_ = folder_.read(name_);
        names_ = folder_.names();
        save();
        new_ = meaning();
        restore();
    }

    const Folder& folder() const { return folder_; }
    Index bytes() const { return std::ssize(old_); }
    void restore() const { folder_.write(name_, old_); }
    bool isOld() const { return folder_.read(name_) == old_; }
    bool isNew() const { return !isOld() && meaning() == new_; }
    Index strays() const { return std::ssize(folder_.names()) - std::ssize(names_); }

    Outcome save(const QMap<QString, int>& faults = {}, const std::function<void()>& inChild = {}) const {
        return run(arguments_, faults, inChild);
    }

private:
    Outcome run(const QStringList& arguments, const QMap<QString, int>& faults = {},
                const std::function<void()>& inChild = {}) const {
        const QString here = QCoreApplication::applicationDirPath();
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("LD_PRELOAD", here + "/libfault_shim.so");
        environment.insert("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0");
        for (const QString& variable : faults.keys()) environment.insert(variable, QString::number(faults[variable]));
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(QString::fromStdString(folder_.path()));
        process.setChildProcessModifier(inChild);
        process.start(here + "/../bin/stridescope-cli", QStringList{"eval", "--workers", "1"} + arguments);
        process.waitForFinished();
        return {process.exitStatus() == QProcess::CrashExit, process.exitCode(),
                process.readAllStandardError().toStdString()};
    }

    /// Archives hold the time, so their bytes cannot be compared.
    std::string meaning() const {
        if (name_.ends_with(kPackExtension)) {
            return readSession(folder_ / name_).and_then(sessionText).value_or("") +
                   loadedText(folder_ / name_ / "data/data.npy");
        }
        return name_.ends_with(".npz") ? loadedText(folder_ / name_, "x") : folder_.read(name_);
    }

    Folder folder_;
    std::string name_;
    QStringList arguments_;
    std::string old_;
    std::string new_;
    std::vector<std::string> names_;
};

}  // namespace

class SaveFaultsTest : public QObject {
    Q_OBJECT

    QMap<QString, int> injected_;

    static void everyKindOfFile() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"a.stridescope", "a.stridepack", "a.npy", "a.npz", "a.safetensors"})
            QTest::newRow(name) << name;
    }

private Q_SLOTS:
    void aKillAtAnyStepLeavesAWholeFile_data() { everyKindOfFile(); }
    void aKillAtAnyStepLeavesAWholeFile() {
        QFETCH(QString, name);
        const SaveOverItself file(name);
        for (const int needsName : {0, 1}) {
            std::string steps;
            for (int step = 1;; ++step) {
                file.restore();
                const auto outcome = file.save({{"FAULT_STEP", step}, {"FAULT_NO_TMPFILE", needsName}});
                if (!outcome.wasKilled) break;
                ++injected_["kills"];
                const bool wasRenamed = steps.find("rename") != std::string::npos;
                QVERIFY2(wasRenamed ? file.isNew() : file.isOld(), outcome.messages.c_str());
                QVERIFY(file.strays() <= 1);
                steps += outcome.messages;
            }
            VERIFY_HAS(steps, "fault in write\nfault in fsync\n");
            VERIFY_HAS(steps, "fault in rename\nfault in open\nfault in fsync\n");
            QVERIFY(file.isNew());
            QCOMPARE(file.strays(), 0);
        }
    }

    void anErrorAtAnyStepIsTold_data() { everyKindOfFile(); }
    void anErrorAtAnyStepIsTold() {
        struct Fault {
            int error;
            int lasts;
            int needsName;
            const char* cause;
        };
        QFETCH(QString, name);
        const SaveOverItself file(name);
        for (const Fault& fault :
             {Fault{ENOSPC, 1, 0, "the disk is full"}, Fault{EROFS, 1, 1, "the disk is read-only"},
              Fault{EIO, 0, 0, "the disk reports an error"}, Fault{EDQUOT, 0, 1, "your disk quota is used up"}}) {
            int refusals = 0;
            for (int step = 1;; ++step) {
                file.restore();
                const auto outcome = file.save({{"FAULT_STEP", step},
                                                {"FAULT_ERRNO", fault.error},
                                                {"FAULT_LASTS", fault.lasts},
                                                {"FAULT_NO_TMPFILE", fault.needsName}});
                QVERIFY(!outcome.wasKilled);
                if (!outcome.messages.starts_with("fault in")) break;
                ++injected_["failed calls"];
                QVERIFY2(outcome.status == 0 ? file.isNew() : file.isOld(), outcome.messages.c_str());
                QCOMPARE(file.strays(), 0);
                if (outcome.status == 0) continue;
                ++refusals;
                VERIFY_HAS(outcome.messages, fmt::format("{}: {}. It is unchanged.", name.toStdString(), fault.cause));
            }
            QVERIFY(refusals >= 4);
        }
    }

    void aLimitOnTheSizeIsTold_data() { everyKindOfFile(); }
    void aLimitOnTheSizeIsTold() {
        QFETCH(QString, name);
        const SaveOverItself file(name);
        Dice dice(6);
        for (int round = 0; round < 8; ++round) {
            const rlim_t most = round == 0 ? 0 : round == 1 ? file.bytes() - 1 : dice.between(1, file.bytes() - 1);
            const auto outcome = file.save({}, [most] {
                const rlimit limit{most, most};
                setrlimit(RLIMIT_FSIZE, &limit);
            });
            ++injected_["size limits"];
            VERIFY_HAS(outcome.messages, "larger than a file may be here. It is unchanged.");
            QVERIFY(outcome.status != 0 && file.isOld() && file.strays() == 0);
        }
    }

    void whatIsReadOnlyIsLeftAlone_data() { everyKindOfFile(); }
    void whatIsReadOnlyIsLeftAlone() {
        namespace fs = std::filesystem;
        QFETCH(QString, name);
        const SaveOverItself file(name);
        // Without this capability, permissions bind root too.
        const auto asAnyUser = [] { prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); };
        for (const fs::path& locked : {file.folder().path(), file.folder() / name.toStdString()}) {
            fs::permissions(locked, fs::perms(0500));
            const auto unlock = qScopeGuard([&] { fs::permissions(locked, fs::perms(0700)); });
            const auto outcome = file.save({}, asAnyUser);
            ++injected_["read-only"];
            VERIFY_HAS(outcome.messages,
                       fs::is_directory(locked) ? "you may not write in its folder" : "it is read-only");
            QVERIFY(outcome.status != 0 && file.isOld() && file.strays() == 0);
        }
    }

    void theDraftOfASaveThatLivesIsNotSweptAway() {
        const Folder folder;
        folder.write(".stridescope-0000dead.tmp", "half");
        QFile alive(folder.write(".stridescope-000a11fe.tmp", "half"));
        QVERIFY(alive.open(QIODevice::ReadWrite) && flock(alive.handle(), LOCK_EX) == 0);
        QVERIFY(platform::replaceFileWith(folder / "a", "new"));
        QCOMPARE(folder.names(), (std::vector<std::string>{".stridescope-000a11fe.tmp", "a"}));
    }

    void cleanupTestCase() { qInfo() << "Faults injected:" << injected_; }
};

STRIDESCOPE_SUITE(SaveFaultsTest);

}  // namespace stridescope::testing

#include "save_faults_test.moc"
