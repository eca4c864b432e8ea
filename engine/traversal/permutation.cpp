#include "engine/traversal/permutation.h"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "engine/core/text.h"

namespace stridescope {

Result<Permutation> checkedPermutation(const std::vector<Index>& axes, int rank) {
    if (std::ssize(axes) != rank) {
        return fail(FailureKind::AxesLengthMismatch, "The tensor has {}, but the order has {}. List each axis once.",
                    countText(rank, "axis", "axes"), countText(std::ssize(axes), "entry", "entries"));
    }
    Permutation permutation;
    for (const Index axis : axes) permutation.push_back(TRY(checkedAxis(axis, rank)));
    for (const int axis : permutation) {
        if (std::ranges::count(permutation, axis) > 1) {
            return fail(FailureKind::DuplicateAxis, "{} names axis {} twice. List each axis once.", tupleText(axes),
                        axis);
        }
    }
    return permutation;
}

Permutation identityPermutation(int rank) {
    Permutation axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Result<Mapping> mappingOf(Index outputFlat, const Shape& inputShape, const Permutation& axes) {
    const Shape outputShape = permuted(inputShape, axes);
    const Index count = countOf(outputShape);
    assert(count == countOf(inputShape) && "ElementCountMismatch");
    if (outputFlat < 0 || outputFlat >= count) {
        return fail(FailureKind::FlatIndexOutOfBounds, "The flat index {} is outside a tensor of {}.", outputFlat,
                    countText(count, "element"));
    }
    Mapping mapping{outputFlat, coordinateOf(outputFlat, outputShape), Coordinate(axes.size())};
    for (std::size_t k = 0; k < axes.size(); ++k) mapping.input[axes[k]] = mapping.output[k];
    mapping.inputFlat = flatIndexOf(mapping.input, inputShape);
    assert(permuted(mapping.input, axes) == mapping.output && "MappingError");
    return mapping;
}

}  // namespace stridescope
