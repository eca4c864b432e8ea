#include <QTest>

#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class DialectCommandsTest : public QObject {
    Q_OBJECT

    CommandLine cli_;

    QString lastDtype(const QStringList& arguments) const {
        return cli_.run(QStringList{"eval", "--json"} + arguments)
            .json()
            .value("lines")
            .toArray()
            .last()["dtype"]
            .toString();
    }

private Q_SLOTS:
    void theFlagSetsTheDialectAndOverridesASessions() {
        QCOMPARE(lastDtype({"-e", "x = zeros(2)"}), "float32");
        QCOMPARE(lastDtype({"-e", "x = zeros(2)", "--dialect", "numpy", "--save-session", "s.stridescope"}), "float64");
        QCOMPARE(lastDtype({"s.stridescope", "--save-session", "s.stridepack"}), "float64");
        QCOMPARE(lastDtype({"s.stridepack"}), "float64");
        QCOMPARE(lastDtype({"s.stridescope", "--dialect", "stridescope"}), "float32");
    }

    void everyCommandOfASheetTakesIt() {
        for (const QString command :
             {"eval", "code", "trace --line 1", "explain --line 1", "cache --line 1", "origin --line 1 --at 0"}) {
            const QStringList arguments = command.split(u' ') + QStringList{"-e", "x = ones(2) * 2", "--dialect"};
            QCOMPARE(cli_.run(arguments + QStringList{"torch"}).status, 0);
            const auto refused = cli_.run(arguments + QStringList{"jax"});
            QVERIFY2(refused.status == 2 && refused.messages.contains("numpy or torch, not 'jax'"),
                     qPrintable(command));
        }
    }

    void itIsHintedAtAndNeverGuessed() {
        cli_.write("w.py", "import numpy as np\nx = np.zeros(2)\n");
        QCOMPARE(lastDtype({"w.py"}), "float32");
        QVERIFY(cli_.run({"eval", "w.py"}).messages.contains("--dialect numpy"));
        QVERIFY(cli_.run({"eval", "w.py", "-e", "torch.ones(1)"}).messages.contains("--dialect torch"));
        QCOMPARE(cli_.run({"eval", "w.py", "--dialect", "stridescope"}).messages, "");
        QCOMPARE(cli_.run({"eval", "-e", "ones(1)"}).messages, "");
    }

    void differencesStandWithTheirLine() {
        const QStringList sheet{"eval", "-e", "x = arange(6).reshape(2, 3)", "-e", "y = x.T + 1"};
        const QJsonArray lines = cli_.run(sheet + QStringList{"--json"}).json()["lines"].toArray();
        QVERIFY(lines[0]["differences"].isUndefined());
        const QString difference = lines[1]["differences"][0].toString();
        QVERIFY2(difference.contains("NumPy"), qPrintable(difference));
        QVERIFY(cli_.run(sheet).output.contains("note: " + difference));
        QVERIFY(!cli_.run(sheet + QStringList{"--dialect", "numpy"}).output.contains("note: "));
    }

    void formatVersion2OpensInItsDialect() {
        const QString folder = QCoreApplication::applicationDirPath() + "/format-2/";
        for (const auto& [name, dtype] : {std::pair("numpy.stridescope", "float64"), {"torch.stridepack", "float32"}}) {
            const auto outcome = cli_.run({"eval", folder + name, "--json"});
            QCOMPARE(outcome.status, 0);
            const QJsonValue last = outcome.json().value("lines").toArray().last();
            QCOMPARE(last["dtype"], dtype);
            QCOMPARE(last["strides"], (QJsonArray{1, 3}));
        }
    }
};

STRIDESCOPE_SUITE(DialectCommandsTest);

}  // namespace stridescope::testing

#include "dialect_commands_test.moc"
