#include "engine/functions/table/pointwise_checks.h"
#include "engine/ops/given.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/reduction.h"

namespace stridescope::table {

using kernels::Op;

Status checkAsInLibrary(Call& call, Op op, const Tensor& result, const Tensor& second) {
    const bool divides =
        call.library() == Dialect::Torch && (op == Op::FloorDivide || op == Op::Remainder || op == Op::Fmod);
    if (!isInteger(result.dtype) || result.count() == 0 || call.isRehearsal() ||
        (!divides && (call.library() != Dialect::NumPy || op != Op::Power)))
        return {};
    const Tensor zero = TRY(ops::plainNumber(Scalar()));
    const Tensor test = TRY(ops::pointwise(divides ? Op::Equal : Op::Less, {second, zero}));
    if (TRY(call.context().plain({{TRY(ops::reduce(ReductionKind::Any, test))}})).value.as<Scalar>()->isZero())
        return {};
    return fail(FailureKind::InvalidArgument, "{}",
                divides ? "PyTorch does not divide integers by zero." : "NumPy has no negative powers of integers.");
}

DType commonTypeOf(Call& call, std::span<const Parameter> parameters) {
    std::vector<Tensor> operands;
    for (const Parameter& parameter : parameters) {
        const Value& given = call.value(parameter.role);
        if (!parameter.fallback.empty()) continue;
        if (const auto* tensor = given.as<Tensor>()) operands.push_back(*tensor);
        if (const auto* number = given.as<Scalar>())
            operands.push_back({.dtype = number->dtype(), .isPlainNumber = true});
    }
    return ops::commonType(operands, call.rules().typing);
}

Status checkOperandsAsTorch(Call& call, Op op) {
    const bool takesNumbers = call.function().group == FunctionGroup::Binary && op != Op::Maximum &&
                              op != Op::Minimum && op != Op::Atan2 && op != Op::Hypot &&
                              (op < Op::LogicalAnd || op > Op::LogicalXor);
    for (const Parameter& parameter : call.function().parameters) {
        if (!parameter.fallback.empty()) continue;
        const Value& given = call.value(parameter.role);
        const auto* tensor = given.as<Tensor>();
        const auto* number = given.as<Scalar>();
        if (tensor == nullptr && (number == nullptr || !takesNumbers))
            return call.at(parameter.role, fail(FailureKind::TypeMismatch,
                                                "PyTorch's {} takes a tensor, not {}. Put it in torch.tensor(...).",
                                                call.name(), given.kindName()));
        if ((tensor != nullptr ? tensor->dtype : number->dtype()) == DType::Bool &&
            (op == Op::Subtract || op == Op::Abs || op == Op::Relu || op == Op::Floor || op == Op::Ceil ||
             op == Op::Trunc || op == Op::Round))
            return call.at(parameter.role, fail(FailureKind::InvalidArgument,
                                                "PyTorch's {} takes no bools. Cast them first.", call.name()));
    }
    const DType common = commonTypeOf(call, call.function().parameters);
    const bool needsFloats = op == Op::Hypot || call.isGiven("decimals") ||
                             (call.isGiven("alpha") && isFloat(TRY(call.number("alpha")).dtype()));
    if (needsFloats && !isFloat(common))
        return fail(FailureKind::InvalidArgument,
                    "With these arguments, PyTorch's {} takes floats, not {}. Cast them first.", call.name(),
                    nameOf(common));
    return {};
}

}  // namespace stridescope::table
