#pragma once

#include "engine/values/operation.h"
#include "tests/support/dice.h"

namespace stridescope::testing {

/// Makes seeded folds, products, lookups and assemblies, over operands of any dtype and layout, banded or not. One
/// seed gives the same operations for every worker count.
class RandomNests {
public:
    enum class Kind { Reduction, Scan, Product, Lookup, PickedWrite, Assembly };
    enum class Size { Small, Large };
    /// Whole numbers give the same sum in any order. Fractions do not.
    enum class Values { Whole, Fractions };

    RandomNests(unsigned seed, int workers, Values values) : dice_(seed), workers_(workers), values_(values) {}

    /// A large one has more than 100,000 steps, which cross blocks, tiles and chunks.
    Operation next(Kind kind, Size size);

private:
    DType anyType();
    Shape anyShape(Size size);
    Tensor operand(const Shape& shape, DType dtype);
    Permutation anyOrder(const Shape& shape) { return dice_.permutation(static_cast<int>(shape.size())); }
    Tensor indicesInto(Index extent, const Shape& shape);

    Tensor reduction(Size size);
    Tensor scan(Size size);
    Tensor product(Size size);
    Tensor lookup(Size size, bool writes);
    Tensor assembly(Size size);

    Dice dice_;
    int workers_;
    Values values_;
};

/// Wraps a result as the operation that made it, with its operands called x0, x1, ...
Operation operationOf(const Tensor& result);

}  // namespace stridescope::testing
