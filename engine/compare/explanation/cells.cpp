#include "engine/compare/explanation/cells.h"

#include <algorithm>

#include "engine/compare/diagnosis/strided_walk.h"

namespace stridescope::explaining {

Cells::Cells(const HeldTensor& held)
    : values_(SearchedValues::of(held)),
      reader_(values_),
      count_(held.tensor.count()),
      strides_(Layout::rowMajor(held.tensor.shape()).strides) {
    constexpr Index kMaxCellsCopied = Index{1} << 20;
    for (int axis = 0; axis < held.tensor.rank(); ++axis) {
        if (shape()[axis] > 1) longAxes_.push_back(axis);
    }
    // What the reader returns stays good, since it is never called again.
    if (count_ <= kMaxCellsCopied) copied_ = reader_.read(0, count_).data();
}

Index Draws::below(Index end) {
    return static_cast<Index>(scrambled(++drawn_) % static_cast<std::uint64_t>(end));
}

}  // namespace stridescope::explaining
