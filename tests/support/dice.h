#pragma once

#include <random>

#include "engine/ops/tensor.h"
#include "engine/traversal/permutation.h"

namespace stridescope::testing {

/// Seeded choices for property tests.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    /// Both ends included.
    Index between(Index lowest, Index highest) {
        return lowest + static_cast<Index>(engine_() % (highest - lowest + 1));
    }
    bool oneIn(Index chances) { return between(1, chances) == 1; }
    template <typename T>
    T among(const std::vector<T>& choices) {
        return choices[between(0, std::ssize(choices) - 1)];
    }

    /// Of rank 0 to `maxAxes`, with no extent of 0.
    Shape shape(int maxAxes, Index largestExtent);
    Permutation permutation(int rank);
    /// Any strides and offset near zero, so cells may overlap or have negative addresses.
    Layout layout(const Shape& shape);

    /// Small numbers; among floats also NaN, infinities and both zeros.
    Scalar cell(DType dtype);
    Tensor tensor(const Shape& shape, DType dtype, int workers = 1);
    /// The same over a storage that is permuted, stepped and flipped.
    Tensor scrambledTensor(const Shape& shape, DType dtype, int workers = 1);
    /// A shape that broadcasts to this one.
    Shape narrowed(const Shape& shape);

private:
    std::mt19937_64 engine_;
};

/// Every coordinate in row-major order, by counting up.
std::vector<Coordinate> coordinatesOf(const Shape& shape);

}  // namespace stridescope::testing
