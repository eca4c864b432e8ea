#include <QProcess>
#include <QTest>
#include <csignal>

#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class WorksheetCommandsTest : public QObject {
    Q_OBJECT

    CommandLine cli_;

    QJsonArray stepsOf(const QString& expression) const {
        return cli_
            .run({"trace", "-e", "x = arange(10, 70, 10).reshape(2, 3)", "-e", expression, "--line", "2", "--json"})
            .json()["steps"]
            .toArray();
    }

    /// Each step as "the addresses read > the address written = its value".
    QString stepsText(const QString& expression) const {
        QStringList steps;
        for (const QJsonValue step : stepsOf(expression)) {
            QStringList reads;
            for (const QJsonValue read : step["reads"].toArray()) reads << QString::number(read["address"].toInt());
            steps << QString("%1>%2=%3")
                         .arg(reads.join(u','))
                         .arg(step["write"]["address"].toInt())
                         .arg(step["write"]["value"].toDouble());
        }
        return steps.join(u' ');
    }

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

    /// The texts are those of NumPy 2.5.
    void printShowsATensorAsNumPyDoes() {
        const std::vector<std::pair<QString, QString>> cases{
            {"arange(12).reshape(2, 2, 3) * -7",
             "[[[  0  -7 -14]\n"
             "  [-21 -28 -35]]\n"
             "\n"
             " [[-42 -49 -56]\n"
             "  [-63 -70 -77]]]\n"},
            {"arange(4) > 1", "[False False  True  True]\n"},
            {"tensor([0.5, 1 / 3, nan, -inf, 100], dtype=float64)",
             "[  0.5          0.33333333          nan         -inf 100.        ]\n"},
            {"tensor([0.1, 1e-5, 12.25], dtype=float32)", "[1.000e-01 1.000e-05 1.225e+01]\n"},
            {"tensor([1e100, 1.5], dtype=float64)", "[1.0e+100 1.5e+000]\n"},
            {"tensor([16672, 1], dtype=float16)", "[1.667e+04 1.000e+00]\n"},
            {"tensor([1.5, -2], dtype=float32).astype(complex64)", "[ 1.5+0.j -2. +0.j]\n"},
            {"arange(30) * 10",
             "[  0  10  20  30  40  50  60  70  80  90 100 110 120 130 140 150 160 170\n"
             " 180 190 200 210 220 230 240 250 260 270 280 290]\n"},
            {"arange(2000).reshape(50, 40).T",
             "[[   0   40   80 ... 1880 1920 1960]\n"
             " [   1   41   81 ... 1881 1921 1961]\n"
             " [   2   42   82 ... 1882 1922 1962]\n"
             " ...\n"
             " [  37   77  117 ... 1917 1957 1997]\n"
             " [  38   78  118 ... 1918 1958 1998]\n"
             " [  39   79  119 ... 1919 1959 1999]]\n"},
            {"tensor(1e7, dtype=float32)", "1e+07\n"},
            {"zeros(2, 0)", "[]\n"},
        };
        for (const auto& [expression, text] : cases)
            QCOMPARE(cli_.run({"eval", "-e", "x = " + expression, "--print", "x"}).output, text);
    }

    void printShowsTheLastValuesOfNamesThatDidNotFail() {
        const auto outcome = cli_.run({"eval", "-e", "x = arange(2)", "-e", "x[0] = 7", "-e", "n = x.shape", "-e",
                                       "bad = (", "--print", "x", "--print", "n", "--print", "bad", "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.json()["printed"], (QJsonObject{{"x", "[7 1]"}, {"n", "(2,)"}}));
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

    void aReductionAlongAnAxisWritesItsResultSoFar() {
        QCOMPARE(stepsText("x.sum(axis=0)"), "0>0=10 1>1=20 2>2=30 3>0=50 4>1=70 5>2=90");
        QCOMPARE(stepsText("x.mean(axis=1)"), "0>0=10 1>0=15 2>0=20 3>1=40 4>1=45 5>1=50");
        QCOMPARE(stepsText("x.cumsum(axis=1)"), "0>0=10 1>1=30 2>2=60 3>3=40 4>4=90 5>5=150");
        QCOMPARE(stepsOf("x.sum(axis=0)").at(4)["running"], 70);
    }

    void lookupsAndPiecesNameWhatTheyRead() {
        QCOMPARE(stepsText("x[:, [2, 0]]"), "0,2>0=30 1,0>1=10 0,5>2=60 1,3>3=40");
        QCOMPARE(stepsText("concatenate([x[:, :1], x[:, 2:] + 1], axis=1)"), "0>0=10 3>2=40 0>1=31 1>3=61");
        QCOMPARE(stepsOf("concatenate([x, x])").at(6)["operand"], 1);
    }

    void aProductIsTracedWithoutBeingComputed() {
        QCOMPARE(stepsText("x @ x[0]"), "0,0>0=100 1,1>0=500 2,2>0=1400 3,0>1=400 4,1>1=1400 5,2>1=3200");
        // Its 10^15 steps would take days.
        const auto outcome = cli_.run({"trace", "-e", "a = ones(1).expand(100000, 100000)", "-e", "c = a @ a", "--name",
                                       "c", "--from", "999999999999999", "--json"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.json().value("steps")[0]["write"],
                 (QJsonObject{{"address", qint64{9'999'999'999}}, {"value", 100'000}}));
    }

    void theOtherCommandsFollowAProduct() {
        const QStringList sheet{"-e",     "a = arange(6).reshape(2, 3)",
                                "-e",     "b = ones(3, 2, dtype=int64)",
                                "-e",     "c = a @ b",
                                "--name", "c",
                                "--json"};
        QCOMPARE(cli_.run(QStringList{"origin", "--at", "1,0"} + sheet).json()["sources"].toArray().size(), 6);
        QCOMPARE(cli_.run(QStringList{"cache"} + sheet).json()["misses"], 3);
        QCOMPARE(cli_.run(QStringList{"explain"} + sheet).json()["kind"], "product");
    }

    void aLongProductGivesItsPredictionAndCanBeInterrupted() {
        QProcess process;
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.setChildProcessModifier([] { std::signal(SIGINT, SIG_DFL); });
        process.start(QCoreApplication::applicationDirPath() + "/../bin/stridescope-cli",
                      {"eval", "-e", "a = ones(1).expand(10000, 100000)", "-e", "c = a @ a.T", "--save",
                       "a=" + cli_.pathOf("a.npy")});
        QTRY_VERIFY_WITH_TIMEOUT(process.peek(4096).contains("line 2 is predicted to take"), 120'000);
        kill(static_cast<pid_t>(process.processId()), SIGINT);
        QVERIFY(process.waitForFinished());
        QVERIFY(!QFile::exists(cli_.pathOf("a.npy")));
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

    void explainCountsSharedCacheLines() {
        const auto explained = [&](const QString& subscript) {
            const QString block = "for t in prange(2):\n    for i in range(512):\n        x[" + subscript + "] = 1";
            return cli_
                .run({"explain", "-e", "x = zeros(1024)", "-e", block, "--line", "2", "--workers", "2", "--json"})
                .json();
        };
        QCOMPARE(explained("512 * t + i").value("shared_cache_lines"), 0);
        const QJsonObject interleaved = explained("2 * i + t");
        QCOMPARE(interleaved["shared_cache_lines"], 64);
        QCOMPARE(interleaved["partition"][1]["first"], 512);
        QVERIFY(explained("i").value("shared_cache_lines").isNull());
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
                                             {"eval", "-e", "x = ones(1)", "--print", "y"},
                                             {"eval", "-e", "x = ones(1).expand(*(6,) * 9)", "--print", "x"},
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
