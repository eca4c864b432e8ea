#pragma once

#include "engine/core/layout.h"
#include "engine/core/scalar.h"
#include "engine/kernels/scratch.h"
#include "engine/storage/storage.h"

namespace stridescope {

namespace kernels {
class Lookahead;
}

/// The one way to read a storage in bulk. It gives aligned values in native byte order, and it alone knows about
/// unaligned and big-endian files, odd bool bytes, written pages and bands. Clean data passes through uncopied.
///
/// The storage must outlive it and every address must be inside. One thread uses a reader at a time. After the last
/// read, ask `Storage::checkIntact`.
class BlockReader {
public:
    /// Reads cells of `dtype` in the row-major order of `layout`.
    BlockReader(const Storage& storage, DType dtype, const Layout& layout);

    /// Returns the cells of the steps [first, first + count), side by side. The pointer is good until the next call.
    const void* read(Index first, Index count);

    /// The same, cast to another dtype.
    const void* readAs(DType target, Index first, Index count);

    /// The same as `read`, into the caller's memory.
    void readInto(void* out, Index first, Index count);

    /// Adds these steps to what is prefetched, if the storage is clean and they lie in long, contiguous runs.
    void announce(Index first, Index count, kernels::Lookahead& ahead) const;
    /// The same for all the cells of a box, in the order of memory. They stay announced until the next call.
    void announce(const Layout& box, kernels::Lookahead& ahead);

    /// From now on `ahead` keeps pace with the bytes that are gathered through a table.
    void pace(kernels::Lookahead& ahead) { paced_ = &ahead; }

    /// Whether the cells can be used just as they lie.
    static bool isClean(const Storage& storage, DType dtype);
    /// Address 0 of a clean storage; else null.
    const std::byte* cleanCells() const { return clean_; }

private:
    /// What `values_` holds, so that a broadcast operand is laid out once and not for every block.
    struct Held {
        Index address = 0;
        Index phase = 0;
        Index count = 0;
    };

    void readShortRuns(std::byte* out, Index first, Index count);
    void readRun(std::byte* out, Index address, Index stride, Index count) const;

    const Storage& storage_;
    DType dtype_;
    int size_;
    Layout layout_;
    /// Set if the storage is one piece, whatever its alignment and encoding.
    const std::byte* whole_ = nullptr;
    const std::byte* clean_ = nullptr;
    /// The addresses repeat after this many steps.
    Index period_ = 1;
    Held held_;
    Scratch values_;
    Scratch converted_;
    /// For a layout with short runs: the addresses within its inner axes, and the axes around those.
    std::vector<Index> innerOffsets_;
    Layout outer_;
    kernels::Lookahead* paced_ = nullptr;
    /// Of the box that was announced last: its shape, and the bytes of its runs and from its corner to each.
    Shape boxShape_;
    Index boxRunBytes_ = 0;
    std::vector<Index> boxRuns_;
};

/// One cell, for callers that want few. The address must be inside.
Scalar readCell(const Storage& storage, DType dtype, Index address);

}  // namespace stridescope
