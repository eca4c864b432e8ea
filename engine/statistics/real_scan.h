#pragma once

#include <functional>

#include "engine/ops/materialize.h"

/// What statistics, histograms and searches share: a tensor's cells as real numbers, in blocks that stay in the cache.
namespace stridescope {

/// The narrowest of float32, float64, int64 and uint64 that holds every cell exactly; float64 for magnitudes.
DType realTypeOf(DType dtype);

/// Reads in row-major order, and gives complex cells as their magnitudes. Make one for each thread.
class RealReader {
public:
    static constexpr Index kBlockCells = 2048;

    /// `type` is `realTypeOf` the dtype, or float64.
    RealReader(const HeldTensor& held, DType type) : reader_(held.reader()), dtype_(held.tensor.dtype), type_(type) {}

    /// Good until the next call.
    const void* read(Index first, Index count);

private:
    BlockReader reader_;
    DType dtype_;
    DType type_;
    Scratch magnitudes_;
};

/// A tensor's cells for a pass that does not mind their order.
struct UnorderedCells {
    /// In the order of their addresses, and without stretched axes.
    HeldTensor held;
    /// How often the tensor has each of them.
    Index repeats = 1;

    explicit UnorderedCells(const HeldTensor& source);

    /// How the cells are cut follows from their count alone.
    Index chunks() const;

    /// The blocks of one chunk come in order, on one thread. It fails if a mapped file changed meanwhile.
    using Visit = std::function<void(Index chunk, int thread, const void* block, Index count)>;
    Status scan(DType type, RunControl& control, const Visit& visit) const;

private:
    Index chunkCells() const;
};

}  // namespace stridescope
