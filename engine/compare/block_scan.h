#pragma once

#include <algorithm>
#include <initializer_list>

#include "engine/core/layout.h"
#include "engine/execution/executor.h"

namespace stridescope {

/// The order in which a scan takes the cells of tensors of one size. It is row-major unless one of them lies across
/// that order, as a transpose does. Then it goes tile by tile, so that few cache lines and pages are in use at a time.
class ScanOrder {
public:
    /// Cells that follow each other both in the scan and in row-major order.
    struct Run {
        Index flat = 0;
        Index count = 0;
    };

    ScanOrder(std::initializer_list<Layout> layouts);

    Index count() const { return count_; }
    Run runAt(Index position) const;

private:
    Index count_;
    /// Without tiles there is one row.
    Index rows_ = 1;
    Index columns_;
};

/// The blocks of one band of a scan: `while (blocks.next()) read(blocks.first(), blocks.count());`
class ScanBlocks {
public:
    static constexpr Index kCells = 4096;

    ScanBlocks(const ScanOrder& order, Index position, Index end, RunControl& control)
        : order_(order), position_(position), end_(end), control_(control) {}

    /// False after the last block, and once the job is cancelled.
    bool next();

    /// The block's flat index, and its position in the scan.
    Index first() const { return block_.flat; }
    Index position() const { return position_; }
    Index count() const { return block_.count; }

private:
    const ScanOrder& order_;
    Index position_;
    Index end_;
    ScanOrder::Run block_;
    RunControl& control_;
};

/// Cuts the scan into a few bands, and gives what `scanBand(ScanBlocks&)` made of each, in order. The cut depends on
/// the count alone, so merging them in order gives the same bits for every worker count.
template <typename Part, typename ScanBand>
Result<std::vector<Part>> scanInBands(const ScanOrder& order, int workers, RunControl& control,
                                      const ScanBand& scanBand) {
    constexpr Index kMaxBands = 32;
    const Index count = order.count();
    const Index bandCells = std::max(roundUp(ceilDivide(count, kMaxBands), ScanBlocks::kCells), Index{1} << 17);
    std::vector<Part> parts(ceilDivide(count, bandCells));
    control.beginWork(count);
    TRY(runBands(std::ssize(parts), workers, control, [&](Index band, int /*thread*/) {
        const Index first = band * bandCells;
        ScanBlocks blocks(order, first, first + std::min(bandCells, count - first), control);
        parts[band] = scanBand(blocks);
    }));
    return parts;
}

}  // namespace stridescope
