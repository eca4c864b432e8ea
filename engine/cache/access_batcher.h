#pragma once

#include <algorithm>
#include <utility>

#include "engine/cache/access_order.h"

namespace stridescope {

/// Converts runs of a stream's addresses into accesses, and passes on those that were asked for.
class AccessOrder::Batcher {
public:
    /// A stream's way through the part that is being walked.
    struct Walker {
        int stream = 0;
        Layout layout;
        /// Set if the layout's addresses are local to this leaf.
        std::optional<int> leaf;
        /// Set if lookups add to the layout's addresses.
        const Port* port = nullptr;
    };

    Batcher(const AccessOrder& order, Index first, Index end, const Sink& sink)
        : order_(order), first_(first), end_(end), sink_(sink) {}

    /// Says which access comes next.
    void startAt(Index access) { next_ = access; }
    bool isDone() const { return next_ >= end_; }

    /// Adds the steps [first, first + count) of walkers over one shape, interleaved in groups of `group` cells.
    void walk(std::span<const Walker> walkers, Index first, Index count, Index group = 1) {
        const Index width = std::ssize(walkers);
        const Index perBatch = std::max<Index>(kBatch / width / group, 1) * group;
        for (Index done = 0; done < count && !isDone(); done += perBatch) {
            const Index cells = std::min(perBatch, count - done);
            MemoryAccess* out = reserve(cells * width);
            column_.resize(cells);
            for (Index k = 0; k < width; ++k) {
                MemoryAccess* next = width == 1 ? out : column_.data();
                if (walkers[k].port != nullptr) {
                    addresses_.resize(cells);
                    walkers[k].port->addressesFrom(first + done, addresses_);
                    for (const Index address : addresses_) next = place(walkers[k], {address, 0, 1}, next);
                } else {
                    forEachRun(walkers[k].layout, first + done, cells,
                               [&](const Cursor::Run& run) { next = place(walkers[k], run, next); });
                }
                if (width > 1) interleave(out, k, width, group);
            }
        }
    }

    void add(const Walker& walker, const Cursor::Run& run) { place(walker, run, reserve(run.count)); }

    void flush() {
        const Index from = std::clamp<Index>(first_ - next_, 0, used_);
        const Index to = std::clamp<Index>(end_ - next_, from, used_);
        next_ += std::exchange(used_, 0);
        if (from < to && !sink_(std::span(batch_).subspan(from, to - from))) end_ = 0;
    }

private:
    static constexpr Index kBatch = 1536;

    MemoryAccess* reserve(Index count) {
        if (used_ + count > kBatch) flush();
        if (used_ + count > std::ssize(batch_)) batch_.resize(used_ + count);
        return batch_.data() + std::exchange(used_, used_ + count);
    }

    MemoryAccess* place(const Walker& walker, const Cursor::Run& run, MemoryAccess* out) const {
        const Stream& stream = order_.streams_[walker.stream];
        const AddressSpace::Region& region = order_.space_.regions()[stream.region];
        const Index size = sizeOf(stream.tensor.dtype);
        const bool isScattered = region.plan && !walker.leaf;
        AddressSpace::Piece piece{region.bases[walker.leaf.value_or(0)], 0, isScattered ? 0 : kLargestIndex};
        for (Index cell = 0; cell < run.count; ++cell) {
            const Index byte = (run.address + cell * run.stride) * size;
            if (byte < piece.first || byte >= piece.end) piece = order_.space_.pieceAt(stream.region, byte);
            *out++ = {piece.address + (byte - piece.first), walker.stream};
        }
        return out;
    }

    /// Spreads the accesses of the walker at `position` over its places in the groups. The last group may be short.
    void interleave(MemoryAccess* out, Index position, Index width, Index group) const {
        const Index cells = std::ssize(column_);
        for (Index first = 0; first < cells; first += group) {
            const Index length = std::min(group, cells - first);
            for (Index cell = 0; cell < length; ++cell)
                out[first * width + position * length + cell] = column_[first + cell];
        }
    }

    const AccessOrder& order_;
    Index first_;
    Index end_;
    const Sink& sink_;
    /// The number of the first access in the batch.
    Index next_ = 0;
    Index used_ = 0;
    std::vector<MemoryAccess> batch_;
    std::vector<MemoryAccess> column_;
    std::vector<Index> addresses_;
};

}  // namespace stridescope
