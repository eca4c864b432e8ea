#include "engine/ops/build.h"

#include <cmath>
#include <cstring>

namespace stridescope::ops {
namespace {

using Pattern = recipe::Generated::Pattern;

Result<Tensor> generated(const recipe::Generated& how, const Shape& shape, DType dtype, int workers) {
    TRY(checkedCount(shape));
    return Tensor::over(
        std::make_shared<Node>(Node::Description{.recipe = how, .dtype = dtype, .shape = shape, .workers = workers}));
}

Result<Tensor> drawn(Pattern pattern, const Shape& shape, std::uint64_t seed, DType dtype, int workers) {
    if (!isFloat(dtype)) {
        return fail(FailureKind::TypeMismatch, "Random values are floats, not {0}. Scale them, then use astype({0}).",
                    nameOf(dtype));
    }
    return generated({.pattern = pattern, .seed = seed}, shape, dtype, workers);
}

}  // namespace

Tensor stored(StoragePtr values, Layout layout, int workers, std::optional<FileOrigin> file) {
    Node::Description description{.recipe = recipe::Given{std::move(file)},
                                  .dtype = values->dtype(),
                                  .shape = layout.isRowMajor() ? layout.shape : Shape{values->count()},
                                  .workers = workers};
    Tensor tensor = Tensor::over(std::make_shared<Node>(std::move(description), std::move(values)));
    tensor.axes = plainAxes(layout.rank());
    tensor.layout = std::move(layout);
    return tensor;
}

Result<Tensor> literal(const std::vector<Scalar>& cells, const Shape& shape, DType dtype, int workers) {
    const Index count = TRY(checkedCount(shape));
    const Index size = sizeOf(dtype);
    auto buffer = TRY(ResultBuffer::allocate(count * size));
    for (Index k = 0; k < count; ++k) std::memcpy(buffer->data() + k * size, cells[k].as(dtype).data(), size);
    return stored(std::make_shared<Storage>(dtype, count, std::move(buffer)), Layout::rowMajor(shape), workers);
}

Result<Tensor> plainNumber(const Scalar& number) {
    Tensor tensor = TRY(literal({number}, {}, number.dtype(), 1));
    tensor.isPlainNumber = true;
    return tensor;
}

Result<Tensor> full(const Shape& shape, const Scalar& value, int workers) {
    Tensor tensor = TRY(generated({.pattern = Pattern::Constant, .first = value}, shape, value.dtype(), workers));
    tensor.fill = value;
    return tensor;
}

Result<Tensor> arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, int workers) {
    if (step.isZero()) return fail(FailureKind::InvalidArgument, "The step is 0, so the range would never end.");
    const bool isWhole = start.dtype() == DType::Int64;
    const double from = start.toDouble();
    // The quotient of two 64-bit integers is exact enough in a long double for its ceiling to be right.
    const long double steps = isWhole
                                  ? (static_cast<long double>(stop.toInteger()) - start.toInteger()) / step.toInteger()
                                  : (stop.toDouble() - from) / step.toDouble();
    if (!(steps < 0x1p63L)) {
        return fail(FailureKind::InvalidShape, "A range from {} to {} by {} has no count that fits 2^63 - 1.",
                    start.text(), stop.text(), step.text());
    }
    const Index count = steps > 0 ? static_cast<Index>(std::ceil(steps)) : 0;
    // NumPy steps by the distance between the first two values.
    const Scalar distance = isWhole ? step : Scalar((from + step.toDouble()) - from);
    return generated({.pattern = Pattern::Ramp, .first = start, .step = distance}, {count}, dtype, workers);
}

Result<Tensor> linspace(double start, double stop, Index count, bool withEnd, DType dtype, int workers) {
    const double gaps = static_cast<double>(count) - (withEnd ? 1 : 0);
    recipe::Generated ramp{
        .pattern = Pattern::Ramp, .first = Scalar(start), .step = Scalar(gaps > 0 ? (stop - start) / gaps : 0.0)};
    if (withEnd && count > 1) ramp.last = Scalar(stop);
    return generated(ramp, {count}, dtype, workers);
}

Result<Tensor> eye(Index rows, Index columns, DType dtype, int workers) {
    return generated({.pattern = Pattern::Identity}, {rows, columns}, dtype, workers);
}

Result<Tensor> rand(const Shape& shape, std::uint64_t seed, DType dtype, int workers) {
    return drawn(Pattern::Uniform, shape, seed, dtype, workers);
}

Result<Tensor> randn(const Shape& shape, std::uint64_t seed, DType dtype, int workers) {
    return drawn(Pattern::Normal, shape, seed, dtype, workers);
}

}  // namespace stridescope::ops
