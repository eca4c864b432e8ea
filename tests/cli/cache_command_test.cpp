#include <QTest>

#include "tests/support/command_line.h"
#include "tests/support/suite.h"

using namespace stridescope::testing;

class CacheCommandTest : public QObject {
    Q_OBJECT

    static CommandLine::Outcome cache(const QStringList& flags) {
        return CommandLine().run(
            QStringList{"cache", "-e", "x = zeros(64, 64)", "-e", "c = x.T.contiguous()", "-e", "bad = x.view(5)"} +
            flags);
    }

private Q_SLOTS:
    void countsBothOrders() {
        const QJsonObject written = cache({"--name", "c", "--cache", "1024,64,2", "--json"}).json();
        QCOMPARE(written["accesses"].toInt(), 8192);
        QCOMPARE(written["streams"][0]["misses"].toInt(), 4096);
        QCOMPARE(written["compulsory"].toInt(), 512);
        QCOMPARE(written["tensors"][0]["capacity"].toInt(), 4096 - 256);
        QCOMPARE(written["streams"][0]["bytes_per_step"][1].toInt(), 256);
        QVERIFY(written["cause"].toString().contains("moves x.T by 256 bytes"));
        const QJsonObject run = cache({"--name", "c", "--order", "run", "--json"}).json();
        QCOMPARE(run["misses"].toInt(), 512);
        QVERIFY(cache({"--name", "x"}).output.contains("4,096 accesses: 3,840 hits, 256 misses"));
    }

    // The misses are those of a list for each set, in Python.
    void sweepsOrdersAndTileSizes() {
        const auto sweep = [](const QString& flag) {
            return CommandLine()
                .run({"cache", "-e", "a = ones(32, 32)", "-e", "t = zeros(32, 32)", "-e",
                      "for i in range(32):\n for j in range(32):\n  t[i, j] = a[j, i]", "--line", "3", "--cache",
                      "1024,32,4", "--json", flag})
                .json();
        };
        const QJsonObject orders = sweep("--all-orders");
        QCOMPARE(orders["variants"][1]["name"].toString(), "j i");
        QCOMPARE(orders["variants"][1]["misses"].toInt(), 1152);
        QVERIFY(orders["variants"][1]["seconds"].toDouble() > 0);
        const QJsonObject tiles = sweep("--tile-sweep");
        QCOMPARE(tiles["variants"][3]["tile"].toInt(), 8);
        QCOMPARE(tiles["variants"][3]["misses"].toInt(), 468);
        QCOMPARE(cache({"--name", "c", "--all-orders"}).status, 2);
    }

    void refusesWhatIsImpossible() {
        const CommandLine::Outcome geometry = cache({"--name", "c", "--cache", "1000,64,2"});
        QCOMPARE(geometry.status, 2);
        QVERIFY(geometry.messages.contains("whole number of sets"));
        QCOMPARE(cache({"--name", "c", "--order", "random"}).status, 2);
        QCOMPARE(cache({"--name", "bad"}).status, 1);
    }
};

STRIDESCOPE_SUITE(CacheCommandTest);
#include "cache_command_test.moc"
