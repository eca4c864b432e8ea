#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// The text of a `for` block, as a value whose loops can be reordered, tiled and made parallel. Comments are kept.
class LoopBlock {
public:
    struct Loop {
        std::string counter;
        /// The arguments of its range as they are written. The start and the step may be empty.
        std::string start;
        std::string stop;
        std::string step;
        bool isReversed = false;
        bool isParallel = false;
        Index iterations = 0;
        /// The value of `step`.
        Index stepValue = 1;
        /// What stands between the line's colon and the next loop or the statement.
        std::vector<std::string> comments;
    };

    /// Empty unless the line is a block that can be stepped. New counters avoid the `taken` names.
    static std::optional<LoopBlock> of(const LineResult& line, std::set<std::string> taken = {});

    /// Outermost first.
    const std::vector<Loop>& loops() const { return loops_; }
    std::string text() const;
    /// The counters from the outside in: "i k j".
    std::string order() const;

    /// Puts the loops in this order. It fails if a range would stand outside a counter that it uses.
    Result<LoopBlock> reordered(const Permutation& order) const;
    /// Moves one loop to another depth.
    Result<LoopBlock> moved(int loop, int depth) const;
    /// Lists the orders that `reordered` takes, this one first, up to a limit.
    std::vector<Permutation> orders(std::size_t limit) const;

    /// The sizes that a loop can be tiled by: the divisors of its length, but for 1 and itself.
    std::vector<Index> tileSizesOf(int loop) const;
    /// Splits a loop into one over tiles of this many iterations, and one within the tile. The steps keep their order.
    Result<LoopBlock> split(int loop, Index size) const;
    /// Splits a loop, and moves the new one out past the loops that walk within tiles or are not tiled.
    Result<LoopBlock> tiled(int loop, Index size) const;
    bool hasTiles() const;
    /// The sizes that `withTileSize` takes, in ascending order.
    std::vector<Index> tileSizes() const;
    /// Gives all its tiles this size. A block without tiles has all its loops tiled.
    Result<LoopBlock> withTileSize(Index size) const;

    /// Makes this loop the `prange`, or none.
    LoopBlock withParallel(std::optional<int> loop) const;

private:
    /// Whether the range of a loop uses this counter.
    static bool uses(const Loop& loop, const std::string& counter);
    /// The loop that walks within the tiles that this one goes through, if it does so.
    std::optional<int> insideOf(int loop) const;

    std::vector<Loop> loops_;
    /// The lines of the statement, without their indent.
    std::vector<std::string> statement_;
    std::string indent_ = "    ";
    std::set<std::string> taken_;
};

/// The names that a new counter must not take, since it stays bound after its block.
std::set<std::string> namesBoundIn(const Evaluation& evaluation);

/// Checks another text in the place of the line at this position, and computes nothing in bulk. The result has the
/// operation, which can be stepped, simulated or materialized, unless it failed before that.
Result<LineResultPtr> variantOfLine(const Evaluation& evaluation, std::size_t position, const std::string& text,
                                    RunControl& control);

/// Says in a sentence how a variant of a block would alter its result, other than by rounding. Empty if it would not.
std::string alterationBy(const LineResult& variant, const LineResult& original);

}  // namespace stridescope
