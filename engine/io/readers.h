#pragma once

#include "engine/io/file_formats.h"

/// The readers and writers that the table of formats names, and the helpers that they share.
namespace stridescope::io {

FileFormat::Reader openNpy, openNpz, openSafetensors, openShardIndex, openText;
FileFormat::Writer writeNpy, writeNpz, writeSafetensors;
FileFormat::PartLister shardsNamedBy;

FileFormat::Reader openCheckpoint, openGguf;
FileFormat::PartLister laterPartsOfGguf;
bool holdsCheckpoint(std::string_view content);
bool beginsAsGguf(std::string_view content);

/// These are in `optional`. A program that is built without the library of one gets a stand-in that says so.
FileFormat::Reader openOnnx, openHdf5, openPng, openJpeg;
FileFormat::PartLister externalDataOfOnnx;
inline constexpr std::string_view kMatlabHdf5Mark = "MATLAB 7.3 MAT";

Result<TensorFilePtr> openFolder(const std::filesystem::path& path, RunControl& control);
/// Lists the files that a folder stands for: its members, or else its one index of shards, or else its one model.
/// It fails if there are none.
Result<std::vector<std::filesystem::path>> filesLoadedFrom(const std::filesystem::path& folder);

inline std::string_view textOf(const Buffer& buffer) {
    return {reinterpret_cast<const char*>(buffer.bytes().data()), buffer.bytes().size()};
}

/// Resolves a path that is written inside `file`. It fails, with the cause only, unless the path stays in or below the
/// file's folder. Only the text counts, so a file there that is a symbolic link opens, as in Hugging Face's cache.
Result<std::filesystem::path> pathBeside(const std::filesystem::path& file, std::string_view written);

/// Puts the file, and the member if there is one, in front of a message that gives only the cause.
Failure located(Failure failure, const std::filesystem::path& path, std::string_view member = {});

template <typename T>
Result<T> located(Result<T> result, const std::filesystem::path& path, std::string_view member = {}) {
    if (!result) return Failed(located(std::move(result).error(), path, member));
    return result;
}

/// Makes the failure for a file that ends before `what` does.
Failed cutShort(std::string_view what, Index neededBytes, Index presentBytes);

/// Quotes part of a file's text for a message, and shortens it if it is long.
std::string excerptOf(std::string_view text);

}  // namespace stridescope::io
