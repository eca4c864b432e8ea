#pragma once

#include <filesystem>

#include "engine/core/failure.h"

/// Telling what a file is from its first bytes.
namespace stridescope::io {

enum class Format {
    Npy,
    Npz,
    Safetensors,
    ShardIndex,
    Text,
    /// Known, and not read: another program's format, or a file that is not what its name says.
    Refused,
    /// Perhaps the bare values of a tensor.
    Unknown,
};

/// The path's extension counts only where the content leaves a doubt.
Format formatOfContent(std::string_view content, const std::filesystem::path& path);

/// What the file seems to be, and what to do about it.
Failure whyNotRead(std::string_view content, const std::filesystem::path& path);

}  // namespace stridescope::io
