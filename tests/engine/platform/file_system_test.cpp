#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <QScopeGuard>
#include <QTest>
#include <algorithm>
#include <csignal>
#include <fstream>

#include "engine/io/file_tree.h"
#include "engine/platform/mapped_file.h"
#include "engine/platform/replace_file.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAccessList = "system.posix_acl_access";

/// An access control list as Linux stores it: user 1234 may write, and the owning group may do nothing.
std::string listWithOneGuest() {
    constexpr std::uint32_t kNoId = ~0U;
    const auto entry = [](std::uint32_t tag, std::uint32_t permissions, std::uint32_t id) {
        return bytesOf<std::uint32_t>({tag | permissions << 16, id});
    };
    return bytesOf<std::uint32_t>({POSIX_ACL_XATTR_VERSION}) + entry(ACL_USER_OBJ, 6, kNoId) +
           entry(ACL_USER, 6, 1234) + entry(ACL_GROUP_OBJ, 0, kNoId) + entry(ACL_MASK, 6, kNoId) +
           entry(ACL_OTHER, 0, kNoId);
}

bool setAttribute(const fs::path& path, const char* name, const std::string& value) {
    return setxattr(path.c_str(), name, value.data(), value.size(), 0) == 0;
}

std::string attributeOf(const fs::path& path, const char* name) {
    std::string value(256, '\0');
    return value.substr(0, std::max<ssize_t>(getxattr(path.c_str(), name, value.data(), value.size()), 0));
}

}  // namespace

class FileSystemTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLongScanKeepsLittleOfAFileInMemory() {
        const Folder folder;
        const fs::path path = folder.write("sparse", "first");
        fs::resize_file(path, platform::kMaxResidentFileBytes * 9 / 8);
        const BufferPtr file = *platform::mapFile(path);
        const std::span<const std::byte> bytes = file->bytes();
        int sum = 0;
        for (std::size_t at = 0; at < bytes.size(); at += 4096) sum += static_cast<int>(bytes[at]);
        QCOMPARE(sum, 'f');
        platform::trimMappedFiles();

