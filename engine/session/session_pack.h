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
        /// As io::partsOf gives them, with their sizes.
        std::vector<std::pair<std::filesystem::path, Index>> parts;

        Index bytes() const;
    };

    /// All of its paths are written out.
    Session session;
    /// Each once, in the order in which the session names them.
    std::vector<Input> inputs;

    Index bytes() const;
};

/// It fails, naming the line, if an input cannot be read or its path cannot be told: a pack is never short of data.
Result<PackPlan> planPack(const Session& session, RunControl& control);

/// Replaces the file whole or not at all. It may be the pack that the data comes from.
Status writePack(const PackPlan& plan, const std::filesystem::path& path, RunControl& control);

bool beginsAsPack(std::string_view content);
/// The content of the session file in it.
Result<std::string> sessionTextOfPack(const BufferPtr& content);

}  // namespace stridescope
