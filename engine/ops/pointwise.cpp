#include "engine/ops/pointwise.h"

#include <algorithm>

#include "engine/bands/cutting.h"
#include "engine/ops/promotion.h"
#include "engine/ops/run.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/result_order.h"

namespace stridescope {

OperationKind recipe::Pointwise::kind() const {
    return !op ? OperationKind::Copy : op == kernels::Op::Select ? OperationKind::Select : OperationKind::Pointwise;
}

Pass recipe::Pointwise::plan(const Node& node) const {
    return Pass::fusing(node);
}

Result<StoragePtr> recipe::Pointwise::run(Run& run) const {
    if (run.node.plan()) return run.sweepBands();
    auto buffer = TRY(ResultBuffer::allocate(run.node.bytes()));
    TRY(run.sweep({.output = buffer->data()}));
    return std::make_shared<Storage>(run.node.dtype(), run.node.count(), std::move(buffer));
}

std::optional<Scalar> recipe::Pointwise::cellAt(const Node& node, Index address, CellEvaluator& cells) const {
    Program program;
    std::array<Scalar, 3> reads;
    std::vector<Program::Slot> slots;
    std::vector<const void*> inputs;
    const Coordinate counters = node.coordinateAt(address);
    for (std::size_t k = 0; k < node.operands().size(); ++k) {
        const std::optional<Scalar> read =
            cells.at(node.operands()[k], node.nest().reads[k].layout.addressOf(counters));
        if (!read) return std::nullopt;
        inputs.push_back((reads[k] = *read).data());
        slots.push_back(program.addInput(read->dtype()));
    }
    formula().appendTo(program, slots, node.dtype());
    if (program.isCopy()) return reads.front();
    alignas(16) std::array<std::byte, 16> bytes{};
    Program::Registers registers;
    program.run(inputs, bytes.data(), 1, registers);
    return Scalar(node.dtype(), bytes.data());
}

Status recipe::Pointwise::addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const {
    if (op != kernels::Op::Select) {
        for (int read = 0; read < std::ssize(node.operands()); ++read) inputs.add(read, cell, {});
    } else if (const std::optional<int> branch = formula().chosenRead(inputs.add(0, cell, "mask").value)) {
        inputs.add(*branch, cell, "chosen branch");
    }
    return {};
}

namespace ops {
namespace {

using kernels::Op;

/// Integers compare exactly, also where no dtype holds both. Int64 beside a uint64 operand asks for the mixed kernel.
bool comparesAcrossRanges(std::span<const Tensor> operands, DType common) {
    if (std::ranges::any_of(operands, isFloat, &Tensor::dtype)) return false;
    return isFloat(common) || std::ranges::any_of(operands, [&](const Tensor& operand) {
               return operand.isPlainNumber && !fitsIn(numberIn(operand), common);
           });
}

/// Takes the tags of the first operand that has all the axes, and names from any other.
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

Result<Tensor> computed(Op op, Signature signature, const Shape& shape, std::vector<Tensor> operands, Dialect layout) {
    TRY(checkedCount(shape));
    BandPlanPtr plan;
    bool keepsBands = true;
    int workers = 1;
    for (std::size_t k = operands.size(); k-- > 0;) {
        plan = commonPlan(operands[k].plan(), plan);
        keepsBands &= operands[k].shape() == shape || (operands[k].isPlainNumber && op != Op::Select);
        workers = std::max(workers, operands[k].workers);
    }
    if (!keepsBands) plan = nullptr;
    LoopNest nest = nestFilling(shape, signature.resultType, operands, plan);
    for (std::size_t k = 0; plan && k < operands.size(); ++k) {
        // An operand on another plan, or dense, is aligned to this one first.
        const Tensor& operand = operands[k];
        if (!operand.isPlainNumber && operand.isInside())
            nest.reads[k].bands = operand.liesOn(plan) ? operand.plan() : plan;
    }
    std::vector<AxisTag> axes = resultAxes(operands, shape);
    const Permutation order = layout == Dialect::Stridescope ? Permutation() : orderOfResult(layout, operands, shape);
    Tensor result = filled(
        {std::make_unique<recipe::Pointwise>(op, signature.operandType), std::move(nest), std::move(operands), workers},
        order);
    result.axes = std::move(axes);
    return result;
}

}  // namespace

Permutation orderOfResult(Dialect dialect, std::span<const Tensor> operands, const Shape& shape) {
    std::vector<Layout> layouts;
    layouts.reserve(operands.size());
    for (const Tensor& operand : operands) layouts.push_back(broadcastLayout(operand.layout, shape));
    return stridescope::orderOfResult(dialect, layouts);
}

Result<Tensor> pointwise(Op op, std::vector<Tensor> operands, Rules rules) {
    Shape shape = operands.front().shape();
    for (const Tensor& operand : operands) {
        if (operand.shape() != shape) shape = TRY(broadcastShapes(shape, operand.shape()));
    }
    Signature signature = TRY(signatureOf(op, commonType(operands, rules.typing), rules.typing));
    const bool isTorch = rules.typing == Dialect::Torch;
    // NumPy finds the smallest float for each of two integer operands, and not for their common dtype.
    if (!isTorch && traitsOf(op).typing == kernels::Typing::IntegersAsSmallestFloat &&
        std::ranges::none_of(operands, &Tensor::isPlainNumber)) {
        const DType first = TRY(signatureOf(op, promoted(operands.front().dtype, DType::Bool))).operandType;
        const DType both =
            promoted(first, TRY(signatureOf(op, promoted(operands.back().dtype, DType::Bool))).operandType);
        if (isInteger(commonType(operands))) signature = {both, both};
    }
    // PyTorch scales half floats by a number without rounding that number first.
    if (isTorch && isFloat(signature.operandType) && sizeOf(signature.operandType) == 2 &&
        (op == Op::Multiply || op == Op::Divide) && std::ranges::any_of(operands, &Tensor::isPlainNumber))
        signature.operandType = DType::Float32;
    if (op == Op::Power && isInteger(signature.operandType) && operands[1].isPlainNumber &&
        numberIn(operands[1]).toDouble() < 0) {
        return fail(FailureKind::InvalidArgument,
                    "Integers have no negative powers. Write the exponent as a float: {}.0",
                    numberIn(operands[1]).text());
    }
    if (!isComparison(op) || !comparesAcrossRanges(operands, signature.operandType)) {
        TRY(adaptNumbers(operands, signature.operandType));
    } else if (isTorch) {
        return fail(FailureKind::InvalidArgument,
                    "The number does not fit in {}, so PyTorch would wrap it round before it compares. Widen the "
                    "tensor first.",
                    nameOf(signature.operandType));
    } else {
        signature.operandType = DType::Int64;
    }
    return computed(op, signature, shape, std::move(operands), rules.layout);
}

Result<Tensor> select(const Tensor& mask, const Tensor& yes, const Tensor& no, Rules rules) {
    const Shape shape = TRY(broadcastShapes(mask.shape(), TRY(broadcastShapes(yes.shape(), no.shape()))));
    std::vector<Tensor> operands{mask, yes, no};
    const std::span<Tensor> branches = std::span(operands).subspan(1);
    TRY(signatureOf(Op::Select, mask.dtype));
    DType common = commonType(branches, rules.typing);
    if (rules.typing == Dialect::Torch && isFloat(common) && yes.isPlainNumber && no.isPlainNumber)
        common = DType::Float32;
    const Signature signature = TRY(signatureOf(Op::Select, common));
    TRY(adaptNumbers(branches, signature.operandType));
    Tensor result = TRY(computed(Op::Select, signature, shape, std::move(operands), rules.layout));
    result.fill = yes.fill.as(result.dtype);
    return result;
}

}  // namespace ops
}  // namespace stridescope
