#pragma once

#include <functional>

#include "engine/session/session.h"

/// The paths that a session names: in the `load` calls of its lines, and under the key "file" in its view and pages.
namespace stridescope {

/// From a path as it is written to what is to be written in its place.
using PathChange = std::function<std::string(const std::string&)>;

/// Absolute, and through symbolic links, since ".." leaves the folder that a link leads to.
std::filesystem::path realFolder(const std::filesystem::path& folder);
/// One of LineResult::files as the line gave it, in a worksheet of this folder.
std::string pathAsGiven(const std::filesystem::path& file, const std::filesystem::path& folder);
/// One spelling for each file: absolute, and through the symbolic links among its folders.
std::filesystem::path realPathOf(const std::filesystem::path& path);

/// It changes the paths that are written out as one string.
std::string withPaths(const std::string& line, const PathChange& change);
Session withViewPaths(Session session, const PathChange& change);

/// Whether the line loads from a path that is not written out, such as `folder + "/a.npy"`.
bool computesAPath(const std::string& line);
/// The line's text with such paths written out, as far as it came to know them. They start at `folder`.
std::string withPathsWrittenOut(const LineResult& line, const std::filesystem::path& folder);

/// As for a worksheet, with the views and the records too.
Session movedTo(Session session, const std::filesystem::path& folder);

/// What changes when a file is found in another place.
struct PathFix {
    /// Only those that change.
    std::vector<Line> lines;
    /// From each path as it was written to what is written now.
    std::map<std::string, std::string> moves;
};

/// Returns the real path that `path` has moved to, given that `lost` has turned up at `found`. That is `found` for the
/// lost file itself. Another missing file follows if it lies beside `found` as it did beside `lost`.
std::optional<std::filesystem::path> relocatedPath(const std::filesystem::path& path, const std::filesystem::path& lost,
                                                   const std::filesystem::path& found);

/// Applies `relocatedPath` to every path that the lines load.
PathFix pathFixOf(const Worksheet& worksheet, const Evaluation& evaluation, const std::filesystem::path& lost,
                  const std::filesystem::path& found);

}  // namespace stridescope
