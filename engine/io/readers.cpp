#include "engine/io/readers.h"

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/core/utf8.h"

namespace stridescope::io {

Result<std::filesystem::path> pathBeside(const std::filesystem::path& file, std::string_view written) {
    TRY(checkLimit("bytes in a path", std::ssize(written), limits::kPathBytes));
    const std::filesystem::path relative(written);
    if (written.empty() || written.find('\0') != std::string_view::npos)
        return fail(FailureKind::FileError, "It names the file {}, which is no path.", excerptOf(written));
    if (relative.has_root_path() || std::ranges::count(relative, "..") > 0)
        return fail(FailureKind::FileError, "It names the file {}, which is outside its folder.", excerptOf(written));
    return file.parent_path() / relative.lexically_normal();
}

Failure located(Failure failure, const std::filesystem::path& path, std::string_view member) {
    if (failure.kind == FailureKind::Cancelled) return failure;
    failure.message = member.empty() ? fmt::format("{}: {}", path.string(), failure.message)
                                     : fmt::format("{}, {}: {}", path.string(), excerptOf(member), failure.message);
    return failure;
}

Failed cutShort(std::string_view what, Index neededBytes, Index presentBytes) {
    return fail(FailureKind::FileError,
                "It takes {} to hold {}, but there are only {}. The file was cut short, or is still being written.",
                countText(neededBytes, "byte"), what, groupedText(presentBytes));
}

std::string excerptOf(std::string_view text) {
    return quotedText(utf8::shortened(text, 120));
}

}  // namespace stridescope::io
