#include "engine/ops/pointwise.h"

#include <algorithm>

#include "engine/bands/cutting.h"
#include "engine/ops/promotion.h"
#include "engine/ops/run.h"
#include "engine/traversal/broadcast.h"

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

// The storage is row-major over the loops, so an address is also the step that writes it.
std::optional<Scalar> recipe::Pointwise::cellAt(const Node& node, Index address, CellEvaluator& cells) const {
    Program program;
    std::array<Scalar, 3> reads;
    std::vector<Program::Slot> slots;
    std::vector<const void*> inputs;
    for (std::size_t k = 0; k < node.operands().size(); ++k) {
        const std::optional<Scalar> read = cells.at(node.operands()[k], node.nest().reads[k].layout.addressAt(address));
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

Result<Tensor> computed(Op op, Signature signature, const Shape& shape, std::vector<Tensor> operands) {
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
    Tensor result = Tensor::over(
        std::make_shared<Node>(Node::Description{std::make_unique<recipe::Pointwise>(op, signature.operandType),
                                                 std::move(nest), std::move(operands), workers}));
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
    return computed(op, signature, shape, std::move(operands));
}

Result<Tensor> select(const Tensor& mask, const Tensor& yes, const Tensor& no) {
    const Shape shape = TRY(broadcastShapes(mask.shape(), TRY(broadcastShapes(yes.shape(), no.shape()))));
    std::vector<Tensor> operands{mask, yes, no};
    const std::span<Tensor> branches = std::span(operands).subspan(1);
    TRY(signatureOf(Op::Select, mask.dtype));
    const Signature signature = TRY(signatureOf(Op::Select, commonType(branches)));
    TRY(adaptNumbers(branches, signature.operandType));
    Tensor result = TRY(computed(Op::Select, signature, shape, std::move(operands)));
    result.fill = yes.fill.as(result.dtype);
    return result;
}

}  // namespace ops
}  // namespace stridescope
