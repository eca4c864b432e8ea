#include "engine/compare/explanation/cells.h"

#include <algorithm>

#include "engine/compare/diagnosis/strided_walk.h"

namespace stridescope::explaining {

Cells::Cells(const HeldTensor& held)
    : values_{held, isComplex(held.tensor.dtype) ? SearchedValues::Kind::Magnitude : SearchedValues::Kind::Plain},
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

std::vector<Index> divisorsOf(Index number) {
    std::vector<Index> divisors;
    for (Index divisor = 1; divisor <= number / divisor; ++divisor) {
        if (number % divisor != 0) continue;
        divisors.push_back(divisor);
        if (divisor != number / divisor) divisors.push_back(number / divisor);
    }
    std::ranges::sort(divisors);
    return divisors;
}

}  // namespace stridescope::explaining
