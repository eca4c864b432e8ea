#include "app/desktop/hand_over/kept_data.h"

#include "app/desktop/hand_over/inbox.h"
#include "engine/io/file_tree.h"
#include "engine/platform/replace_file.h"
#include "engine/session/relocation.h"

namespace stridescope {
namespace {

constexpr const char* kDataExtension = ".data";

/// No file of an inbox ever changes, so an earlier copy is as good as a new one.
Status copyUnlessPresent(const std::filesystem::path& file, const std::filesystem::path& copy, RunControl& control) {
    constexpr std::size_t kChunkBytes = std::size_t{16} << 20;
    if (io::isPresent(copy)) return {};
    std::error_code ignored;
    create_directories(copy.parent_path(), ignored);
    const BufferPtr content = TRY(io::contentOf(file));
    return platform::replaceFile(copy, [&](std::FILE* out) -> Status {
        for (std::span rest = content->bytes(); !rest.empty() && std::ferror(out) == 0;) {
            TRY(control.check());
            rest = rest.subspan(std::fwrite(rest.data(), 1, std::min(rest.size(), kChunkBytes), out));
        }
        return content->checkIntact();
    });
}

}  // namespace

bool wasHandedOver(const std::filesystem::path& file) {
    return Inbox::holds(file) || file.parent_path().parent_path().extension() == kDataExtension;
}

Result<Session> withDataKept(Session session, const std::filesystem::path& sessionPath, RunControl& control) {
    const std::filesystem::path folder = realPathOf(sessionPath).replace_extension(kDataExtension);
    std::map<std::filesystem::path, std::filesystem::path> copies;
    const PathChange change = [&, start = session.worksheet.folder](const std::string& written) {
        const std::filesystem::path file = realPathOf(start / written);
        if (!Inbox::holds(file) || !io::isPresent(file)) return written;
        // Names are unique only within one inbox.
        return (copies[file] = folder / file.lexically_relative(Inbox::root())).string();
    };
    for (Line& line : session.worksheet.lines) line.text = withPaths(line.text, change);
    session = withViewPaths(std::move(session), change);
    // A large file's record holds its time, which the copy does not share.
    std::erase_if(session.files,
                  [&](const auto& record) { return Inbox::holds(session.worksheet.folder / record.first); });
    for (const auto& [file, copy] : copies) TRY(copyUnlessPresent(file, copy, control));
    return session;
}

}  // namespace stridescope
