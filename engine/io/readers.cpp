#include "engine/io/readers.h"

#include "engine/core/text.h"
#include "engine/core/utf8.h"

namespace stridescope::io {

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
