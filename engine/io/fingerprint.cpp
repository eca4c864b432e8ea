#include "engine/io/fingerprint.h"

#include <algorithm>
#include <chrono>

#include "engine/io/file_tree.h"
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

constexpr Index kMaxBytesDigested = Index{32} << 20;
constexpr Index kDigestSamples = 64;
constexpr Index kDigestSampleBytes = Index{16} << 10;

/// FNV-1a, in 64 bits.
constexpr std::uint64_t kEmptyDigest = 0xcbf29ce484222325;
std::uint64_t digestAfter(std::uint64_t digest, std::string_view bytes) {
    for (const char byte : bytes) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return digest;
}

/// Returns the modification time, or 0 for a file inside an archive.
Index secondsModified(const std::filesystem::path& path) {
    std::error_code error;
    const auto time = std::filesystem::last_write_time(path, error);
    if (error) return 0;
    return std::chrono::floor<std::chrono::seconds>(std::chrono::file_clock::to_sys(time)).time_since_epoch().count();
}

}  // namespace

Result<Fingerprint> fingerprintOf(const std::filesystem::path& path, const RunControl& control) {
    const std::vector<std::filesystem::path> parts = TRY(partsOf(path));
    Fingerprint print{.digest = kEmptyDigest, .isFolder = isFolder(path)};
    std::vector<Index> ends;
    for (const std::filesystem::path& part : parts) {
        TRY(control.check());
        print.bytes += TRY(bytesOfFile(part));
        ends.push_back(print.bytes);
    }
    const auto digestRange = [&](Index first, Index end) -> Status {
        for (auto part = std::ranges::upper_bound(ends, first); first < end; first = *part++) {
            TRY(control.check());
            const BufferPtr content = TRY(contentOf(parts[part - ends.begin()]));
            const std::string_view bytes = textOf(*content);
            const std::size_t skipped = first - (part == ends.begin() ? 0 : part[-1]);
            print.digest = digestAfter(print.digest, bytes.substr(std::min(skipped, bytes.size()), end - first));
        }
        return {};
    };
    if (print.bytes <= kMaxBytesDigested) return digestRange(0, print.bytes).map([&] { return print; });

    const Index pitch = (print.bytes - kDigestSampleBytes) / (kDigestSamples - 1);
    for (Index sample = 0; sample < kDigestSamples; ++sample)
        TRY(digestRange(sample * pitch, sample * pitch + kDigestSampleBytes));
    for (const std::filesystem::path& part : parts) print.modified = std::max(print.modified, {secondsModified(part)});
    return print;
}

}  // namespace stridescope::io
