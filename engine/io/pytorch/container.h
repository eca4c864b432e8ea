#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "engine/io/pytorch/pickle.h"
#include "engine/io/zip_reader.h"

/// The two ways in which `torch.save` puts a pickle and its storages into a file. Messages give the cause only.
namespace stridescope::io::pytorch {

/// Where the bytes of a storage lie.
struct StoredBytes {
    Index bytes = 0;
    /// Its entry in an archive, or its first byte in a legacy file. An entry's own header is not read until it is
    /// loaded, or a listing would take a read from the disk for each storage.
    Index place = 0;
};

/// Bytes that are ready to be read: in the file from `firstByte` on, or else the whole of an inflated buffer.
struct ReadBytes {
    BufferPtr buffer;
    std::optional<Index> firstByte;
};

struct Container {
    /// Null for a legacy file.
    std::unique_ptr<ZipReader> archive;
    /// Holds the strings of `objects`.
    BufferPtr pickled;
    std::deque<pickle::Object> objects;
    pickle::Value root;
    bool isBigEndian = false;
    /// By their keys.
    std::unordered_map<std::string, Result<StoredBytes>> storages;
    /// Set if the file is cut short or damaged after its pickle.
    std::optional<Failure> damage;
};

/// Reads the headers of a file that `holdsCheckpoint` accepts.
Status readContainer(const std::filesystem::path& path, const BufferPtr& content, Container& container,
                     RunControl& control);

/// Finds an entry in `content`, which the archive reads, or inflates it if it is compressed.
Result<ReadBytes> readEntry(ZipReader& archive, Index entry, const BufferPtr& content, RunControl& control);

}  // namespace stridescope::io::pytorch
