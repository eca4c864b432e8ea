#include "engine/ops/pointwise.h"

#include <algorithm>

#include "engine/bands/cutting.h"
#include "engine/core/text.h"
#include "engine/kernels/program.h"
#include "engine/ops/access.h"
#include "engine/ops/build.h"
#include "engine/ops/promotion.h"
#include "engine/traversal/broadcast.h"

namespace stridescope::ops {
namespace {

using kernels::Op;

Scalar numberIn(const Tensor& plain) {
    return *cellAtAddress(plain, 0).value;
}

/// Casts the plain numbers once, here, and not for every block.
Status adaptNumbers(std::span<Tensor> operands, DType dtype) {
    for (Tensor& operand : operands) {
        if (operand.isPlainNumber && operand.dtype != dtype)
            operand = TRY(plainNumber(TRY(adapted(numberIn(operand), dtype))));
    }
    return {};
}

/// Integers compare exactly, also where no dtype holds both. Int64 beside a uint64 operand asks for the mixed kernel.
bool comparesAcrossRanges(std::span<const Tensor> operands, DType common) {
    if (std::ranges::any_of(operands, isFloat, &Tensor::dtype)) return false;
    return isFloat(common) || std::ranges::any_of(operands, [&](const Tensor& operand) {
               return operand.isPlainNumber && !fitsIn(numberIn(operand), common);
           });
}

/// The tags of the first operand that has all the axes, and names from any other.
std::vector<AxisTag> resultAxes(std::span<const Tensor> operands, const Shape& shape) {
    auto leader = std::ranges::find(operands, shape, &Tensor::shape);
    if (leader == operands.end()) leader = std::ranges::find(operands, std::ssize(shape), &Tensor::rank);
    std::vector<AxisTag> axes = leader->axes;
    for (const Tensor& operand : operands) {
        for (int back = 1; back <= operand.rank(); ++back) {
            if (std::string& name = axes.end()[-back].name; name.empty()) name = operand.axes.end()[-back].name;
        }
    }
    return axes;
}

Result<Tensor> computed(Op op, Signature signature, Shape shape, std::vector<Tensor> operands) {
    TRY(checkedCount(shape));
    BandPlanPtr plan;
    bool keepsBands = true;
    int workers = 1;
    for (std::size_t k = operands.size(); k-- > 0;) {
        plan = commonPlan(operands[k].plan(), plan);
        keepsBands &= operands[k].shape() == shape || (operands[k].isPlainNumber && op != Op::Select);
        workers = std::max(workers, operands[k].workers);
    }
    std::vector<AxisTag> axes = resultAxes(operands, shape);
    Tensor result = Tensor::over(std::make_shared<Node>(
        Node::Description{recipe::Pointwise{op, signature.operandType}, signature.resultType, std::move(shape),
                          std::move(operands), keepsBands ? plan : nullptr, workers}));
    result.axes = std::move(axes);
    return result;
}

}  // namespace

Result<Tensor> pointwise(Op op, std::vector<Tensor> operands) {
    Shape shape = operands.front().shape();
    for (const Tensor& operand : operands) {
        if (operand.shape() != shape) shape = TRY(broadcastShapes(shape, operand.shape()));
    }
    Signature signature = TRY(signatureOf(op, commonType(operands)));
    if (op == Op::Power && isInteger(signature.operandType) && operands[1].isPlainNumber &&
        numberIn(operands[1]).toDouble() < 0) {
        return fail(FailureKind::InvalidArgument,
                    "Integers have no negative powers. Write the exponent as a float: {}.0",
                    numberIn(operands[1]).text());
    }
    if (isComparison(op) && comparesAcrossRanges(operands, signature.operandType)) {
        signature.operandType = DType::Int64;
    } else {
        TRY(adaptNumbers(operands, signature.operandType));
    }
    return computed(op, signature, std::move(shape), std::move(operands));
}

Result<Tensor> select(const Tensor& mask, const Tensor& yes, const Tensor& no) {
    Shape shape = TRY(broadcastShapes(mask.shape(), TRY(broadcastShapes(yes.shape(), no.shape()))));
    std::vector<Tensor> operands{mask, yes, no};
    const std::span<Tensor> branches = std::span(operands).subspan(1);
    TRY(signatureOf(Op::Select, mask.dtype));
    const Signature signature = TRY(signatureOf(Op::Select, commonType(branches)));
    TRY(adaptNumbers(branches, signature.operandType));
    Tensor result = TRY(computed(Op::Select, signature, std::move(shape), std::move(operands)));
    result.fill = yes.fill.as(result.dtype);
    return result;
}

Result<Tensor> reduce(ReductionKind kind, const Tensor& tensor) {
    using enum ReductionKind;
    if (isComplex(tensor.dtype)) {
        return fail(FailureKind::TypeMismatch, "A {} tensor has no summaries. Take abs, real or imag of it first.",
                    nameOf(tensor.dtype));
    }
    if ((kind == Min || kind == Max) && tensor.count() == 0) {
        return fail(FailureKind::InvalidArgument, "A tensor of shape {} has no cells to choose from.",
                    tupleText(tensor.shape()));
    }
    DType dtype = promoted(tensor.dtype, tensor.dtype);
    if (kind == Any || kind == All) dtype = DType::Bool;
    if (kind == Mean && !isFloat(dtype)) dtype = DType::Float64;
    if (kind == Sum && !isFloat(dtype)) dtype = kindOf(dtype) == DTypeKind::Unsigned ? DType::UInt64 : DType::Int64;
    return Tensor::over(std::make_shared<Node>(
        Node::Description{recipe::Reduction{kind}, dtype, {}, {tensor}, nullptr, tensor.workers}));
}

Result<Tensor> write(const Tensor& target, const Tensor& source) {
    if (const std::optional<int> axis = target.layout.broadcastAxis(); axis && target.count() > 0) {
        return fail(FailureKind::OverlappingWrite,
                    "Axis {} of the target is stretched: its {} cells share one address. Write to a clone.", *axis,
                    target.shape()[*axis]);
    }
    if (isComplex(source.dtype) && !isComplex(target.dtype)) {
        return fail(FailureKind::TypeMismatch, "{} values don't go into a {} tensor.", nameOf(source.dtype),
                    nameOf(target.dtype));
    }
    Tensor values = source;
    while (values.rank() > target.rank() && values.shape().front() == 1) {
        values.layout.shape.erase(values.layout.shape.begin());
        values.layout.strides.erase(values.layout.strides.begin());
        values.axes.erase(values.axes.begin());
    }
    TRY(checkBroadcastsTo(values.shape(), target.shape()));
    TRY(adaptNumbers({&values, 1}, target.dtype));

    const Node& previous = *target.node;
    Tensor result = target;
    result.node = std::make_shared<Node>(Node::Description{recipe::Write{},
                                                           previous.dtype(),
                                                           previous.shape(),
                                                           {target, values},
                                                           previous.plan(),
                                                           std::max(target.workers, source.workers)});
    return result;
}

}  // namespace stridescope::ops
