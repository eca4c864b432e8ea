#pragma once

#include "engine/core/buffer.h"
#include "engine/session/session.h"

/// A pack is a session with its data in one zip archive. `readSession` opens it.
namespace stridescope {

/// What goes into a pack, so that it can be looked at before it is written.
struct PackPlan {
    struct Input {
        /// Its real path.
        std::filesystem::path path;
        /// The files that loading it reads, with their sizes.
        std::vector<std::pair<std::filesystem::path, Index>> parts;

        Index bytes() const;
    };

    /// The session, with every path as a literal.
    Session session;
    /// The data, each once, in the order in which the session names it.
    std::vector<Input> inputs;

    Index bytes() const;
};

/// Collects a session's data. It fails, naming the line, if an input is unreadable or its path unknown.
Result<PackPlan> planPack(const Session& session, RunControl& control);

/// Saves a pack, whole or not at all. The file may be the pack that the data comes from.
Status writePack(const PackPlan& plan, const std::filesystem::path& path, RunControl& control);

bool beginsAsPack(std::string_view content);
/// Extracts the text of the session from a pack.
Result<std::string> sessionTextOfPack(const BufferPtr& content);

}  // namespace stridescope
