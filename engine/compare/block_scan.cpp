#include "engine/compare/block_scan.h"

#include "engine/platform/mapped_file.h"

namespace stridescope {
namespace {

constexpr Index kScanTileRows = 1024;
constexpr Index kScanTileColumns = 256;

}  // namespace

ScanOrder::ScanOrder(std::initializer_list<Layout> layouts) : count_(layouts.begin()->count()), columns_(count_) {
    if (count_ == 0) return;
    for (const Layout& layout : layouts) {
        Index leastStride = kLargestIndex;
        Index rows = 1;
        Index columns = 1;
        Index inner = 1;
        for (int axis = layout.rank() - 1; axis >= 0; inner *= layout.shape[axis--]) {
            const Index stride = std::abs(layout.strides[axis]);
            if (layout.shape[axis] == 1 || stride == 0 || stride >= leastStride) continue;
            leastStride = stride;
            rows = layout.shape[axis];
            columns = inner;
        }
        if (columns <= 4 * kScanTileColumns) continue;
        rows_ = rows;
        columns_ = columns;
    }
}

ScanOrder::Run ScanOrder::runAt(Index position) const {
    if (rows_ == 1) return {position, count_ - position};
    const Index inPlane = position % (rows_ * columns_);
    const Index top = inPlane / columns_ / kScanTileRows * kScanTileRows;
    const Index height = std::min(kScanTileRows, rows_ - top);
    const Index inStrip = inPlane - top * columns_;
    const Index left = inStrip / height / kScanTileColumns * kScanTileColumns;
    const Index width = std::min(kScanTileColumns, columns_ - left);
    const Index inTile = inStrip - left * height;
    return {position - inPlane + (top + inTile / width) * columns_ + left + inTile % width, width - inTile % width};
}

bool ScanBlocks::next() {
    constexpr Index kCellsBetweenTrims = Index{1} << 18;
    control_.advance(block_.count);
    position_ += block_.count;
    if (position_ == end_ || control_.isCancelled()) return false;
    if (position_ % kCellsBetweenTrims < block_.count) platform::trimMappedFiles();
    block_ = order_.runAt(position_);
    block_.count = std::min({block_.count, kCells, end_ - position_});
    return true;
}

}  // namespace stridescope
