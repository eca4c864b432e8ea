#include "engine/ops/pass.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/ops/pointwise.h"
#include "engine/ops/reduction.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// Bounds the depth of recursion, and the readers that a block has to fill.
constexpr std::size_t kMaxFused = 256;
constexpr Index kLargestExactProduct = Index{1} << 16;
constexpr Index kSmallestStreamedBytes = Index{8} << 20;

/// A large product rounds its terms to float32, as a BLAS may. A small one is exact, like the running sum in Steps.
bool sumsNarrowFloats(const Node& node) {
    const auto isNarrowFloat = [](const Port& read) { return isFloat(read.dtype) && read.dtype != DType::Float64; };
    const Formula formula = node.recipe().formula();
    return node.as<recipe::Reduction>() != nullptr && formula.combiner == kernels::Op::Add &&
           formula.operandType == DType::Float64 &&
           (!formula.op || countOf(node.nest().extents) > kLargestExactProduct) &&
           std::ranges::all_of(node.nest().reads, isNarrowFloat);
}

/// Builds a pass from the outermost node inwards.
class PassBuilder {
public:
    explicit PassBuilder(bool fuses, const Node* kept = nullptr) : fuses_(fuses), kept_(kept) {}

    Pass build(const Node& node) && {
        const LoopNest& nest = node.nest();
        const Formula formula = node.recipe().formula();
        pass_ = {.output = nest.write.layout,
                 .dtype = formula.combiner ? formula.computeType() : nest.write.dtype,
                 .plan = nest.bands,
                 .aligns = nest.bands && formula.op};
        if (nest.reads.empty()) return std::move(pass_);
        if (formula.combiner) {
            const auto largest =
                std::ranges::max_element(node.operands(), {}, &Tensor::count) - node.operands().begin();
            pass_.fold = {*formula.combiner, nest.folded, nest.reads[largest].layout, formula.findsPosition};
            pass_.fold->widens = sumsNarrowFloats(node);
        } else {
            pass_.writing = Pass::writingOf(nest.write, nest.write.layout.count());
        }
        std::vector<Tensor> reads;
        reads.reserve(nest.reads.size());
        for (int k = 0; k < std::ssize(nest.reads); ++k) reads.push_back(node.readAt(k));
        pass_.inputs.reserve(reads.size());
        const bool widens = pass_.fold && pass_.fold->widens;
        append(widens ? Formula{DType::Float32, formula.op} : formula, std::move(reads),
               widens ? DType::Float32 : pass_.dtype);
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
        if (!fuses_ || &node == kept_ || pass_.fused.size() >= kMaxFused || tensor.dtype != node.dtype())
            return std::nullopt;
        const Formula formula = node.recipe().formula();
        if (node.as<recipe::Pointwise>() == nullptr || node.record()) return std::nullopt;
        // A broadcast result is cheaper to store, and a plain copy was asked for because of its layout.
        if (tensor.count() > node.count() || (!formula.op && node.dtype() == node.operands().front().dtype))
            return std::nullopt;
        if (pass_.aligns ? !tensor.liesOn(pass_.plan) : node.plan() != nullptr) return std::nullopt;

        std::vector<Tensor> reads;
        for (std::size_t k = 0; k < node.operands().size(); ++k) {
            std::optional<Layout> layout =
                composedLayout(tensor.layout, permuted(node.nest().reads[k].layout, node.order()));
            if (!layout) return std::nullopt;
            reads.push_back(node.operands()[k].withLayout(*std::move(layout)));
        }
        return reads;
    }

    bool fuses_;
    const Node* kept_;
    Pass pass_;
};

}  // namespace

Writing Pass::writingOf(const Port& write, Index runCells) {
    const int size = sizeOf(write.dtype);
    const Index fewestCells = kSmallestStreamedBytes / size;
    const bool isLarge = write.layout.count() >= fewestCells && write.withoutRepeats().count() >= fewestCells;
    return isLarge && runCells >= 2 * kCacheLineBytes / size ? Writing::Streamed : Writing::Direct;
}

Result<Pass> Pass::checked(const Node& node) {
    TRY(node.checkAccesses());
    Pass pass = of(node);
    for (const Node* fused : pass.fused) TRY(fused->checkAccesses());
    return pass;
}

Pass Pass::fusing(const Node& node, const Node* kept) {
    return PassBuilder(true, kept).build(node);
}

Pass Pass::unfused(const Node& node) {
    return PassBuilder(false).build(node);
}

Pass Pass::copying(const Node& node) {
    const Port& write = node.nest().write;
    return {.inputs = node.operands(),
            .output = write.layout,
            .dtype = write.dtype,
            .hasStridedInputs = false,
            .writing = writingOf(write, write.layout.count())};
}

Pass Pass::asWritten(const Node& node) {
    Pass pass = of(node).hasStridedInputs ? unfused(node) : of(node);
    if (pass.fold) pass.fold->leader = Layout::rowMajor(pass.output.shape);
    pass.keepsWrittenOrder = true;
    if (pass.hasStridedInputs) pass.writing = Writing::Direct;
    return pass;
}

LoopPlan Pass::loop(std::optional<int> leaf) const {
    std::vector<LoopOperand> operands;
    operands.reserve(inputs.size() + 1);
    operands.push_back({leaf ? Layout::rowMajor(plan->partOf(output, *leaf).shape) : output, sizeOf(dtype)});
    if (!hasStridedInputs) return LoopPlan(operands, keepsWrittenOrder);
    for (const Tensor& input : inputs) {
        const bool readsLeaf = leaf && readsLeavesOf(input);
        Layout layout = readsLeaf ? operands.front().layout : leaf ? plan->partOf(input.layout, *leaf) : input.layout;
        operands.push_back({std::move(layout), sizeOf(input.dtype)});
    }
    if (!fold) return turnCells ? LoopPlan(operands).withTilesOf(*turnCells) : LoopPlan(operands, keepsWrittenOrder);
    if (fold->blocks) return LoopPlan::multiplying(operands, fold->loops, *fold->blocks);
    return LoopPlan::folding(operands, fold->leader, fold->loops, fold->keepsOrder);
}

std::string Pass::turnsSentence() const {
    return fmt::format(
        "It is one of {} passes that took turns over the same rows, a tile each, while those were in the cache.{}",
        passesInTurn,
        keptInput ? " It took the terms of a reduction from a buffer of one tile, so they were computed once and never "
                    "stored. Their addresses are drawn as if they had been."
                  : "");
}

std::vector<std::string> Pass::listing() const {
    std::vector<std::string> kernels = program.listing();
    if (fold && fold->blocks)
        return {fmt::format("multiply and add {}, into {} × {} running sums in registers", nameOf(dtype),
                            fold->blocks->rows, fold->blocks->columns)};
    if (fold && fold->widens) kernels.emplace_back("float32 to float64");
    if (fold) kernels.push_back(fmt::format("{} {}, into the running result", nameOf(fold->combiner), nameOf(dtype)));
    return kernels;
}

}  // namespace stridescope
