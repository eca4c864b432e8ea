#include "engine/layouts/layout_facts.h"

#include <algorithm>
#include <cmath>

#include "engine/core/text.h"
#include "engine/ops/node.h"
#include "engine/stepping/narration.h"
#include "engine/traversal/relayout.h"

namespace stridescope {

std::vector<std::string> layoutFacts(const Tensor& tensor) {
    const Layout& layout = tensor.layout;
    if (tensor.count() == 0) return {"Empty: an extent is 0, so it has no cells."};
    if (tensor.plan()) return {"Banded: each band owns a buffer. A layout operation gathers them first."};
    std::vector<std::string> facts{layout.isRowMajor()      ? "Row-major: each cell lies right after the one before."
                                   : layout.isColumnMajor() ? "Column-major: the first axis has the smallest stride."
                                                            : "Not contiguous."};
    Layout moving = layout;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.shape[axis] == 1 || layout.strides[axis] > 0) continue;
        const bool isBroadcast = layout.strides[axis] == 0;
        facts.push_back(isBroadcast ? fmt::format("Axis {} is broadcast: stride 0 stays on one address.", axis)
                                    : fmt::format("Axis {} is flipped: its stride is negative.", axis));
        if (isBroadcast) moving.shape[axis] = 1;
    }
    const Reach reach = layout.reach();
    if (moving.count() > reach.highest - reach.lowest + 1) {
        facts.push_back(fmt::format("Its cells overlap, as windows do: {} share {}.", countText(moving.count(), "cell"),
                                    countText(reach.highest - reach.lowest + 1, "address", "addresses")));
    } else if (mayOverlap(moving)) {
        facts.emplace_back("Its axes interleave, so cells may share an address.");
    } else if (tensor.isInside() && moving.count() < tensor.storageCount()) {
        facts.push_back(fmt::format("It uses {} of the {} of its storage.", groupedText(moving.count()),
                                    countText(tensor.storageCount(), "cell")));
    }
    if (const std::optional<Index> step = layout.firstStepOutside(tensor.storageCount())) {
        facts.push_back(fmt::format("It overruns its storage of {}, first at {}, address {}.",
                                    countText(tensor.storageCount(), "cell"),
                                    tupleText(coordinateOf(*step, layout.shape)), signedText(layout.addressAt(*step))));
    }
    return facts;
}

std::vector<AxisPair> adjacentAxesOf(const Layout& layout) {
    std::vector<AxisPair> pairs;
    int outer = -1;
    for (int inner = 0; layout.count() > 0 && inner < layout.rank(); ++inner) {
        if (layout.shape[inner] == 1) continue;
        if (outer >= 0) {
            const bool merges = layout.strides[outer] == layout.shape[inner] * layout.strides[inner];
            pairs.push_back({outer, inner, merges,
                             fmt::format("{} {} {} × {}", signedText(layout.strides[outer]), merges ? "=" : "≠",
                                         groupedText(layout.shape[inner]), signedText(layout.strides[inner]))});
        }
        outer = inner;
    }
    return pairs;
}

std::vector<LayoutExample> layoutExamples(const Tensor& tensor) {
    const Index count = tensor.storageCount();
    if (count == 0) return {};
    // The storage as a matrix: as wide as the rows that it was made with, or else square.
    const Shape made = permuted(tensor.node->shape(), tensor.node->order());
    const Index columns = made.size() > 1 && made.back() <= count
                              ? made.back()
                              : static_cast<Index>(std::sqrt(static_cast<double>(count)));
    const Index rows = count / columns;
    const Index window = std::min<Index>(3, count);
    return {{"The storage as it lies", {{count}, {1}}},
            {"Rows", {{rows, columns}, {columns, 1}}},
            {"Transposed", {{columns, rows}, {1, columns}}},
            {"Diagonal", {{std::min(rows, columns)}, {columns + 1}}},
            {"Sliding windows", {{count - window + 1, window}, {1, 1}}},
            {"Flipped rows", {{rows, columns}, {columns, -1}, columns - 1}},
            {"One row, broadcast", {{rows, columns}, {0, 1}}},
            {"An overrun", {{rows + 1, columns}, {columns, 1}}}};
}

}  // namespace stridescope
