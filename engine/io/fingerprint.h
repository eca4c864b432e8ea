#pragma once

#include <filesystem>
#include <optional>

#include "engine/execution/run_control.h"

namespace stridescope::io {

/// Identifies a file by its content, so that it is recognised on another machine too. Sessions hold it, so
/// docs/session-format.md fixes how it is made.
struct Fingerprint {
    Index bytes = 0;
    std::uint64_t digest = 0;
    /// The modification time in seconds since 1970. Set only if the data is so large that the digest is of samples.
    std::optional<Index> modified;
    bool isFolder = false;

    /// Whether the contents certainly differ. Unequal prints that don't contradict mean a copy or a rewrite.
    bool contradicts(const Fingerprint& other) const { return bytes != other.bytes || digest != other.digest; }

    bool operator==(const Fingerprint&) const = default;
};

/// Computes the fingerprint of all that loading the path reads. It reads at most 32 MiB.
Result<Fingerprint> fingerprintOf(const std::filesystem::path& path, const RunControl& control);

}  // namespace stridescope::io
