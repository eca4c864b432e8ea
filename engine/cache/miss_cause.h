#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/cache/cache_run.h"

namespace stridescope {

/// One sentence on why a run misses. It is about the tensor that fetches most lines again. The loops that it names
/// are those at which the simulation saw most of these misses happen, and the bytes are their strides.
struct MissCause {
    struct Phrase {
        std::string text;
        /// Set if the text is the name of this loop.
        std::optional<int> loop;
    };

    std::vector<Phrase> phrases;
    /// Set if the sentence quotes the stride of this loop in this stream.
    std::optional<int> loop;
    int stream = 0;

    std::string text() const;
};

/// The run must have been analysed. The run order has no loops to name, so its sentence only gives tensor and kind.
MissCause missCauseOf(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun& run);

/// The counter's name, or "axis 2" for a loop without one.
std::string loopNameOf(const Trace& trace, int loop);

}  // namespace stridescope
