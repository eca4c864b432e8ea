#include "engine/core/band_plan.h"

#include <algorithm>
#include <bit>

namespace stridescope {

Geometry Geometry::of(const Shape& shape) {
    switch (shape.size()) {
        case 0: return {};
        case 1: return {1, 1, shape[0], 1};
        case 2: return {1, 1, shape[0], shape[1]};
        default: return {countOf({shape.begin(), shape.end() - 3}), shape.end()[-3], shape.end()[-2], shape.back()};
    }
}

BandPlan::BandPlan(Geometry geometry, std::vector<Branch> tree)
    : geometry_(geometry), tree_(std::move(tree)), leaves_((tree_.size() + 1) / 2) {
    for (const Branch& branch : tree_) {
        if (branch.isLeaf()) leaves_[branch.leaf] = branch.band;
    }
}

Index BandPlan::largestRows() const {
    return std::ranges::max(leaves_, {}, &Band::rows).rows;
}

std::uint64_t BandPlan::capacity() const {
    std::uint64_t sum = 0;
    for (int leaf = 0; leaf < leafCount(); ++leaf) sum += std::bit_ceil(static_cast<std::uint64_t>(elementsOf(leaf)));
    return sum;
}

int BandPlan::leafOfRow(Index row) const {
    return static_cast<int>(std::ranges::upper_bound(leaves_, row, {}, &Band::first) - leaves_.begin()) - 1;
}

Index BandPlan::flatIndexOf(BandCell cell) const {
    const auto [images, channels, height, width] = geometry_;
    const auto [first, rows] = leaves_[cell.leaf];
    const Index plane = rows * width;
    return ((first / height * channels + cell.local / plane) * height + first % height) * width + cell.local % plane;
}

BandCell BandPlan::cellOf(Index flat) const {
    const auto [images, channels, height, width] = geometry_;
    const Index planeNumber = flat / (height * width);
    const Index row = planeNumber / channels * height + flat / width % height;
    const int leaf = leafOfRow(row);
    const auto [first, rows] = leaves_[leaf];
    return {leaf, (planeNumber % channels * rows + row - first) * width + flat % width};
}

BandCell BandPlan::cellAtStep(Index step) const {
    const int leaf = leafOfRow(step / geometry_.rowElements());
    return {leaf, step - firstStepOf(leaf)};
}

Layout BandPlan::partOf(const Layout& layout, int leaf) const {
    const int rank = layout.rank();
    if (rank == 0) return layout;
    const Index kept = std::min(rank, 3);
    Layout part{{layout.shape.end() - kept, layout.shape.end()},
                {layout.strides.end() - kept, layout.strides.end()},
                layout.addressAt(flatIndexOf({leaf, 0}))};
    part.shape[kept == 3 ? 1 : 0] = leaves_[leaf].rows;
    return part;
}

}  // namespace stridescope
