#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "engine/io/fingerprint.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

inline constexpr std::string_view kSessionExtension = ".stridescope";
/// The extension of a pack: a session with its data.
inline constexpr std::string_view kPackExtension = ".stridepack";
/// The newest format version. A session is saved in the oldest one that can hold it.
inline constexpr int kSessionVersion = 2;

/// The fingerprints of data files, keyed by their paths as the lines give them.
using DataRecords = std::map<std::string, io::Fingerprint>;

/// What a .stridescope file holds. docs/session-format.md describes the file.
struct Session {
    /// Once read, its lines have the ids 1, 2, 3, ... and its folder is that of the file.
    Worksheet worksheet;
    /// The text of a JSON object that belongs to the window: the chosen line, tab, slice and step.
    std::string view = "{}";
    /// The text of a JSON array of lesson pages, which belongs to the window too.
    std::string pages = "[]";
    /// The data files as they were when it was saved.
    DataRecords files;
    /// Whether it was read from a text of lines, which names no dialect.
    bool isText = false;
};

/// Reads a session, a pack, or any other file as text of worksheet lines. The message of a failure names the file.
/// The lines of a pack name their files inside it, and the files that a view compares have absolute paths.
Result<Session> readSession(const std::filesystem::path& path);

/// Parses the content of a session file. `path` gives the folder, and the name in messages.
Result<Session> parseSession(std::string_view json, const std::filesystem::path& path);

/// Serialises a session with every path as it stands. It fails with LimitExceeded if that could not be read again.
Result<std::string> sessionText(const Session& session);

/// Saves a session, with its paths made relative to the file. The file is replaced whole or not at all.
Status writeSession(const Session& session, const std::filesystem::path& path);

/// Fails if the file is a session or a pack of a newer version, which nothing here overwrites.
Status checkNotNewer(const std::filesystem::path& path);

/// Whether the file's content is that of a pack.
bool isPack(const std::filesystem::path& path);
/// Whether the file's content is that of a session without its data.
bool isPlainSession(const std::filesystem::path& path);

/// Returns the dialect that these lines seem to be written in: that of the library they use, and PyTorch if both.
Dialect libraryUsedBy(const std::vector<Line>& lines);

/// Rewrites the `load` calls so that they name the same files from another folder.
Worksheet movedTo(Worksheet worksheet, const std::filesystem::path& folder);

}  // namespace stridescope
