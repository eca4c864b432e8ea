#pragma once

#include <functional>

#include "engine/session/session.h"

/// Rewrites the paths in a session: in the `load` calls of its lines, and under the key "file" in its view and pages.
namespace stridescope {

/// Maps a path as it is written to its replacement.
using PathChange = std::function<std::string(const std::string&)>;

/// Makes a folder's path absolute and resolves its symbolic links, since ".." leaves the folder that a link leads to.
std::filesystem::path realFolder(const std::filesystem::path& folder);
/// Strips the worksheet's folder from one of `LineResult::files`, which leaves the path as the line gave it.
std::string pathAsGiven(const std::filesystem::path& file, const std::filesystem::path& folder);
/// Makes a file's path absolute and resolves the symbolic links among its folders, but not the file's own.
std::filesystem::path realPathOf(const std::filesystem::path& path);

/// Applies `change` to each path that is a string literal.
std::string withPaths(const std::string& line, const PathChange& change);
Session withViewPaths(Session session, const PathChange& change);
/// Lists the files that the session's view and pages compare.
std::vector<std::filesystem::path> filesComparedIn(const Session& session);

/// Whether the line loads from a path that is not written out, such as `folder + "/a.npy"`.
bool computesAPath(const std::string& line);
/// Replaces computed paths by the literals that they evaluated to, relative to `folder`, as far as the line ran.
std::string withPathsWrittenOut(const LineResult& line, const std::filesystem::path& folder);

/// Rewrites the paths of the lines, the view and the records so that they name the same files from `folder`.
Session movedTo(Session session, const std::filesystem::path& folder);

/// What changes when a file is found in another place.
struct PathFix {
    /// The lines that change, with their new text.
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
