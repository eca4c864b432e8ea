#include "tests/support/random_nests.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "engine/bands/cutting.h"
#include "engine/ops/assembly.h"
#include "engine/ops/copy.h"
#include "engine/ops/given.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/product.h"
#include "engine/ops/scan.h"
#include "engine/ops/write.h"

namespace stridescope::testing {

Operation operationOf(const Tensor& result) {
    Operation operation{.kind = result.node->recipe().kind(), .name = "operation", .label = "r", .result = result};
    operation.operands.reserve(result.node->operands().size());
    for (const Tensor& operand : result.node->operands())
        operation.operands.push_back({fmt::format("x{}", operation.operands.size()), operand});
    return operation;
}

Operation RandomNests::next(Kind kind, Size size) {
    switch (kind) {
        case Kind::Reduction: return operationOf(reduction(size));
        case Kind::Scan: return operationOf(scan(size));
        case Kind::Product: return operationOf(product(size));
        case Kind::Assembly: return operationOf(assembly(size));
        default: return operationOf(lookup(size, kind == Kind::PickedWrite));
    }
}

DType RandomNests::anyType() {
    using enum DType;
    return values_ == Values::Fractions
               ? dice_.among<DType>({Float32, Float64})
               : dice_.among<DType>({Bool, UInt8, Int16, Int32, Int64, Float16, Float32, Float64});
}

Shape RandomNests::anyShape(Size size) {
    if (size == Size::Small) {
        Shape shape = dice_.shape(3, 5);
        shape.insert(shape.begin() + dice_.between(0, std::ssize(shape)), dice_.between(1, dice_.oneIn(4) ? 40 : 5));
        return shape;
    }
    const auto shape = dice_.among<Shape>({{170'001}, {3, 60'001}, {33, 5'200}, {410, 420}, {7, 23, 1'100}});
    return permuted(shape, anyOrder(shape));
}

// A cast of the whole storage keeps the layout, and is fused where it can be.
Tensor RandomNests::operand(const Shape& shape, DType dtype) {
    Tensor tensor = dice_.scrambledTensor(shape, isFloat(dtype) ? DType::Int8 : dtype, workers_);
    if (isFloat(dtype)) {
        Tensor cells = ops::cast(tensor.storageView(), dtype).value();
        if (values_ == Values::Fractions)
            cells = ops::pointwise(kernels::Op::Divide, {cells, ops::plainNumber(Scalar(7.0)).value()}).value();
        tensor = cells.withLayout(tensor.layout);
    }
    if (shape.empty() || tensor.count() == 0 || !dice_.oneIn(5)) return tensor;
    return ops::onPlan(tensor, cutByDepth(shape, 2).value());
}

Tensor RandomNests::indicesInto(Index extent, const Shape& shape) {
    std::vector<Scalar> cells(countOf(shape));
    for (Scalar& cell : cells) cell = Scalar(dice_.between(-extent, extent - 1));
    return ops::literal(cells, shape, dice_.oneIn(2) ? DType::Int32 : DType::Int64, workers_).value();
}

Tensor RandomNests::reduction(Size size) {
    using enum ReductionKind;
    const Shape shape = anyShape(size);
    const DType dtype = anyType();
    const auto kind = values_ == Values::Fractions
                          ? dice_.among<ReductionKind>({Sum, Mean})
                          : dice_.among<ReductionKind>(
                                {Min, Max, ArgMin, ArgMax, Sum, Sum, Mean, Any, All, isFloat(dtype) ? Sum : Product});
    // Extremes also meet NaN and the infinities.
    const Tensor tensor =
        kind <= ArgMax && dice_.oneIn(2) ? dice_.scrambledTensor(shape, dtype, workers_) : operand(shape, dtype);
    std::vector<int> axes = identityPermutation(tensor.rank());
    std::erase_if(axes, [&](int) { return dice_.oneIn(2); });
    const auto dialect = dice_.among<Dialect>({Dialect::NumPy, Dialect::Torch});
    return ops::reduce(kind, tensor, {.axes = axes, .keepsAxes = dice_.oneIn(2), .rules = {dialect, dialect}}).value();
}

Tensor RandomNests::scan(Size size) {
    const Shape shape = anyShape(size);
    const Tensor tensor = operand(shape, anyType());
    const auto kind = isFloat(tensor.dtype) || dice_.oneIn(2) ? ReductionKind::Sum : ReductionKind::Product;
    const auto axis = static_cast<int>(dice_.between(0, tensor.rank() - 1));
    const auto dialect = dice_.among<Dialect>({Dialect::NumPy, Dialect::Torch});
    return ops::scan(kind, tensor, axis, std::nullopt, {dialect, dialect}).value();
}

// The loops are a batch, rows, columns and a depth. In a convolution, the rows and the depth move one axis.
Tensor RandomNests::product(Size size) {
    const Shape extents =
        size == Size::Large
            ? dice_.among<Shape>(
                  {{1, 200, 270, 5}, {2, 7, 37, 300}, {3, 2, 60, 500}, {1, 1, 1, 170'000}, {1, 400, 90, 9}})
            : Shape{dice_.between(1, 2), dice_.between(1, 9), dice_.between(1, 19), dice_.between(1, 5)};
    const auto [batch, rows, columns, depth] = std::tuple(extents[0], extents[1], extents[2], extents[3]);
    // Longer sums of such cells would not be exact in float32.
    const DType dtype = depth > 1000 && values_ == Values::Whole ? DType::Float64 : anyType();
    const Index stride = dice_.between(1, 2);
    const Index dilation = dice_.between(1, 2);
    const bool slides = dice_.oneIn(3);
    const Tensor left = operand(
        slides ? Shape{batch, (rows - 1) * stride + (depth - 1) * dilation + 1} : Shape{batch, rows, depth}, dtype);
    const Tensor right = operand({dice_.oneIn(2) ? 1 : batch, depth, columns}, dtype);
    const std::vector<ops::ProductLoop> loops{{batch, {0}, {0}, {0}},
                                              {rows, {1, slides ? stride : 1}, {}, {1}},
                                              {columns, {}, {2}, {2}},
                                              {depth, {slides ? 1 : 2, slides ? dilation : 1}, {1}, {}}};
    const Shape shape{batch, rows, columns};
    return ops::product(left, right, loops, shape, dtype, anyOrder(shape)).value();
}

// One or two axes are indexed. The indices have the extent of one loop each, or of several as in `gather`.
Tensor RandomNests::lookup(Size size, bool writes) {
    const Shape extents = anyShape(size);
    const auto rank = static_cast<int>(extents.size());
    ops::Picking picking{.extents = extents, .axes = identityPermutation(rank)};
    Shape shape = extents;
    const Permutation loops = anyOrder(extents);
    for (int k = 0; k < std::min(rank, dice_.oneIn(3) ? 2 : 1); ++k) {
        const int axis = loops[k];
        shape[axis] = dice_.between(1, 6);
        picking.axes[axis] = Port::kNoAxis;
        const Shape indexShape(extents.begin() + (dice_.oneIn(2) ? axis : 0), extents.begin() + axis + 1);
        picking.indices.push_back({indicesInto(shape[axis], indexShape), axis, axis, axis});
    }
    picking.tensor = operand(shape, anyType());
    RunControl control;
    if (!writes) return ops::lookUp(picking, control, anyOrder(extents)).value();
    const Shape narrowed = dice_.narrowed(extents);
    return ops::write(picking, operand(narrowed, anyType()), control).value();
}

// It cuts the result along one axis. A piece is a whole tensor, a part of one that all share, or a number.
Tensor RandomNests::assembly(Size size) {
    const Shape shape = anyShape(size);
    const Index axis = dice_.between(0, std::ssize(shape) - 1);
    const Tensor shared = operand(shape, anyType());
    std::vector<ops::Placement> placements;
    for (Coordinate start(shape.size()); start[axis] < shape[axis];) {
        Shape extents = shape;
        extents[axis] = std::min(dice_.between(0, shape[axis] / 2 + 1), shape[axis] - start[axis]);
        Coordinate from(shape.size());
        from[axis] = shape[axis] - start[axis] - extents[axis];
        const Index choice = dice_.between(0, 3);
        placements.push_back(choice == 0   ? ops::Placement{shared, start, extents, from}
                             : choice == 1 ? ops::Placement{ops::plainNumber(Scalar(7)).value(), start, extents}
                                           : ops::Placement{operand(extents, anyType()), start, extents});
        start[axis] += extents[axis];
    }
    std::ranges::rotate(placements, placements.begin() + dice_.between(0, std::ssize(placements) - 1));
    return ops::assemble(placements, shape, DType::Float64, anyOrder(shape)).value();
}

}  // namespace stridescope::testing
