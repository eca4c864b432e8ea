#include <QFile>
#include <QTest>

#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// No command loses a file, or the work that it was asked to save.
class SavingTest : public QObject {
    Q_OBJECT

    std::optional<CommandLine> cli_;

    int statusOf(const QString& words) const { return cli_->run(words.split(u' ')).status; }
    bool exists(const QString& name) const { return QFile::exists(cli_->pathOf(name)); }
    QByteArray contentOf(const QString& name) const {
        QFile file(cli_->pathOf(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

private Q_SLOTS:
    void init() {
        cli_.emplace().write("w.py", "d = load('d.npy')\ne = load('s-data.npz')\nz = zeros(2)\n");
        QCOMPARE(statusOf("eval -e x=arange(3) --save x=d.npy --save x=s-data.npz"), 0);
    }

    void aRefusedOutputStopsAllWriting() {
        const auto inputs = [&] { return contentOf("w.py") + contentOf("d.npy") + contentOf("s-data.npz"); };
        const QByteArray before = inputs();
        for (const char* words :
             {"code w.py --output w.py", "code w.py --output ./d.npy", "code w.py -e r=rand(9999) --output s.py",
              "eval w.py --save z=a.npy --save-session d.npy", "eval w.py --save z=a.npy --save-session w.py",
              "eval w.py --save z=a.npy --save z=d.npy", "eval w.py --save z=a.npy --save-session a.npy"}) {
            QVERIFY2(statusOf(words) == 2, words);
            QVERIFY2(inputs() == before && !exists("a.npy") && !exists("s.py"), words);
        }
    }

    void aTensorAndASessionReplaceThemselves() {
        const QByteArray before = contentOf("d.npy");
        QCOMPARE(statusOf("eval w.py -e d+=1 --save d=d.npy --save-session s.stridescope"), 0);
        QVERIFY(contentOf("d.npy") != before);
        QCOMPARE(statusOf("eval s.stridescope -e later=1 --save-session s.stridescope"), 0);
        QVERIFY(contentOf("s.stridescope").contains("later=1"));
        QCOMPARE(statusOf("eval w.py --save-session p.stridepack"), 0);
        QCOMPARE(statusOf("eval p.stridepack --save-session p.stridepack"), 0);
        QCOMPARE(statusOf("code w.py --output s.py"), 0);
    }

    void aFailedMemberLeavesTheOldArchive() {
        const QString saves = " --save a=two.npz --save b=two.npz";
        QCOMPARE(statusOf("eval -e a=ones(2) -e b=unknown" + saves), 1);
        QVERIFY(exists("two.npz"));
        QCOMPARE(statusOf("eval -e a=ones(2) -e b=ones(3)" + saves), 0);
        const QByteArray whole = contentOf("two.npz");
        for (const QString failing : {"b=unknown", "b=ones(10**15)"}) {
            QCOMPARE(statusOf("eval -e a=ones(2) -e " + failing + saves), 1);
            QCOMPARE(contentOf("two.npz"), whole);
        }
    }

    void filesAreWrittenEvenIfNobodyReadsTheOutput() {
        // The heading makes a note on standard error, and the many lines overflow any buffer.
        cli_->write("m.csv", "a,b\n1,2\n");
        cli_->write("long.py", "x = load('m.csv')\n" + QByteArray("x = x + 1\n").repeated(300));
        cli_->closeOutputs();
        statusOf("eval long.py -e bad=unknown --save bad=bad.npy --save x=x.npy --save-session s.stridescope");
        statusOf("code long.py --output s.py");
        for (const char* name : {"x.npy", "s.stridescope", "s.py"}) QVERIFY2(exists(name), name);
    }
};

STRIDESCOPE_SUITE(SavingTest);

}  // namespace stridescope::testing

#include "saving_test.moc"
