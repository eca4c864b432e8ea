#pragma once

#include <cstdio>
#include <span>

#include "engine/io/tensor_file.h"

/// The table of file formats. Recognition, opening, saving, folders, dialogs and messages all follow from it, so a new
/// format is one row in file_formats.cpp and its reader.
namespace stridescope::io {

struct FileFormat {
    enum class Recognition {
        /// A binary format that `recognises` identifies for certain.
        BySignature,
        /// A binary format with no magic number, so its extension also claims a file that nothing else identifies.
        BySignatureOrName,
        /// A text format. It is tried last, and never on a file that has the extension of a binary format.
        AsText,
    };

    /// What a file of this format means to a folder that is opened as a whole.
    enum class InFolder {
        Ignored,
        /// One of the folder's tensors.
        Member,
        /// The whole content of a folder with no members, or a shard of it.
        Model,
        /// The list of a model's shards.
        Index,
    };

    using Reader = Result<TensorFilePtr>(const std::filesystem::path&, const BufferPtr& content, RunControl&);
    using Writer = Status(std::FILE*, const std::vector<NamedTensor>&, RunControl&);
    using PartLister = std::vector<std::filesystem::path>(const std::filesystem::path&, std::string_view content);

    std::string_view name;
    /// In lower case and with the dot, the usual one first.
    std::vector<std::string_view> extensions;
    /// Extensions that many other files have too. They count in dialogs and folders, but claim no file.
    std::vector<std::string_view> looseExtensions;
    /// What a file's name must also contain, where the extension is shared with other kinds of file.
    std::string_view infix;
    Recognition recognition = Recognition::BySignature;
    bool (*recognises)(std::string_view content) = nullptr;
    Reader* open = nullptr;
    /// Null if the format is only read.
    Writer* write = nullptr;
    /// Lists the other files that loading this one reads. Null if there are none.
    PartLister* otherParts = nullptr;
    InFolder inFolder = InFolder::Ignored;

    bool isText() const { return recognition == Recognition::AsText; }
};

std::span<const FileFormat> fileFormats();

/// Identifies a file by its first bytes, and by its name where those leave a doubt. Returns null if it is not read.
const FileFormat* formatOfContent(std::string_view content, const std::filesystem::path& path);
/// Returns the format that has the path's extension, in any letter case, or null.
const FileFormat* formatOfExtension(const std::filesystem::path& path);
/// Returns what a file of this name means to its folder.
FileFormat::InFolder roleInFolder(std::string_view name);

/// Whether neither the content nor the name points to any format, not even to one that is refused.
bool isInUnknownFormat(std::string_view content, const std::filesystem::path& path);
/// Explains what a file that is not read seems to be, and what to do about it.
Failure whyNotRead(std::string_view content, const std::filesystem::path& path);

/// The patterns of all formats, for a dialog that opens files: "*.npy *.npz ...".
std::string openPatterns();
/// One filter for each format that can be saved: "NumPy array (*.npy)".
std::vector<std::string> saveFilters();
/// The extensions that can be saved, for a sentence: ".npy, .npz or .safetensors".
std::string savedExtensionsText();

}  // namespace stridescope::io
