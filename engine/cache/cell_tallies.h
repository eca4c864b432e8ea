#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/cache/access_order.h"
#include "engine/cache/cache.h"

namespace stridescope {

/// Doubles some extents of the blocks that a shape is cut into, and keeps them as near to cubes as it can. Returns
/// false if one block has all cells already.
bool coarsen(Shape& block, const Shape& shape);
/// How many blocks lie along each axis.
Shape blockCounts(const Shape& block, const Shape& shape);

/// What the accesses so far did to one tensor: cell by cell, or block by block if it is large.
struct TensorHits {
    struct Square {
        Index accesses = 0;
        Index misses = 0;
        /// Empty unless a cell of it is in the cache. For a single cell it is that line, and for a block 0.
        Cache::Line line = Cache::kEmpty;
    };

    /// An access of the current step.
    struct Mark {
        Coordinate cell;
        bool isHit = false;
    };

    Shape shape;
    /// The cells of one square along each axis, all powers of two.
    Shape block;
    /// In row-major order.
    std::vector<Square> squares;
    std::vector<Mark> marks;

    /// Sums the squares into blocks that `coarsen` made from these.
    TensorHits inBlocksOf(const Shape& larger) const;
};

/// Counts accesses and misses for each cell of an order's tensors. A large tensor is counted in blocks, so the memory
/// is bounded. Cells that share an address share their counts.
class CellTallies {
public:
    static constexpr Index kMaxSquares = Index{1} << 14;

    explicit CellTallies(const AccessOrder& order);

    /// Counts accesses of that order. `missed` has a flag for each.
    void add(const AccessOrder& order, std::span<const MemoryAccess> accesses, std::span<const std::uint8_t> missed);
    /// Returns the counts of one of its tensors, and what the cache holds of it.
    TensorHits hitsOf(const AccessOrder& order, int tensor, const Cache& cache) const;
    /// The memory that a copy of it takes.
    Index footprint() const { return std::ssize(tallies_) * static_cast<Index>(sizeof(Tally)); }

private:
    class Map;

    /// It stops counting at its largest number.
    struct Tally {
        std::uint32_t accesses = 0;
        std::uint32_t misses = 0;
    };

    std::shared_ptr<const std::vector<Map>> maps_;
    std::vector<Tally> tallies_;
};

/// Finds the cell of its own tensor that an access of this step goes to.
std::optional<Coordinate> cellOfAccess(const AccessOrder& order, const MemoryAccess& access, Index step);

}  // namespace stridescope
