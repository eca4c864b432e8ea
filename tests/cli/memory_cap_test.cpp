#include <fmt/format.h>

#include <QTest>
#include <random>

#include "engine/core/limits.h"
#include "tests/support/command_line.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// The real command line in a gigabyte of address space.
class MemoryCapTest : public QObject {
    Q_OBJECT

    static constexpr Index kMiB = 1 << 20;

    CommandLine cli_;

    /// The file goes on with zeros that take no room on the disk.
    void writeSparse(const QString& name, const std::string& start, Index bytes) const {
        cli_.write(name, QByteArray::fromStdString(start));
        QVERIFY(QFile::resize(cli_.pathOf(name), bytes));
    }

    /// The status and the messages.
    std::string outcomeOf(const QStringList& arguments) const {
        const CommandLine::Outcome outcome = cli_.run(arguments);
        return fmt::format("{} {}", outcome.status, outcome.messages.left(2000).toStdString());
    }

    std::string outcomeOfSheet(const QByteArray& text) const {
        cli_.write("sheet.txt", text);
        return outcomeOf({"eval", "sheet.txt"});
    }

    /// The kind of each line's failure, or "ok".
    QStringList kindsOf(const QByteArray& text, const QString& workers = "2") const {
        cli_.write("sheet.txt", text);
        QStringList kinds;
        const QJsonArray lines =
            cli_.run({"eval", "sheet.txt", "--json", "--workers", workers}).json()["lines"].toArray();
        for (const QJsonValue line : lines) kinds << line["error"]["kind"].toString("ok");
        return kinds;
    }

private Q_SLOTS:
    void initTestCase() {
#ifdef __SANITIZE_ADDRESS__
        QSKIP("AddressSanitizer maps terabytes of shadow memory, so no program of this build starts under a cap.");
#endif
        cli_.limitAddressSpace(1024 * kMiB);
    }

    void eachLimitOfALineIsNamed() {
        VERIFY_HAS(outcomeOfSheet("zeros((1,) * 65)"),
                   "1 stridescope-cli: line 1: RankExceeded in zeros: A rank of 65");
        VERIFY_HAS(outcomeOfSheet("zeros(2**40)"),
                   "CapacityExceeded in zeros: The result needs 4 TiB, and the limit is 768 MiB.");
        VERIFY_HAS(outcomeOfSheet("ones(2).with_workers(257)"), "257 workers are past the limit of 256");
        VERIFY_HAS(outcomeOfSheet("ones(1).expand(2**40).bands(depth=40)"), "bands are past the limit of 65,536");
        VERIFY_HAS(outcomeOfSheet(QByteArray(limits::kSessionBytes, '(')), "one line are past the limit of 1,048,576");
        VERIFY_HAS(outcomeOfSheet(QByteArray(limits::kLineBytes, '(')), "nests 201 deep, and the limit is 200");
    }

