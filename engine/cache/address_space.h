#pragma once

#include <optional>
#include <vector>

#include "engine/ops/tensor.h"

namespace stridescope {

/// The memory of the cache model. Each storage, and each band of a banded one, starts at its own multiple of the
/// cache's size.
class AddressSpace {
public:
    struct Region {
        /// The tensor that it was added for.
        Tensor tensor;
        /// Set if it lies in leaves.
        BandPlanPtr plan;
        /// It holds the tensor's cells in row-major order, copied into the leaves of another plan than its own.
        bool isAlignedCopy = false;
        /// Of the elements that the plan counts.
        int elementSize = 1;
        /// Of the whole storage, or of each leaf.
        std::vector<std::uint64_t> bases;

        Index bytesOf(int leaf) const;
    };

    /// A byte of a region's only buffer, or of one of its leaves.
    struct Place {
        int region = 0;
        int leaf = 0;
        Index byte = 0;
    };

    /// The bytes [first, end) of a storage lie side by side, from `address` on.
    struct Piece {
        std::uint64_t address = 0;
        Index first = 0;
        Index end = 0;
    };

    explicit AddressSpace(Index alignment) : alignment_(alignment) {}

    /// Returns the region of the tensor's storage, and adds it if it is new; with `alignedTo`, that of its aligned
    /// copy. LimitExceeded if 63 bits cannot address it.
    Result<int> add(const Tensor& tensor, const BandPlanPtr& alignedTo = nullptr);

    const std::vector<Region>& regions() const { return regions_; }

    /// Finds the contiguous piece that has a byte of a region. `byte` counts as in a dense storage, also for a banded
    /// one.
    Piece pieceAt(int region, Index byte) const;
    /// Finds the place of an address inside a region, or in the padding after one.
    Place placeOf(std::uint64_t address) const;

    /// How far into its region a place lies, from 0 to 1.
    double shareOf(const Place& place) const;

    /// The byte of the tensor's own storage that a place holds, or is a copy of; and the inverse.
    Index storageByteOf(const Place& place) const;
    std::optional<std::uint64_t> addressOf(int region, Index storageByte) const;

private:
    Index alignment_;
    Index end_ = 0;
    std::vector<Region> regions_;
};

}  // namespace stridescope
