#include "engine/ops/node.h"
#include "engine/platform/control_group.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class GreedyFilesTest : public QObject {
    Q_OBJECT

    static std::string shardOf(const std::string& values) {
        return safetensorsFile("{\"w\":{\"dtype\":\"U8\",\"shape\":[2],\"data_offsets\":[0,2]}}", values);
    }

    static const std::byte* mappingOf(const LineResult& line) { return line.tensor()->node->stored()->pieceAt(0).data; }

private Q_SLOTS:
    void readingHeadersCanBeCancelled() {
        const Folder folder;
        const std::string array = npyFile("|u1", "(2,)", "ab");
        folder.write("a.npy", array);
        RunControl control;
        control.cancel();
        for (const std::filesystem::path& path :
             {folder.path(), folder.write("a.npz", zipFile({{"a.npy", array}})),
              folder.write("a.safetensors", shardOf("ab")),
              folder.write("a.json", "{\"weight_map\":{\"w\":\"a.safetensors\"}}")}) {
            QVERIFY(io::TensorFile::open(path));
            QCOMPARE(io::TensorFile::open(path, control).error().kind, FailureKind::Cancelled);
        }
    }

    void theHeadersOfAnArchiveAreLimitedTogether() {
        // Every record of the directory leads to the same member.
        constexpr std::uint16_t kRecords = 999;
        const std::string one = zipFile({{"a.npy", npyFile("!" + std::string(1'000'000, ' '), "", 2), true}});
        const std::size_t directory = one.rfind("PK\1\2");
        const std::size_t end = one.rfind("PK\5\6");
        const std::string records =
            QByteArray::fromStdString(one.substr(directory, end - directory)).repeated(kRecords).toStdString();
        std::string closing = one.substr(end);
        closing.replace(8, 8,
                        bytesOf<std::uint16_t>({kRecords, kRecords, static_cast<std::uint16_t>(records.size()), 0}));
        const Folder folder;
        VERIFY_HAS(loadedText(folder.write("a.npz", one.substr(0, directory) + records + closing)),
                   "bytes of headers are past the limit of 100,000,000");
    }

    void aNewLineUsesTheFileThatIsOpenUnlessItChanged() {
        const Folder folder;
        const std::string line = fmt::format("load('{}')", folder.write("a.safetensors", shardOf("ab")).string());
        Sheet sheet({line});
        sheet.worksheet().lines.push_back({2, line});
        QCOMPARE(sheet.evaluate(), std::vector{2});
        QCOMPARE(mappingOf(sheet.line(2)), mappingOf(sheet.line(1)));

        std::filesystem::rename(folder.write("next", shardOf("cd")), folder / "a.safetensors");
        sheet.worksheet().lines.push_back({3, line});
        QCOMPARE(sheet.evaluate(), (std::vector{1, 2, 3}));
        QCOMPARE(sheet.outcome(), "uint8 (2,) 99 100");
    }

    void aChangeThatNoStampShowsIsFoundByTheNextLine() {
        const Folder folder;
        std::filesystem::create_directory(folder / "part");
        const std::string line = fmt::format(
            "load('{}')", folder.write("index.json", "{\"weight_map\":{\"w\":\"part/a.safetensors\"}}").string());
        Sheet sheet({line});
        QCOMPARE(sheet.outcome(), "FileError");
        folder.write("part/a.safetensors", shardOf("ab"));
        sheet.worksheet().lines.push_back({2, line});
        sheet.evaluate();
        QCOMPARE(sheet.outcome(), "uint8 (2,) 97 98");
    }

    void theTightestControlGroupCounts() {
        const Folder root;
        const auto limitOf = [&](const std::string& memberships) {
            root.write("proc/self/cgroup", memberships);
            return platform::controlGroupMemory(root.path());
        };
        for (const char* folder : {"proc/self", "sys/fs/cgroup/a/b", "sys/fs/cgroup/memory/job"})
            std::filesystem::create_directories(root / folder);
        root.write("sys/fs/cgroup/a/memory.max", "3000\n");
        root.write("sys/fs/cgroup/a/b/memory.max", "max\n");
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
        root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
        QCOMPARE(limitOf("0::/a/b\n"), 3000);
        QCOMPARE(limitOf("0::/\n"), kLargestIndex);
        QCOMPARE(limitOf("5:pids:/memory\n4:memory:/job\n0::/\n"), 5000);
        QCOMPARE(limitOf("4:memory:/docker/unseen\n"), 9000);
    }

    void aCpuQuotaCountsAsWholeCores() {
        const Folder root;
        const auto coresOf = [&](const std::string& memberships) {
            root.write("proc/self/cgroup", memberships);
            return platform::controlGroupCores(root.path());
        };
        for (const char* folder : {"proc/self", "sys/fs/cgroup/a/b", "sys/fs/cgroup/cpu/job"})
            std::filesystem::create_directories(root / folder);
        root.write("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
        root.write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
        root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
        root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
        root.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "150000\n");
        root.write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
        QCOMPARE(coresOf("0::/a/b\n"), 2);
        QCOMPARE(coresOf("2:cpu,cpuacct:/job\n"), 3);
        QCOMPARE(coresOf("3:cpuset:/job\n2:cpu:/\n"), kLargestIndex);
    }
};

STRIDESCOPE_SUITE(GreedyFilesTest);

}  // namespace stridescope::testing

#include "greedy_files_test.moc"
