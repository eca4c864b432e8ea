#pragma once

#include <filesystem>
#include <set>
#include <variant>

#include "engine/platform/file_stamp.h"
#include "engine/session/session.h"

namespace stridescope {

/// Refuses an output that would replace an input of the same command, or another of its outputs.
///
/// Every command and dialog that writes names its inputs, and then claims all its outputs before it writes the first:
///
///     OutputGuard guard;
///     guard.protectSheet("w.py");
///     guard.protectLoadedBy(worksheet, evaluation);
///     TRY(guard.claim("figure.png"));
///
/// Files are compared by identity, so links and other spellings of a path count. Naming inputs touches no file. The
/// first claim of a file that exists lists the folders and reads the shard indexes among the inputs.
class OutputGuard {
public:
    /// Protects the worksheet, session or pack that the lines came from. An empty path is ignored.
    void protectSheet(std::filesystem::path path) { sheet_ = std::move(path); }
    /// Protects a data file with all that is loaded through it: an index's shards, a folder's files, or the pack that
    /// it lies in.
    void protectData(std::filesystem::path path) { unlisted_.insert(std::move(path)); }
    /// Protects the data of every line, also of one that failed or has not run yet.
    void protectLoadedBy(const Worksheet& worksheet, const Evaluation& evaluation);
    /// Protects the data that the session's view and pages compare.
    void protectComparedIn(const Session& session);

    /// Claims an output that may replace no input: a script, a figure, a web page.
    Status claim(const std::filesystem::path& output);
    /// Claims a session or pack, which may replace the one that it came from.
    Status claimSession(const std::filesystem::path& output);
    /// Claims a file of these named tensors. It may replace a file of the same format that one of them was computed
    /// from, unless another member of that file would be lost.
    Status claimTensors(const std::filesystem::path& output, const std::map<std::string, Tensor>& tensors);

private:
    /// A file that loading `loaded` reads.
    struct Input {
        std::filesystem::path file;
        std::filesystem::path loaded;
    };

    std::optional<Input> dataAt(const std::filesystem::path& output);
    Status checkIsNotSheet(const std::filesystem::path& output) const;
    Status addOutput(const std::filesystem::path& output);

    std::filesystem::path sheet_;
    /// The protected data whose files are not in `inputs_` yet.
    std::set<std::filesystem::path> unlisted_;
    std::map<platform::FileIdentity, Input> inputs_;
    /// An output that does not exist yet is known by its real path.
    std::set<std::variant<platform::FileIdentity, std::filesystem::path>> outputs_;
};

}  // namespace stridescope
