#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/cache/cache_run.h"

namespace stridescope {

/// Variants of one `for` block, to be simulated and timed side by side.
struct Sweep {
    enum class Over { Orders, TileSizes };

    static constexpr std::size_t kMaxVariants = 24;

    struct Variant {
        /// "i k j", or "tile 8".
        std::string label;
        std::string text;
        std::optional<Index> tileSize;
    };

    /// The block as it stands is one of them.
    std::vector<Variant> variants;
    /// Says which were left out to keep to the limit. Else empty.
    std::string note;

    /// It fails if the line is no block that can run, or has no other variant.
    static Result<Sweep> of(const Evaluation& evaluation, const LineResult& line, Over over);
};

/// How one variant did.
struct Trial {
    Sweep::Variant variant;
    /// Why it was not tried: it would fail, or alter the result. Then the rest is empty.
    std::string refusal;
    std::vector<CacheRun::Point> curve;
    /// Whether the curve reaches the last step.
    bool isWhole = true;
    /// Measured on one thread.
    std::optional<double> ns;
    bool isInterpreted = false;
};

struct TrialOptions {
    CacheGeometry geometry;
    /// Of a block with more steps, only the first `stepsOfLongBlock` are simulated, and nothing is timed.
    Index maxSteps = kLargestIndex;
    Index stepsOfLongBlock = kLargestIndex;
};

/// Simulates and times a variant in the place of the line at this position.
Result<Trial> tryVariant(const Evaluation& evaluation, std::size_t position, const Sweep::Variant& variant,
                         const TrialOptions& options, RunControl& control);

/// Names a block by its counters from the outside in, and by its tiles: "i k j", "i0 j0 i j, tile 8".
std::string blockNameOf(const Trace& trace);

/// Whether the operation is a block whose statement has no compiled loop.
bool isInterpreted(const Operation& operation);

}  // namespace stridescope
