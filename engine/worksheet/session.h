#pragma once

#include <filesystem>
#include <string>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

inline constexpr std::string_view kSessionExtension = ".stridescope";
inline constexpr int kSessionVersion = 1;

/// What a .stridescope file holds. docs/session-format.md describes the file.
struct Session {
    /// Once read, its lines have the ids 1, 2, 3, ... and its folder is that of the file.
    Worksheet worksheet;
    /// The text of a JSON object that belongs to the window: the chosen line, tab, slice and step.
    std::string view = "{}";
    /// The text of a JSON array of lesson pages, which belongs to the window too.
    std::string pages = "[]";
};

/// A session, or any other file as UTF-8 text of worksheet lines. The message of a failure names the file.
Result<Session> readSession(const std::filesystem::path& path);

/// The same from the content of a session file. `path` gives the folder, and the name in messages.
Result<Session> parseSession(std::string_view json, const std::filesystem::path& path);

/// Replaces the file whole or not at all. The data files that its lines load are named relative to it.
Status writeSession(const Session& session, const std::filesystem::path& path);

/// The worksheet as seen from another folder: its `load` calls name the same files, relative to that folder.
Worksheet movedTo(Worksheet worksheet, const std::filesystem::path& folder);

}  // namespace stridescope
