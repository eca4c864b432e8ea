#include "engine/ops/tensor.h"

#include <algorithm>

#include "engine/ops/node.h"

namespace stridescope {

Tensor Tensor::over(NodePtr node) {
    const int workers = node->workers();
    const DType dtype = node->dtype();
    Layout layout = node->layout();
    std::vector<AxisTag> axes = plainAxes(layout.rank());
    return {std::move(node), dtype, std::move(layout), Scalar::zero(dtype), workers, std::move(axes)};
}

StorageId Tensor::storageId() const {
    return node->storageId();
}

Index Tensor::storageCount() const {
    return sizeOf(dtype) == sizeOf(node->dtype()) ? node->count() : node->bytes() / sizeOf(dtype);
}

const BandPlanPtr& Tensor::plan() const {
    static const BandPlanPtr kDense;
    // The target of a write, and a storage view, look at the leaves through some other layout.
    const bool isWhole =
        node->plan() && dtype == node->dtype() && shape() == node->shape() && layout.offset == 0 && layout.isRowMajor();
    return isWhole ? node->plan() : kDense;
}

Tensor Tensor::storageView() const {
    return {node, dtype, Layout::rowMajor({storageCount()}), fill, workers, plainAxes(1)};
}

Tensor Tensor::withLayout(Layout other) const {
    std::vector<AxisTag> tags = other.rank() == rank() ? axes : plainAxes(other.rank());
    return {node, dtype, std::move(other), fill, workers, std::move(tags), isPlainNumber};
}

void identifyNewAxes(std::vector<AxisTag>& axes) {
    int id = 0;
    for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
        if (axis->id != kNewAxis && std::ranges::count(axes.begin(), axis, axis->id, &AxisTag::id) == 0) continue;
        while (std::ranges::count(axes, id, &AxisTag::id) > 0) ++id;
        axis->id = id;
    }
}

std::vector<AxisTag> plainAxes(int rank) {
    std::vector<AxisTag> axes(rank);
    for (int axis = 0; axis < rank; ++axis) axes[axis].id = axis;
    return axes;
}

}  // namespace stridescope
