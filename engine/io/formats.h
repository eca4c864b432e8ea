#pragma once

#include <cstdio>

#include "engine/io/tensor_file.h"

/// What `TensorFile::open` and `saveTensors` choose from, and what those readers share.
namespace stridescope::io {

Result<TensorFilePtr> openNpy(const std::filesystem::path& path, const BufferPtr& content);
Result<TensorFilePtr> openNpz(const std::filesystem::path& path, const BufferPtr& content, RunControl& control);
Result<TensorFilePtr> openSafetensors(const std::filesystem::path& path, const BufferPtr& content, RunControl& control);
Result<TensorFilePtr> openShardIndex(const std::filesystem::path& path, const BufferPtr& content, RunControl& control);
Result<TensorFilePtr> openText(const std::filesystem::path& path, const BufferPtr& content, RunControl& control);
Result<TensorFilePtr> openFolder(const std::filesystem::path& path, RunControl& control);

/// What a folder stands for, never nothing: its .npy files, or else its one index of shards, or else its one model.
Result<std::vector<std::filesystem::path>> filesLoadedFrom(const std::filesystem::path& folder);
/// Where a shard that an index names lies. It may not be outside the index's folder.
Result<std::filesystem::path> shardPathOf(const std::filesystem::path& index, const std::filesystem::path& name);

Status writeNpy(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control);
Status writeNpz(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control);
Status writeSafetensors(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control);

inline std::string_view textOf(const Buffer& buffer) {
    return {reinterpret_cast<const char*>(buffer.bytes().data()), buffer.bytes().size()};
}

/// Puts the file, and the member if there is one, in front of a message that gives only the cause.
Failure located(Failure failure, const std::filesystem::path& path, std::string_view member = {});

template <typename T>
Result<T> located(Result<T> result, const std::filesystem::path& path, std::string_view member = {}) {
    if (!result) return Failed(located(std::move(result).error(), path, member));
    return result;
}

/// The failure of a file that ends before `what` does.
Failed cutShort(std::string_view what, Index neededBytes, Index presentBytes);

/// Part of a file's text for a message: quoted, and cut if it is long.
std::string excerptOf(std::string_view text);

}  // namespace stridescope::io
