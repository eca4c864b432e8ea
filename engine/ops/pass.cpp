#include "engine/ops/pass.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// Bounds the depth of recursion, and the readers that a block has to fill.
constexpr std::size_t kMaxFused = 256;
constexpr Index kSmallestStreamedBytes = Index{8} << 20;

/// Builds a pass from the outermost node inwards.
class PassBuilder {
public:
    explicit PassBuilder(bool fuses) : fuses_(fuses) {}

    Pass build(const Node& node) && {
        const LoopNest& nest = node.nest();
        const Formula formula = node.recipe().formula();
        pass_ = {.output = nest.write.layout,
                 .dtype = formula.combiner ? formula.computeType() : nest.write.dtype,
                 .combiner = formula.combiner,
                 .plan = nest.bands,
                 .aligns = nest.bands && formula.op};
        if (nest.reads.empty()) return std::move(pass_);
        if (!formula.combiner && pass_.output.count() >= kSmallestStreamedBytes / sizeOf(pass_.dtype))
            pass_.writing = Writing::Streamed;
        std::vector<Tensor> reads;
        reads.reserve(nest.reads.size());
        for (int k = 0; k < std::ssize(nest.reads); ++k) reads.push_back(node.readAt(k));
        pass_.inputs.reserve(reads.size());
        append(formula, std::move(reads), pass_.dtype);
        return std::move(pass_);
    }

private:
    Program::Slot append(const Formula& formula, std::vector<Tensor> reads, DType resultType) {
        std::array<Program::Slot, 3> slots;
        for (std::size_t k = 0; k < reads.size(); ++k) slots[k] = slotOf(std::move(reads[k]));
        return formula.appendTo(pass_.program, std::span(slots).first(reads.size()), resultType);
    }

    /// Returns the slot that holds the cells of a tensor whose axes are the pass's loops.
    Program::Slot slotOf(Tensor tensor) {
        if (std::optional<std::vector<Tensor>> reads = fusedReadsOf(tensor)) {
            pass_.fused.push_back(tensor.node.get());
            return append(tensor.node->recipe().formula(), *std::move(reads), tensor.dtype);
        }
        const auto same = std::ranges::find_if(pass_.inputs, [&](const Tensor& input) {
            return input.node == tensor.node && input.dtype == tensor.dtype && input.layout == tensor.layout;
        });
        if (same != pass_.inputs.end()) return {same->dtype, true, static_cast<int>(same - pass_.inputs.begin())};
        return pass_.program.addInput(pass_.inputs.emplace_back(std::move(tensor)).dtype);
    }

    /// Returns what the tensor's node reads, as the pass's loops would see it, if that node is to run inside the pass.
    std::optional<std::vector<Tensor>> fusedReadsOf(const Tensor& tensor) const {
        const Node& node = *tensor.node;
        if (!fuses_ || pass_.fused.size() >= kMaxFused || tensor.dtype != node.dtype()) return std::nullopt;
        const Formula formula = node.recipe().formula();
        const bool isOneStepPerCell = !node.operands().empty() && !node.previous() && !formula.combiner;
        if (!isOneStepPerCell || node.record()) return std::nullopt;
        // A broadcast result is cheaper to store, and a plain copy was asked for because of its layout.
        if (tensor.count() > node.count() || (!formula.op && node.dtype() == node.operands().front().dtype))
            return std::nullopt;
        if (pass_.aligns ? !tensor.liesOn(pass_.plan) : node.plan() != nullptr) return std::nullopt;

        std::vector<Tensor> reads;
        for (std::size_t k = 0; k < node.operands().size(); ++k) {
            std::optional<Layout> layout = composedLayout(tensor.layout, node.nest().reads[k].layout);
            if (!layout) return std::nullopt;
            reads.push_back(node.operands()[k].withLayout(*std::move(layout)));
        }
        return reads;
    }

    bool fuses_;
    Pass pass_;
};

}  // namespace

Pass Pass::fusing(const Node& node) {
    return PassBuilder(true).build(node);
}

Pass Pass::unfused(const Node& node) {
    return PassBuilder(false).build(node);
}

Pass Pass::asWritten(const Node& node) {
    Pass pass = unfused(node);
    pass.keepsWrittenOrder = true;
    pass.writing = Writing::Direct;
    return pass;
}

LoopPlan Pass::loop(std::optional<int> leaf) const {
    std::vector<LoopOperand> operands;
    operands.reserve(inputs.size() + 1);
    operands.push_back({leaf ? Layout::rowMajor(plan->partOf(output, *leaf).shape) : output, sizeOf(dtype)});
    for (const Tensor& input : inputs) {
        const bool readsLeaf = leaf && readsLeavesOf(input);
        Layout layout = readsLeaf ? operands.front().layout : leaf ? plan->partOf(input.layout, *leaf) : input.layout;
        operands.push_back({std::move(layout), sizeOf(input.dtype)});
    }
    return LoopPlan(operands, keepsWrittenOrder);
}

std::vector<std::string> Pass::listing() const {
    std::vector<std::string> kernels = program.listing();
    if (combiner) kernels.push_back(fmt::format("{} {}, into the running result", nameOf(*combiner), nameOf(dtype)));
    return kernels;
}

}  // namespace stridescope
