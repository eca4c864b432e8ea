#include "engine/ops/copy.h"

#include "engine/ops/node.h"

namespace stridescope::ops {
namespace {

Tensor copyAs(const Tensor& tensor, DType dtype, BandPlanPtr plan) {
    Tensor copy = Tensor::over(std::make_shared<Node>(Node::Description{recipe::Pointwise{std::nullopt, tensor.dtype},
                                                                        dtype,
                                                                        tensor.shape(),
                                                                        {tensor},
                                                                        std::move(plan),
                                                                        tensor.workers}));
    copy.fill = tensor.fill.as(dtype);
    copy.axes = tensor.axes;
    return copy;
}

}  // namespace

Tensor clone(const Tensor& tensor) {
    return copyAs(tensor, tensor.dtype, tensor.plan());
}

Result<Tensor> cast(const Tensor& tensor, DType dtype) {
    if (isComplex(tensor.dtype) && dtype != tensor.dtype) {
        return fail(FailureKind::TypeMismatch, "A {} tensor is not cast. Take abs, real or imag of it first.",
                    nameOf(tensor.dtype));
    }
    return copyAs(tensor, dtype, tensor.plan());
}

Tensor onPlan(const Tensor& tensor, BandPlanPtr plan) {
    return copyAs(tensor, tensor.dtype, std::move(plan));
}

Tensor gathered(const Tensor& tensor) {
    return tensor.plan() ? onPlan(tensor, nullptr) : tensor;
}

}  // namespace stridescope::ops
