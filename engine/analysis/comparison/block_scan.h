#pragma once

#include <algorithm>

#include "engine/execution/executor.h"

namespace stridescope {

/// The blocks of one band of a scan, in order: `while (blocks.next()) read(blocks.first(), blocks.count());`
class ScanBlocks {
public:
    static constexpr Index kCells = 4096;

    ScanBlocks(Index first, Index end, RunControl& control) : first_(first), end_(end), control_(control) {}

    /// False after the last block, and once the job is cancelled.
    bool next() {
        control_.advance(count_);
        first_ += count_;
        count_ = std::min(kCells, end_ - first_);
        return count_ > 0 && !control_.isCancelled();
    }

    Index first() const { return first_; }
    Index count() const { return count_; }

private:
    Index first_;
    Index end_;
    Index count_ = 0;
    RunControl& control_;
};

/// Cuts the cells [0, count) into a few bands, and gives what `scanBand(ScanBlocks&)` made of each, in order. The cut
/// depends on the count alone, so merging them in order gives the same bits for every worker count.
template <typename Part, typename ScanBand>
Result<std::vector<Part>> scanInBands(Index count, int workers, RunControl& control, const ScanBand& scanBand) {
    constexpr Index kMostBands = 32;
    const Index bandCells = std::max(roundUp(ceilDivide(count, kMostBands), ScanBlocks::kCells), Index{1} << 17);
    std::vector<Part> parts(ceilDivide(count, bandCells));
    control.beginWork(count);
    TRY(runBands(std::ssize(parts), workers, control, [&](Index band, int /*thread*/) {
        const Index first = band * bandCells;
        ScanBlocks blocks(first, first + std::min(bandCells, count - first), control);
        parts[band] = scanBand(blocks);
    }));
    return parts;
}

}  // namespace stridescope
