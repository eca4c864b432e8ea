#include "engine/ops/copy.h"

#include "engine/ops/pointwise.h"

namespace stridescope::ops {
namespace {

Tensor copyAs(const Tensor& tensor, DType dtype, const BandPlanPtr& plan, const Permutation& order = {}) {
    LoopNest nest = nestFilling(tensor.shape(), dtype, {&tensor, 1}, plan);
    // A copy reads its operand where it lies, and never aligns it.
    nest.reads.front().bands = tensor.plan();
    Tensor copy = filled(
        {std::make_unique<recipe::Pointwise>(std::nullopt, dtype), std::move(nest), {tensor}, tensor.workers}, order);
    copy.fill = tensor.fill.as(dtype);
    copy.axes = tensor.axes;
    return copy;
}

}  // namespace

Tensor clone(const Tensor& tensor, const Permutation& order) {
    return copyAs(tensor, tensor.dtype, tensor.plan(), order);
}

Result<Tensor> cast(const Tensor& tensor, DType dtype, const Permutation& order) {
    if (isComplex(tensor.dtype) && dtype != tensor.dtype) {
        return fail(FailureKind::TypeMismatch, "A {} tensor is not cast. Take abs, real or imag of it first.",
                    nameOf(tensor.dtype));
    }
    return copyAs(tensor, dtype, tensor.plan(), order);
}

Tensor onPlan(const Tensor& tensor, const BandPlanPtr& plan) {
    return copyAs(tensor, tensor.dtype, plan);
}

Tensor gathered(const Tensor& tensor) {
    return tensor.plan() ? onPlan(tensor, nullptr) : tensor;
}

}  // namespace stridescope::ops
