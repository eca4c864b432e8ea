#include "engine/traversal/result_order.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace stridescope {
namespace {

/// Whether `inner` should lie outside `outer`, or nothing if no operand moves on both. In NumPy every operand has to
/// agree to that. In PyTorch the first with an opinion decides.
std::optional<bool> shouldSwap(Dialect dialect, std::span<const Layout> operands, int inner, int outer) {
    std::optional<bool> swaps;
    for (const Layout& operand : operands) {
        const Index innerStride = operand.shape[inner] == 1 ? 0 : std::abs(operand.strides[inner]);
        const Index outerStride = operand.shape[outer] == 1 ? 0 : std::abs(operand.strides[outer]);
        if (innerStride == 0 || outerStride == 0) continue;
        if (dialect == Dialect::NumPy) {
            swaps = swaps.value_or(true) && innerStride > outerStride;
        } else if (innerStride != outerStride || operand.shape[inner] > operand.shape[outer]) {
            return innerStride >= outerStride;
        }
    }
    return swaps;
}

}  // namespace

// Both libraries sort by insertion, from the innermost axis out, and pass over pairs that are undecided. NumPy then
// shifts the axes that it passed, where PyTorch swaps across them.
Permutation orderOfResult(Dialect dialect, std::span<const Layout> operands) {
    const int rank = operands.front().rank();
    Permutation order = identityPermutation(rank);
    if (dialect == Dialect::Stridescope) return order;
    for (int next = rank - 2; next >= 0; --next) {
        for (int place = next, other = next + 1; other < rank; ++other) {
            const std::optional<bool> swaps = shouldSwap(dialect, operands, order[other], order[place]);
            if (!swaps) continue;
            if (!*swaps) break;
            if (dialect == Dialect::NumPy) {
                std::rotate(order.begin() + place, order.begin() + place + 1, order.begin() + other + 1);
            } else {
                std::swap(order[place], order[other]);
            }
            place = other;
        }
    }
    return order;
}

Permutation orderOfCopy(Dialect dialect, const Layout& operand) {
    if (operand.isRowMajor()) return identityPermutation(operand.rank());
    return dialect == Dialect::NumPy ? operand.axisOrder() : orderOfResult(dialect, {&operand, 1});
}

Permutation channelsLastOrder(int rank) {
    Permutation order = identityPermutation(rank);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

bool looksChannelsLast(const Layout& layout) {
    if ((layout.rank() != 4 && layout.rank() != 5) || layout.isRowMajor() || layout.strides[1] == 0) return false;
    const Permutation order = channelsLastOrder(layout.rank());
    Index covered = 0;
    for (const int axis : std::views::reverse(order)) {
        if (layout.shape[axis] == 1) continue;
        if (layout.strides[axis] < covered) return false;
        covered = layout.strides[axis] * layout.shape[axis];
    }
    return true;
}

}  // namespace stridescope
