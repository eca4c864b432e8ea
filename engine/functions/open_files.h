#pragma once

#include <filesystem>
#include <unordered_map>

#include "engine/io/tensor_file.h"
#include "engine/platform/file_stamp.h"

namespace stridescope {

/// A file that a line depends on.
struct UsedFile {
    std::filesystem::path path;
    /// Taken before the line read the file.
    platform::FileStamp stamp;
    /// Null unless the line read its headers.
    io::TensorFilePtr opened;
    /// All its bare values, if the line laid strides over them.
    std::optional<Tensor> rawStorage;
};

/// The files of one evaluation. However many lines name a path, it is stamped once and its headers are read once.
class OpenFiles {
public:
    platform::FileStamp stampOf(const std::filesystem::path& path) { return entryOf(path).stamp; }

    /// Takes over the headers that an earlier evaluation read, if the file is still the same.
    void inherit(const UsedFile& file);
    /// Makes the next `open` read the headers if they were inherited. Returns whether they were.
    bool dropInherited(const std::filesystem::path& path);

    Result<io::TensorFilePtr> open(const std::filesystem::path& path, RunControl& control);
    /// The storages over the file's bare values that lines have made, so that other lines can share them.
    std::vector<Tensor>& rawStoragesOf(const std::filesystem::path& path) { return entryOf(path).rawStorages; }

private:
    struct Entry {
        platform::FileStamp stamp;
        std::optional<Result<io::TensorFilePtr>> opened;
        bool isInherited = false;
        std::vector<Tensor> rawStorages;
    };

    Entry& entryOf(const std::filesystem::path& path);

    std::unordered_map<std::filesystem::path::string_type, Entry> entries_;
};

}  // namespace stridescope
