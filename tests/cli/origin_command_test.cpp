#include <QTest>

#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class OriginCommandTest : public QObject {
    Q_OBJECT

    CommandLine cli_;

private Q_SLOTS:
    void aNanLeadsToItsFileAndByte() {
        QCOMPARE(cli_.run({"eval", "-e", "a = tensor([[1.0, 4, -1], [9, 16, 25]])", "--save", "a=a.npy"}).status, 0);
        cli_.write("sheet.txt", "a = load('a.npy')\nt = a.T\ns = sqrt(t)\nr = s * 2\n");
        const auto outcome = cli_.run({"origin", "sheet.txt", "--name", "r", "--at", "2,0", "--json"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.json()["born"], 3);
        const QJsonArray sources = outcome.json()["sources"].toArray();
        QCOMPARE(sources.size(), 1);
        QCOMPARE(sources[0]["coordinate"], (QJsonArray{0, 2}));
        QCOMPARE(sources[0]["byte"], 136);
        QVERIFY(sources[0]["file"].toString().endsWith("a.npy"));
        QVERIFY(cli_.run({"origin", "sheet.txt", "--name", "r", "--at", "2,0"})
                    .output.contains("first made by sqrt in line 3"));
    }

    void aNameSeesTheWritesAfterIt() {
        const QStringList sheet{"origin", "-e", "x = zeros(3)", "-e", "x[2] = nan", "--json", "--at=-1"};
        QCOMPARE(cli_.run(sheet + QStringList{"--name", "x"}).json()["born"], 2);
        QCOMPARE(cli_.run(sheet + QStringList{"--line", "2"}).json()["born"], 2);
        QVERIFY(cli_.run(sheet + QStringList{"--line", "1"}).json()["born"].isNull());
    }

    void aWrongCoordinateIsWrongUsage() {
        for (const char* at : {"3", "0,0", "1.5", "99999999999999999999"}) {
            const auto outcome = cli_.run({"origin", "-e", "x = zeros(3)", "--name", "x", "--at", at});
            QCOMPARE(outcome.status, 2);
            QVERIFY(!outcome.messages.isEmpty());
        }
    }
};

STRIDESCOPE_SUITE(OriginCommandTest);

}  // namespace stridescope::testing

#include "origin_command_test.moc"
