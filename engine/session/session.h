#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "engine/io/fingerprint.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

inline constexpr std::string_view kSessionExtension = ".stridescope";
/// Of a session that is packed with its data.
inline constexpr std::string_view kPackExtension = ".stridepack";
inline constexpr int kSessionVersion = 1;

/// What data files held, by their paths as the lines give them.
using DataRecords = std::map<std::string, io::Fingerprint>;

/// What a .stridescope file holds. docs/session-format.md describes the file.
struct Session {
    /// Once read, its lines have the ids 1, 2, 3, ... and its folder is that of the file.
    Worksheet worksheet;
    /// The text of a JSON object that belongs to the window: the chosen line, tab, slice and step.
    std::string view = "{}";
    /// The text of a JSON array of lesson pages, which belongs to the window too.
    std::string pages = "[]";
    /// As they were when it was saved.
    DataRecords files;
};

/// A session, a pack, or any other file as UTF-8 text of worksheet lines. The message of a failure names the file.
/// The lines of a pack name their files inside it, and the files that a view compares have absolute paths.
Result<Session> readSession(const std::filesystem::path& path);

/// The same from the content of a session file. `path` gives the folder, and the name in messages.
Result<Session> parseSession(std::string_view json, const std::filesystem::path& path);

/// The content of a session file, with every path as it stands. LimitExceeded if it could not be opened again.
Result<std::string> sessionText(const Session& session);

/// Replaces the file whole or not at all. The data files that it names are named relative to it.
Status writeSession(const Session& session, const std::filesystem::path& path);

/// A failure if the file is a session or a pack of a newer version, which nothing here overwrites.
Status checkNotNewer(const std::filesystem::path& path);

/// Whether the file's content is that of a pack.
bool isPack(const std::filesystem::path& path);
/// Whether the file's content is that of a session without its data.
bool isPlainSession(const std::filesystem::path& path);

/// The worksheet as seen from another folder: its `load` calls name the same files, relative to that folder.
Worksheet movedTo(Worksheet worksheet, const std::filesystem::path& folder);

}  // namespace stridescope
