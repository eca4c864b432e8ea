#include "engine/io/formats.h"

#include "engine/core/text.h"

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
    std::size_t length = 120;
    if (text.size() <= length) return quotedText(text);
    while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0) == 0x80) --length;
    return quotedText(text.substr(0, length)) + "…";
}

}  // namespace stridescope::io