        std::size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages >> pages >> pages;
        QCOMPARE_LT(pages * sysconf(_SC_PAGESIZE), platform::kMaxResidentFileBytes / 2);
        QCOMPARE(static_cast<char>(bytes[1]), 'i');
    }

    void replacingKeepsPermissionsAndFollowsLinks() {
        const Folder folder;
        fs::permissions(folder.write("real", "old"), fs::perms(0640));
        fs::create_symlink("real", folder / "link");
        QVERIFY(platform::replaceFileWith(folder / "link", "new"));
        QVERIFY(fs::is_symlink(folder / "link"));
        QCOMPARE(folder.read("real"), "new");
        QCOMPARE(fs::status(folder / "real").permissions(), fs::perms(0640));
        QCOMPARE(folder.names(), (std::vector<std::string>{"link", "real"}));
    }

    void replacingKeepsTheAccessListOrItsAbsence() {
        const Folder folder;
        const fs::path listed = folder.write("listed", "old");
        const fs::path plain = folder.write("plain", "old");
        if (!setAttribute(listed, kAccessList, listWithOneGuest())) QSKIP("The file system has no access lists.");
        QVERIFY(platform::replaceFileWith(listed, "new"));
        QCOMPARE(attributeOf(listed, kAccessList), listWithOneGuest());

        QVERIFY(setAttribute(folder.path(), "system.posix_acl_default", listWithOneGuest()));
        QVERIFY(platform::replaceFileWith(plain, "new"));
        QCOMPARE(attributeOf(plain, kAccessList), "");
    }

    void replacingKeepsExtendedAttributes() {
        const Folder folder;
        const fs::path path = folder.write("a", "old");
        if (!setAttribute(path, "user.origin", "run 7")) QSKIP("The file system has no extended attributes.");
        QVERIFY(platform::replaceFileWith(path, "new"));
        QCOMPARE(attributeOf(path, "user.origin"), "run 7");
    }

    void aFailedWriterLeavesTheOldFile() {
        const Folder folder;
        const Status status = platform::replaceFile(folder.write("a", "old"), [](std::FILE* out) -> Status {
            std::fputs("half", out);
            return fail(FailureKind::Cancelled, "stop");
        });
        QVERIFY(status.error().kind == FailureKind::Cancelled);
        QCOMPARE(folder.read("a"), "old");
        QCOMPARE(folder.names().size(), 1U);
    }

    void runningOutOfRoomLeavesTheOldFile() {
        const Folder folder;
        folder.write("a", "old");
        // Short content fails when it is flushed, and long content while it is written.
        for (const std::size_t bytes : {200, 200'000}) {
            rlimit before{};
            getrlimit(RLIMIT_FSIZE, &before);
            const rlimit tight{100, before.rlim_max};
            const auto handler = std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &tight);
            const Status status = platform::replaceFileWith(folder / "a", std::string(bytes, 'x'));
            setrlimit(RLIMIT_FSIZE, &before);
            std::signal(SIGXFSZ, handler);
            VERIFY_HAS(status.error().message, "larger than a file may be here. It is unchanged.");
            QCOMPARE(folder.read("a"), "old");
            QCOMPARE(folder.names().size(), 1U);
        }
    }

    void aKillInMidWriteLeavesTheOldFile() {
        const Folder folder;
        const fs::path path = folder.write("a", "old");
        const pid_t child = fork();
        if (child == 0) {
            std::ignore = platform::replaceFile(path, [](std::FILE* out) {
                std::fputs("half", out);
                std::fflush(out);
                raise(SIGKILL);
                return Status();
            });
            _exit(0);
        }
        int status = 0;
        waitpid(child, &status, 0);
        QVERIFY(WIFSIGNALED(status));
        QCOMPARE(folder.read("a"), "old");
    }

    void whatCannotBeReplacedIsNamed() {
        const Folder folder;
        VERIFY_HAS(platform::replaceFileWith(folder / "absent/a", "x").error().message, "its folder does not exist");
        VERIFY_HAS(platform::replaceFileWith(folder.path(), "x").error().message, "it is a folder");
        if (geteuid() == 0) return;  // Root may write anywhere.
        folder.write("a", "old");
        fs::permissions(folder.path(), fs::perms(0500));
        const auto restore = qScopeGuard([&] { fs::permissions(folder.path(), fs::perms(0700)); });
        VERIFY_HAS(platform::replaceFileWith(folder / "a", "x").error().message, "you may not write in its folder");
        QCOMPARE(folder.read("a"), "old");
    }

    void aMappingSurvivesBeingCutShort() {
        const Folder folder;
        constexpr Index kBytes = 1 << 20;
        const BufferPtr buffer = *platform::mapFile(folder.write("a", std::string(kBytes, '\1')));
        QVERIFY(buffer->checkIntact());
        fs::resize_file(folder / "a", 10);
        fs::remove(folder / "a");
        QCOMPARE(std::ranges::count(buffer->bytes(), std::byte{1}), 10);
        VERIFY_HAS(buffer->checkIntact().error().message, "cut short");
    }

    void aRewriteInPlaceSpoilsAMappingButAReplacementDoesNot() {
        const Folder folder;
        const BufferPtr replaced = *platform::mapFile(folder.write("a", "old"));
        QVERIFY(platform::replaceFileWith(folder / "a", "new"));
        QVERIFY(replaced->checkIntact());
        QCOMPARE(replaced->bytes()[0], std::byte{'o'});

        fs::last_write_time(folder / "a", fs::last_write_time(folder / "a") - std::chrono::seconds(5));
        const BufferPtr rewritten = *platform::mapFile(folder / "a");
        folder.write("a", "two");
        QVERIFY(!rewritten->checkIntact());
    }

    void onlyRegularFilesAreMapped() {
        const Folder folder;
        QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
        VERIFY_HAS(platform::mapFile(folder / "pipe").error().message, "not a file");
        VERIFY_HAS(platform::mapFile(folder.path()).error().message, "it is a folder");
        VERIFY_HAS(platform::mapFile(folder / "absent").error().message, "absent: there is no such file");
        QVERIFY((*platform::mapFile(folder.write("empty", "")))->bytes().empty());
    }

    void stampsFollowFilesAndTheirParts() {
        const Folder folder;
        const fs::path index = folder.write("model.json", "{}");
        const auto changes = [](const fs::path& path, const auto& action) {
            const platform::FileStamp before = io::dataStampOf(path);
            action();
            return io::dataStampOf(path) != before;
        };
        QVERIFY(changes(folder / "a.npy", [&] { folder.write("a.npy", "1"); }));
        QVERIFY(changes(folder / "a.npy", [&] { QVERIFY(platform::replaceFileWith(folder / "a.npy", "2")); }));
        QVERIFY(changes(folder.path(), [&] { folder.write("a.npy", "33"); }));
        QVERIFY(!changes(folder.path(), [&] { folder.write("log.txt", "done"); }));
        QVERIFY(changes(index, [&] { folder.write("part.safetensors", "1"); }));
        QVERIFY(changes(folder / "a.npy", [&] { fs::remove(folder / "a.npy"); }));
    }
};

STRIDESCOPE_SUITE(FileSystemTest);

}  // namespace stridescope::testing

#include "file_system_test.moc"
