#include "engine/ops/pass.h"

#include <algorithm>

#include "engine/traversal/broadcast.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// Bounds the depth of recursion, and the readers that a block has to fill.
constexpr std::size_t kMaxFused = 256;
constexpr Index kSmallestStreamedBytes = Index{8} << 20;
constexpr double kSmallestBandNs = 25'000;

Tensor withLayout(Tensor tensor, Layout layout) {
    tensor.layout = std::move(layout);
    if (tensor.axes.size() != tensor.shape().size()) tensor.axes = plainAxes(tensor.rank());
    return tensor;
}

/// Builds a pass from the outermost node inwards.
class Fuser {
public:
    explicit Fuser(Pass& pass) : pass_(pass) {}

    /// The slot that holds this tensor's cells, for a tensor that is stretched to the pass's shape.
    Program::Slot slotOf(Tensor tensor) {
        if (const auto operands = fusedOperandsOf(tensor)) {
            pass_.fused.push_back(tensor.node.get());
            return append(*tensor.node, *operands);
        }
        const auto same = std::ranges::find_if(pass_.inputs, [&](const Tensor& input) {
            return input.node == tensor.node && input.dtype == tensor.dtype && input.layout == tensor.layout;
        });
        if (same != pass_.inputs.end()) return {same->dtype, true, static_cast<int>(same - pass_.inputs.begin())};
        return pass_.program.addInput(pass_.inputs.emplace_back(std::move(tensor)).dtype);
    }

    Program::Slot append(const Node& node, std::vector<Tensor> operands) {
        std::array<Program::Slot, 3> slots;
        for (std::size_t k = 0; k < operands.size(); ++k) slots[k] = slotOf(std::move(operands[k]));
        return appendNode(pass_.program, node, std::span(slots).first(operands.size()));
    }

private:
    /// The operands of the tensor's node as the pass would walk them, if that node is to run inside the pass.
    std::optional<std::vector<Tensor>> fusedOperandsOf(const Tensor& tensor) const {
        const Node& node = *tensor.node;
        const auto* pointwise = node.as<recipe::Pointwise>();
        if (pointwise == nullptr || node.record() || tensor.dtype != node.dtype() || pass_.fused.size() >= kMaxFused)
            return std::nullopt;
        // A stretched result is cheaper to store, and a plain copy was asked for because of its layout.
        if (tensor.count() > node.count() || (!pointwise->op && node.dtype() == node.operands().front().dtype))
            return std::nullopt;
        if (pass_.aligns ? !tensor.liesOn(pass_.plan) : node.plan() != nullptr) return std::nullopt;

        std::vector<Tensor> operands;
        for (const Tensor& operand : node.operands()) {
            const std::optional<Layout> layout =
                composedLayout(tensor.layout, broadcastLayout(operand.layout, node.shape()));
            if (!layout) return std::nullopt;
            operands.push_back(withLayout(operand, *layout));
        }
        return operands;
    }

    Pass& pass_;
};

/// A write of few cells lays pages over the old version; one of many is faster into a whole new buffer.
bool writesPageByPage(const Tensor& target) {
    if (target.count() == 0 || target.node->plan() || mayOverlap(target.layout)) return true;
    const Reach reach = target.layout.reach();
    const Index cellsPerPage = PageTable::kPageBytes / sizeOf(target.dtype);
    const Layout runs = target.layout.merged();
    const Index run = runs.rank() > 0 && std::abs(runs.strides.back()) == 1 ? runs.shape.back() : 1;
    const Index touched = std::min((reach.highest - reach.lowest) / cellsPerPage + 1,
                                   target.count() / run * ceilDivide(run, cellsPerPage));
    return touched < target.storageCount() / cellsPerPage / 2;
}

}  // namespace

Program::Slot appendNode(Program& program, const Node& node, std::span<const Program::Slot> operands) {
    const auto& [op, operandType] = *node.as<recipe::Pointwise>();
    return op ? program.apply(*op, operands, operandType, node.dtype()) : program.cast(operands.front(), node.dtype());
}

Pass Pass::of(const Node& node) {
    Pass pass{.output = Layout::rowMajor(node.walkedShape()), .dtype = node.dtype()};
    const auto stretched = [&](const Tensor& operand) {
        return operand.shape() == pass.output.shape
                   ? operand
                   : withLayout(operand, broadcastLayout(operand.layout, pass.output.shape));
    };
    if (const auto* pointwise = node.as<recipe::Pointwise>()) {
        pass.plan = node.plan();
        pass.aligns = pass.plan && pointwise->op;
        std::vector<Tensor> operands;
        operands.reserve(node.operands().size());
        for (const Tensor& operand : node.operands()) operands.push_back(stretched(operand));
        pass.inputs.reserve(operands.size());
        Fuser(pass).append(node, std::move(operands));
    } else if (node.as<recipe::Write>() != nullptr) {
        const Tensor& target = node.operands().front();
        pass.output = target.layout;
        pass.dtype = target.dtype;
        pass.keepsWrittenOrder = writesPageByPage(target);
        const Tensor source = stretched(node.operands().back());
        if (pass.keepsWrittenOrder) pass.inputs = {source};
        pass.program.cast(pass.keepsWrittenOrder ? pass.program.addInput(source.dtype) : Fuser(pass).slotOf(source),
                          target.dtype);
    } else if (node.as<recipe::Reduction>() != nullptr) {
        pass.inputs = node.operands();
        pass.keepsWrittenOrder = true;
    }
    return pass;
}

LoopPlan Pass::loop(std::optional<int> leaf) const {
    if (keepsWrittenOrder) return LoopPlan({{Layout::rowMajor(output.shape), sizeOf(DType::Float64)}});

    std::vector<LoopOperand> operands;
    operands.reserve(inputs.size() + 1);
    operands.push_back({leaf ? Layout::rowMajor(plan->partOf(output, *leaf).shape) : output, sizeOf(dtype)});
    for (const Tensor& input : inputs) {
        const bool readsLeaf = leaf && readsLeavesOf(input);
        Layout layout = readsLeaf ? operands.front().layout : leaf ? plan->partOf(input.layout, *leaf) : input.layout;
        operands.push_back({std::move(layout), sizeOf(input.dtype)});
    }
    return LoopPlan(operands);
}

bool Pass::streams() const {
    return !keepsWrittenOrder && !inputs.empty() && output.count() >= kSmallestStreamedBytes / sizeOf(dtype);
}

Partition Partition::of(const LoopPlan& loop, double nsPerCell, Index maxBands) {
    const Index tiles = loop.tileCount();
    const double affordable = static_cast<double>(loop.count()) * nsPerCell / kSmallestBandNs;
    return {tiles, std::max<Index>(
                       1, static_cast<Index>(std::min(affordable, static_cast<double>(std::min(tiles, maxBands)))))};
}

}  // namespace stridescope