    void eachLimitOfAWorksheetIsNamed() {
        VERIFY_HAS(outcomeOf({"eval", "-e", "1", "--workers", "257"}), "2 stridescope-cli: 257 workers are past");
        VERIFY_HAS(outcomeOfSheet(QByteArray("1\n").repeated(100'001)), "100,001 lines are past the limit of 100,000");
        for (const char end : {'\n', '\r'})
            VERIFY_HAS(outcomeOfSheet(QByteArray(limits::kSessionBytes, end)), "lines of text are past the limit");
        VERIFY_HAS(outcomeOfSheet("{\"view\":[" + QByteArray("{},").repeated(20'000'000) + "0]}"),
                   "entries in a list or an object are past the limit");
        VERIFY_HAS(outcomeOfSheet("{\"view\":" + QByteArray(60 * kMiB, '[')), "levels of nesting are past the limit");
        writeSparse("large.stridescope", "{", limits::kSessionBytes + 1);
        VERIFY_HAS(outcomeOf({"eval", "large.stridescope"}), "67,108,865 bytes are past the limit of 67,108,864");
    }

    void eachLimitOfAFileIsNamed() {
        writeSparse("a.npy", std::string("\x93NUMPY\2\0\1\0\x10\0", 12), 2 * kMiB);
        VERIFY_HAS(outcomeOf({"info", "a.npy"}), "1,048,577 bytes, which is past the limit of 1,048,576");
        writeSparse("a.safetensors", bytesOf<Index>({limits::kJsonHeaderBytes + 1}) + "{", 200 * kMiB);
        VERIFY_HAS(outcomeOf({"info", "a.safetensors"}), "past the limit of 100,000,000");
        writeSparse("a.csv", std::string(8192, '1'), limits::kTextBytes + 1);
        VERIFY_HAS(outcomeOf({"info", "a.csv"}), "bytes of text are past the limit of 268,435,456");
        const std::string entries = QByteArray("\"a\":{},").repeated(limits::kMembers + 1).toStdString();
        cli_.write("many.safetensors", QByteArray::fromStdString(safetensorsFile("{" + entries + "}", "")));
        VERIFY_HAS(outcomeOf({"info", "many.safetensors"}), "500,001 tensors are past the limit of 500,000");
        writeSparse("huge.npy", npyFile("|u1", "(2147483648,)", ""), 2049 * kMiB);
        VERIFY_HAS(outcomeOfSheet("load('huge.npy')"), "no room to map its 2 GiB");
    }

    void aMemberThatWouldInflatePastTheLimitIsRefusedUnread() {
        // Noise does not shrink, so the archive is large enough for what its directory then claims.
        std::string noise(kMiB, '\0');
        std::ranges::generate(noise, [random = std::minstd_rand(1)]() mutable { return static_cast<char>(random()); });
        std::string archive = zipFile({{"a.npy", npyFile("|u1", "(900000000,)", noise), true}});
        archive.replace(archive.rfind("PK\1\2") + 24, 4, bytesOf<std::uint32_t>({900'001'000}));
        cli_.write("a.npz", QByteArray::fromStdString(archive));
        VERIFY_HAS(outcomeOfSheet("load('a.npz')"), "The result needs 858 MiB, and the limit is 768 MiB.");
    }

    void whatIsJustWithinTheLimitsFits() {
        QCOMPARE(outcomeOfSheet("x = ones(4)\n" + QByteArray("x = x + x\n").repeated(limits::kLines - 1)), "0 ");
        QCOMPARE(outcomeOfSheet("tensor([" + QByteArray("0,").repeated(limits::kLineBytes / 2 - 5) + "])"), "0 ");
        QCOMPARE(outcomeOfSheet("x = ones(2**16, 2).bands(depth=16)\nx + x"), "0 ");
    }

    void allWorkersStart() { QCOMPARE(kindsOf("x = rand(2**25)\ntanh(x).sum()", "256"), (QStringList{"ok", "ok"})); }

    void threadsThatCannotStartFailTheirLine() {
        writeSparse("wide.npy", npyFile("|u1", "(4,)", ""), 880 * kMiB);
        QCOMPARE(kindsOf("x = load('wide.npy')\ny = rand(2**22)\nx + 1", "256"),
                 (QStringList{"ok", "CapacityExceeded", "ok"}));
        VERIFY_HAS(outcomeOf({"eval", "sheet.txt", "--workers", "256"}), "cannot start 256 threads");
    }

    // A mapped file does not count against the limit, so the system refuses first.
    void whatTheSystemRefusesFailsItsLine() {
        writeSparse("wide.npy", npyFile("|u1", "(4,)", ""), 900 * kMiB);
        QCOMPARE(kindsOf("x = load('wide.npy')\nzeros(2**26)\nt = (0,) * 2**20\nlen(t)\nx + 1"),
                 (QStringList{"ok", "CapacityExceeded", "CapacityExceeded", "CapacityExceeded", "ok"}));
        VERIFY_HAS(outcomeOf({"eval", "sheet.txt"}),
                   "line 3: CapacityExceeded in assign: The system has no more memory");
    }

    void manySmallThingsRunOutLineByLine() {
        writeSparse("wide.npy", npyFile("|u1", "(4,)", ""), 940 * kMiB);
        for (const char* line : {"x.expand(2**10, 4) + 1\n", "x.expand(2**8, 4).bands(depth=8)\n"}) {
            const QStringList kinds = kindsOf("x = load('wide.npy')\n" + QByteArray(line).repeated(12'000));
            QCOMPARE(kinds.size(), 12'001);
            QCOMPARE(kinds[1], "ok");
            QCOMPARE(kinds.last(), "CapacityExceeded");
        }
    }
};

STRIDESCOPE_SUITE(MemoryCapTest);

}  // namespace stridescope::testing

#include "memory_cap_test.moc"
