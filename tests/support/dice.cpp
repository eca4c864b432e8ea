#include "tests/support/dice.h"

#include <cmath>
#include <cstring>

#include "engine/ops/given.h"
#include "engine/ops/views.h"

namespace stridescope::testing {

Shape Dice::shape(int maxAxes, Index largestExtent) {
    Shape extents(between(0, maxAxes));
    for (Index& extent : extents) extent = between(1, largestExtent);
    return extents;
}

Permutation Dice::permutation(int rank) {
    Permutation axes = identityPermutation(rank);
    for (int last = rank - 1; last > 0; --last) std::swap(axes[last], axes[between(0, last)]);
    return axes;
}

Layout Dice::layout(const Shape& shape) {
    Layout result{shape, Strides(shape.size()), between(-2, 20)};
    for (Index& stride : result.strides) stride = between(-6, 12);
    return result;
}

Scalar Dice::cell(DType dtype) {
    if (dtype == DType::Bool) return Scalar(oneIn(2));
    if (isInteger(dtype)) return Scalar(between(-120, 120)).as(dtype);
    return Scalar(oneIn(16) ? among<double>({NAN, INFINITY, -INFINITY, 0.0, -0.0})
                            : static_cast<double>(between(-4000, 4000)) / 100)
        .as(dtype);
}

Tensor Dice::tensor(const Shape& shape, DType dtype, int workers) {
    // Drawn from a few hundred cells, which is much faster than making each.
    std::vector<Scalar> pool(std::min<Index>(countOf(shape), 251));
    for (Scalar& value : pool) value = cell(dtype);
    const Index count = countOf(shape);
    const Index size = sizeOf(dtype);
    const auto buffer = ResultBuffer::allocate(count * size).value();
    for (Index k = 0; k < count; ++k)
        std::memcpy(buffer->data() + k * size, pool[engine_() % pool.size()].data(), size);
    return ops::stored(std::make_shared<Storage>(dtype, count, buffer), Layout::rowMajor(shape), workers);
}

Tensor Dice::scrambledTensor(const Shape& shape, DType dtype, int workers) {
    const auto rank = static_cast<int>(shape.size());
    const Permutation axes = oneIn(3) ? identityPermutation(rank) : permutation(rank);
    Shape whole(rank);
    std::vector<ops::Subscript> slices;
    for (int axis = 0; axis < rank; ++axis) {
        const auto step = among<Index>({1, 1, 1, 1, 1, -1, 2, -2});
        whole[axes[axis]] = shape[axis] * std::abs(step);
        slices.emplace_back(ops::Slice{.step = step});
    }
    return ops::index(ops::permute(tensor(whole, dtype, workers), axes), slices).value();
}

Shape Dice::narrowed(const Shape& shape) {
    Shape own(shape.begin() + between(0, std::ssize(shape)) / 2, shape.end());
    for (Index& extent : own) extent = oneIn(4) ? 1 : extent;
    return own;
}

std::vector<Coordinate> coordinatesOf(const Shape& shape) {
    std::vector<Coordinate> all;
    for (Coordinate next(shape.size()); std::ssize(all) < countOf(shape);) {
        all.push_back(next);
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            next[axis] = (next[axis] + 1) % shape[axis];
            if (next[axis] != 0) break;
        }
    }
    return all;
}

}  // namespace stridescope::testing
