#include <QDir>
#include <QTest>

#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class DiffCommandTest : public QObject {
    Q_OBJECT

    CommandLine cli_;

    void save(const QString& path, const QString& expression) {
        QCOMPARE(cli_.run({"eval", "-e", "x = " + expression, "--save", "x=" + path}).status, 0);
    }

private Q_SLOTS:
    void initTestCase() {
        QVERIFY(QDir().mkpath(cli_.pathOf("ref")) && QDir().mkpath(cli_.pathOf("port")));
        for (const QString layer : {"1", "2", "10", "11"})
            save("ref/layers." + layer + ".npy", "randn(8, 8, seed=" + layer + ")");
        save("port/blk.1.npy", "randn(8, 8, seed=1)");
        save("port/blk.2.npy", "randn(8, 8, seed=2).T");
        save("port/blk.10.npy", "randn(8, 8, seed=10) + eye(8) / 4");
        cli_.write("port/blk.11.npy", "\x93NUMPY");
    }

    void pairsRenamesAndPointsOutTheFirst() {
        const auto outcome = cli_.run({"diff", "ref", "port", "--rename", "blk=layers", "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.json()["first_to_differ"], "layers.2");
        const QJsonArray pairs = outcome.json()["pairs"].toArray();
        QCOMPARE(pairs[0]["equal"], true);
        QCOMPARE(pairs[1]["fixes"][0]["expression"], "b.permute(1, 0)");
        QCOMPARE(pairs[2]["mismatches"], 8);
        QCOMPARE(pairs[2]["passing_atol"], 0.25);
        QCOMPARE(pairs[3]["error"]["kind"], "FileError");
    }

    void noCommandGuessesInSilence() {
        cli_.write("plain.tsv", "1.5\t2\n3\t4\n");
        cli_.write("dirty.tsv", "about 1.5\t2\n3\t4\n");
        const QString messages = cli_.run({"diff", "plain.tsv", "dirty.tsv"}).messages;
        QVERIFY2(messages.contains("dirty of B: The values begin on line 2") && !messages.contains("of A"),
                 qPrintable(messages));
        QVERIFY(cli_.run({"diff", "dirty.tsv:dirty", "plain.tsv"}).messages.contains("dirty of A: The values begin"));
        for (const QStringList& command : {QStringList{"eval"}, {"code"}, {"trace", "--name", "x"}}) {
            QVERIFY(cli_.run(command + QStringList{"-e", "x = load('dirty.tsv') * 2"})
                        .messages.contains("line 1: The values begin on line 2"));
            QCOMPARE(cli_.run(command + QStringList{"-e", "x = load('plain.tsv').T"}).messages, "");
        }
    }

    void speaksToPeople() {
        const QString unpaired = cli_.run({"diff", "ref", "port"}).output;
        QVERIFY2(unpaired.contains("only in B") && unpaired.contains("--rename \"blk=layers\""), qPrintable(unpaired));
        const QString paired = cli_.run({"diff", "ref", "port", "--rename", "blk=layers"}).output;
        QVERIFY2(paired.contains("layers.2 is the first to differ\n  The suspect is the reference transposed.\n"),
                 qPrintable(paired));
    }

    void takesMembersAndTolerances() {
        QCOMPARE(cli_.run({"diff", "ref:layers.1", "port/blk.1.npy"}).status, 0);
        QCOMPARE(cli_.run({"diff", "ref:layers.10", "port:blk.10"}).status, 1);
        QCOMPARE(cli_.run({"diff", "ref:layers.10", "port:blk.10", "--atol", "0.26"}).status, 0);
    }

    void tellsIdenticalFromClose() {
        save("zeros.npy", "zeros(4)");
        save("small.npy", "full((4,), 2e-6)");
        QVERIFY(cli_.run({"diff", "zeros.npy", "zeros.npy"}).output.contains("identical"));
        const auto outcome = cli_.run({"diff", "small.npy", "zeros.npy"});
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.output.contains("close: off by up to 2e-06, within rtol 1.3e-06 and atol 1e-05"),
                 qPrintable(outcome.output));
    }

    void pairsByValuesAndFollowsTheDrift() {
        const auto outcome = cli_.run({"diff", "ref", "port", "--drift", "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.json()["pairs"][1]["name_in_b"], "blk.2");
        QCOMPARE(outcome.json()["pairs"][1]["view_of_b"], "b.permute(1, 0)");
        QCOMPARE(outcome.json()["pairs"][1]["paired_by"], "values");
        QCOMPARE(outcome.json()["only_in_a"].toArray(), QJsonArray{"layers.11"});
        QCOMPARE(cli_.run({"diff", "ref:layers.10", "port:blk.10", "--drift"}).status, 1);
        QCOMPARE(cli_.run({"diff", "ref:layers.10", "port:blk.10", "--drift", "--precision", "float8_e4m3fn"}).status,
                 0);
    }

    void aRawSideTakesWhatTheFlagsLeaveOpen() {
        save("bytes.npy", "tensor([[1, 2, 3], [4, 5, 6]], dtype=uint8)");
        cli_.write("plain.bin", "\1\2\3\4\5\6");
        cli_.write("wide.bin", QByteArray::fromHex("010002000300040005000600"));
        cli_.write("headed.bin", "\7\1\2\3\4\5\6");
        QCOMPARE(cli_.run({"diff", "bytes.npy", "plain.bin"}).status, 0);
        QCOMPARE(cli_.run({"diff", "wide.bin", "bytes.npy", "--dtype", "int16"}).status, 0);
        QVERIFY(cli_.run({"diff", "bytes.npy", "wide.bin"}).messages.contains("2 bytes for each"));
        QCOMPARE(cli_.run({"diff", "bytes.npy", "headed.bin"}).status, 1);
        QCOMPARE(cli_.run({"diff", "bytes.npy", "headed.bin", "--offset", "1"}).status, 0);
        QCOMPARE(
            cli_.run({"diff", "bytes.npy", "plain.bin", "--shape", "3,2", "--json"}).json()["pairs"][0]["shapes"][1],
            (QJsonArray{3, 2}));
        QCOMPARE(cli_.run({"diff", "plain.bin", "plain.bin", "--dtype", "int16"}).status, 0);
        QCOMPARE(cli_.run({"diff", "plain.bin", "plain.bin"}).status, 2);
        QCOMPARE(cli_.run({"diff", "ref", "plain.bin"}).status, 2);
    }

    void refusesWhatItCannotUse() {
        for (const QStringList& arguments : {QStringList{"ref", "missing"},
                                             {"ref:layers.3", "port"},
                                             {"ref:layers.11", "port:blk.11"},
                                             {"ref", "port", "--rtol", "-1"},
                                             {"ref", "port", "--rename", "blk"},
                                             {"ref", "port", "--pair", "luck"},
                                             {"ref", "port", "--dtype", "int8"},
                                             {"ref", "port", "--drift", "--precision", "int8"},
                                             {"ref", "port", "--order", "size"}}) {
            const auto outcome = cli_.run(QStringList{"diff"} + arguments);
            QCOMPARE(outcome.status, 2);
            QVERIFY(outcome.output.isEmpty() && !outcome.messages.isEmpty());
        }
    }
};

STRIDESCOPE_SUITE(DiffCommandTest);

}  // namespace stridescope::testing

#include "diff_command_test.moc"
