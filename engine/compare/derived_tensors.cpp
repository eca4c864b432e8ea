#include "engine/compare/derived_tensors.h"

#include "engine/compare/diagnosis/verification.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/given.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/promotion.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope {
namespace {

using kernels::Op;

template <typename... Operands>
Result<Tensor> computed(Op op, const Operands&... operands) {
    return ops::pointwise(op, {operands...});
}

Result<Tensor> realErrorOf(const Tensor& reference, const Tensor& suspect) {
    const DType dtype = ops::promoted(ops::promoted(reference.dtype, suspect.dtype), DType::Float32);
    const Tensor a = TRY(ops::cast(reference, dtype));
    const Tensor b = TRY(ops::cast(suspect, dtype));
    const Tensor isNanInA = TRY(computed(Op::IsNan, a));
    const Tensor areNan = TRY(computed(Op::And, isNanInA, TRY(computed(Op::IsNan, b))));
    const Tensor areSame = TRY(computed(Op::Or, areNan, TRY(computed(Op::Equal, a, b))));
    const Tensor distance = TRY(computed(Op::Abs, TRY(computed(Op::Subtract, a, b))));
    return ops::select(areSame, TRY(ops::plainNumber(Scalar(0))), distance);
}

Result<Tensor> squaredErrorOfPart(Op part, const Tensor& reference, const Tensor& suspect) {
    const auto partOf = [&](const Tensor& tensor) -> Result<Tensor> {
        if (isComplex(tensor.dtype)) return computed(part, tensor);
        return part == Op::Real ? tensor : ops::full(tensor.shape(), Scalar(0.0F), tensor.workers);
    };
    const Tensor a = TRY(partOf(reference));
    const Tensor error = TRY(ops::cast(TRY(realErrorOf(a, TRY(partOf(suspect)))), DType::Float64));
    return computed(Op::Multiply, error, error);
}

}  // namespace

Result<Tensor> errorTensorOf(const Tensor& reference, const Tensor& suspect) {
    const Tensor a = ops::gathered(reference);
    const Tensor b = ops::gathered(suspect);
    if (isComplex(a.dtype) || isComplex(b.dtype)) {
        const Tensor real = TRY(squaredErrorOfPart(Op::Real, a, b));
        return computed(Op::Sqrt, TRY(computed(Op::Add, real, TRY(squaredErrorOfPart(Op::Imag, a, b)))));
    }
    if (isFloat(ops::promoted(a.dtype, b.dtype))) return realErrorOf(a, b);
    // The difference of the larger and the smaller is right modulo 2^64, and lies below that.
    const Tensor larger = TRY(ops::cast(TRY(computed(Op::Maximum, a, b)), DType::UInt64));
    return computed(Op::Subtract, larger, TRY(ops::cast(TRY(computed(Op::Minimum, a, b)), DType::UInt64)));
}

Result<Tensor> changedCellsOf(const Tensor& before, const Tensor& after) {
    return ops::cast(TRY(errorTensorOf(before, after)), DType::Bool);
}

Result<Tensor> fixedTensorOf(const Tensor& suspect, const Fix& fix) {
    Tensor moved = TRY(afterMoves(suspect, fix.moves));
    if (!fix.scaling) return moved;
    const Tensor widened = TRY(ops::cast(moved, fix.scaling->dtype));
    return computed(fix.scaling->divides ? Op::Divide : Op::Multiply, widened,
                    TRY(ops::plainNumber(Scalar(fix.scaling->number))));
}

Result<Tensor> explainedTensorOf(const Tensor& suspect, const Remedy& expression) {
    const Worksheet worksheet{{{1, "explained = " + expression.code()}}, {.workers = suspect.workers}};
    Evaluator::Options options{.materializes = false};
    options.given.push_back(
        std::make_shared<LineResult>(LineResult{2, "", LineKind::Binding, {"b"}, Value{ops::gathered(suspect)}}));
    RunControl control;
    const LineResultPtr line = TRY(Evaluator().evaluate(worksheet, control, options))->lines().back();
    if (line->failure) return Failed(*line->failure);
    return *line->tensor();
}

}  // namespace stridescope
