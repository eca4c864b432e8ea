#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "engine/io/pytorch/pickle.h"
#include "engine/io/zip_reader.h"

/// The two ways in which `torch.save` puts a pickle and its storages into a file. Messages give the cause only.
namespace stridescope::io::pytorch {

/// Where the bytes of a storage lie. Those that have no `firstByte` are compressed, in this entry of the archive.
struct StoredBytes : ZipReader::Entry {
    Index entry = 0;
};

struct Container {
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

/// Inflates bytes that an archive holds compressed.
Result<BufferPtr> inflated(ZipReader& archive, const StoredBytes& stored, RunControl& control);

}  // namespace stridescope::io::pytorch
