#pragma once

#include <filesystem>
#include <optional>

#include "engine/execution/run_control.h"

namespace stridescope::io {

/// Recognises data on another day and another machine, which a FileStamp cannot. Sessions hold it, so
/// docs/session-format.md fixes how it is made.
struct Fingerprint {
    Index bytes = 0;
    std::uint64_t digest = 0;
    /// Set if the data is too large to be read whole, and the digest is of samples. In seconds since 1970.
    std::optional<Index> modified;
    bool isFolder = false;

    /// Whether the content is certainly another. If not, yet they are unequal, it was written again or copied.
    bool contradicts(const Fingerprint& other) const { return bytes != other.bytes || digest != other.digest; }

    bool operator==(const Fingerprint&) const = default;
};

/// It reads at most 32 MiB.
Result<Fingerprint> fingerprintOf(const std::filesystem::path& path, const RunControl& control);

}  // namespace stridescope::io
