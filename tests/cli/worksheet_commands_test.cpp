#include <QTest>
#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class WorksheetCommandsTest : public QObject {
    Q_OBJECT

    CommandLine cli_;

private Q_SLOTS:
    void evalDescribesEachLine() {
        const auto outcome = cli_.run({"eval", "-e", "x = full((2, 3), nan)", "-e", "# note", "-e", "y = x.T", "-e",
                                       "z = y + x", "-e", "-z", "--workers", "3", "--json"});
        QCOMPARE(outcome.status, 1);
        const QJsonArray lines = outcome.json()["lines"].toArray();
        QCOMPARE(lines.size(), 4);
        QCOMPARE(lines[1]["line"], 3);
        QCOMPARE(lines[1]["strides"], (QJsonArray{1, 3}));
        QCOMPARE(lines[1]["storage"], lines[0]["storage"]);
        QCOMPARE(lines[1]["fill"], "nan");
        QCOMPARE(lines[1]["workers"], 3);
        QCOMPARE(lines[3]["error"]["line"], 4);
        QCOMPARE(lines[3]["error"]["shapes"], (QJsonArray{QJsonArray{3, 2}, QJsonArray{2, 3}}));
        QVERIFY2(outcome.messages.contains("    z = y + x\n        ^^^^^\n"), qPrintable(outcome.messages));
    }

    void evalGivesValuesExactly() {
        const QString output = cli_.run({"eval", "--json", "-e", "2**64 + 1", "-e", "(-2**70, 0.5)", "-e",
                                         "[[2**64 + 3]]", "-e", "18_446_744_073_709_551_621", "-e", "arange(6).max()"})
                                   .output;
        for (const char* value : {"18446744073709551617}", "[-1180591620717411303424,0.5]",
                                  "\"[[18446744073709551619]]\"", "18446744073709551621}", "5,"})
            QVERIFY2(output.contains(QString("\"value\":") + value), value);
        QVERIFY(!cli_.run({"eval", "--json", "-e", "ones(1)"}).output.contains("\"value\""));
    }

    void leadingZerosAreDecimal() {
        const auto steps = [&](const QString& from, const QString& count) {
            return cli_.run({"trace", "-e", "arange(30)", "--line", "01", "--from", from, "--count", count, "--json"})
                .json()["steps"]
                .toArray();
        };
        QCOMPARE(steps("010", "09").size(), 9);
        QCOMPARE(steps("010", "09"), steps("10", "9"));
        QCOMPARE(steps("00", "+010"), steps("0", "10"));
    }

    void traceEndsAtTheFailingStep() {
        const auto outcome = cli_.run({"trace", "-e", "a = arange(3)", "-e", "r = a + as_strided(a, (3,), (2,))",
                                       "--name", "r", "--from", "1", "--json"});
        QCOMPARE(outcome.status, 1);
        const QJsonArray steps = outcome.json()["steps"].toArray();
        QCOMPARE(steps.size(), 2);
        QCOMPARE(steps[0]["write"], (QJsonObject{{"address", 1}, {"value", 3}}));
        QCOMPARE(steps[1]["reads"][1], (QJsonObject{{"address", 4}, {"code", 8}}));
        QVERIFY(steps[1]["write"].isNull());
    }

    void aReductionIsTracedWithItsResultSoFar() {
        const auto outcome = cli_.run(
            {"trace", "-e", "r = arange(100000).mean()", "--name", "r", "--from", "70000", "--count", "2", "--json"});
        const QJsonArray steps = outcome.json()["steps"].toArray();
        QCOMPARE(steps[0]["running"], 35000);
        QCOMPARE(steps[1]["running"], 35000.5);
        QVERIFY(steps[1]["write"].isNull());
    }

    void innerOperationsAndHugeResultsCanBeTraced() {
        const auto firstWrite = [&](const QStringList& arguments) {
            return cli_.run(QStringList{"trace", "--json"} + arguments).json().value("steps")[0]["write"]["value"];
        };
        QCOMPARE(firstWrite({"-e", "(arange(3) + 5) * 2", "--line", "1", "--node", "1"}), 5);
        QCOMPARE(firstWrite({"-e", "r = arange(10**13) + arange(4).sum()", "--name", "r", "--from", "1000000000000"}),
                 qint64{1'000'000'000'006});
    }

    void explainGivesTheScheduleAndTheMeasuredLeaves() {
        const QStringList sheet{"explain",   "-e", "r = bands(ones(3, 600, 800), depth=1) * 2", "--name", "r",
                                "--workers", "2"};
        const QJsonObject json = cli_.run(sheet + QStringList{"--json"}).json();
        QCOMPARE(json["schedule"]["tests"], (QJsonArray{true, true, true, true, true}));
        QCOMPARE(json["leaves"][1]["first"], 300);
        QVERIFY(json["leaves"][1]["end_ns"].toInteger() > json["leaves"][1]["start_ns"].toInteger());
        QVERIFY(cli_.run(sheet).output.contains("2 bands is at most 10"));
    }

    void aSavedSessionMovesWithItsFolder() {
        cli_.write("old/keep", "");
        QCOMPARE(cli_.run({"eval", "-e", "a = arange(3) * 7", "-e", "bad = (", "--save", "a=old/a.npz", "--save",
                           "bad=bad.npy"})
                     .status,
                 1);
        QVERIFY(!QFile::exists(cli_.pathOf("bad.npy")));
        QCOMPARE(cli_.run({"eval", "-e", "a = load('old/a.npz', 'a')", "--save-session", "old/s.stridescope"}).status,
                 0);
        QVERIFY(QDir().rename(cli_.pathOf("old"), cli_.pathOf("new")));
        const auto outcome =
            cli_.run({"eval", "new/s.stridescope", "-e", "(a + load('new/a.npz')).sum().item()", "--json"});
        QCOMPARE(outcome.json().value("lines")[1]["value"], 42);
    }

    void theReferencePageIsTheTableOfFunctions() {
        QFile page(QCoreApplication::applicationDirPath() + "/functions.md");
        QVERIFY(page.open(QIODevice::ReadOnly));
        QCOMPARE(QString::fromUtf8(page.readAll()), cli_.run({"functions"}).output);
    }

    void wrongUsageIsStatus2() {
        const std::vector<QStringList> cases{{},
                                             {"evel"},
                                             {"eval"},
                                             {"eval", "absent.txt"},
                                             {"eval", "-e", "1", "--workers", "0"},
                                             {"eval", "-e", "1", "--save", "x"},
                                             {"trace", "-e", "x = ones(1)"},
                                             {"trace", "-e", "x = ones(1)", "--name", "y"},
                                             {"explain", "-e", "n = 1", "--name", "n"}};
        for (const QStringList& arguments : cases) {
            const auto outcome = cli_.run(arguments);
            QVERIFY2(outcome.status == 2 && !outcome.messages.isEmpty(), qPrintable(arguments.join(' ')));
        }
        QVERIFY(cli_.run({"--version"}).output.startsWith("stridescope-cli "));
        QVERIFY(cli_.run({"trace", "--help"}).output.contains("--from"));
    }
};

STRIDESCOPE_SUITE(WorksheetCommandsTest);

}  // namespace stridescope::testing

#include "worksheet_commands_test.moc"
