#include "engine/ops/materialize.h"

#include "engine/core/out_of_memory.h"
#include "engine/ops/copy.h"
#include "engine/ops/result_cache.h"
#include "engine/ops/row_turns.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// The nodes whose values a pass needs, in the order of `Run::inputs`.
std::vector<NodePtr> nodesNeededBy(const Node& node, const Pass& pass) {
    std::vector<NodePtr> needed;
    needed.reserve(pass.inputs.size() + 1);
    for (const Tensor& input : pass.inputs)
        needed.push_back(pass.needsAligning(input) ? ops::onPlan(input, pass.plan).node : input.node);
    if (node.previous()) needed.push_back(node.previous());
    return needed;
}

/// A node that waits for its inputs. It holds those that it has, so that making the next cannot evict them.
struct PendingNode {
    NodePtr node;
    std::shared_ptr<RunRecord> record;
    /// Set if reductions along its rows are computed together with it.
    std::optional<RowTurns> turns;
    std::vector<NodePtr> needed;
    std::vector<StoragePtr> inputs;

    static Result<PendingNode> of(NodePtr node) {
        auto record = std::make_shared<RunRecord>(RunRecord{TRY(Pass::checked(*node))});
        // A write may need only a few pages.
        if (!node->previous()) TRY(memory::checkFits(node->bytes()));
        std::optional<RowTurns> turns = RowTurns::endingIn(node, record->pass);
        std::vector<NodePtr> needed = turns ? turns->needed() : nodesNeededBy(*node, record->pass);
        return PendingNode{std::move(node), std::move(record), std::move(turns), std::move(needed)};
    }
};

Result<StoragePtr> compute(PendingNode pending, RunControl& control, const SchedulePolicy& policy) {
    if (pending.turns) return std::move(*pending.turns).run(pending.inputs, control, policy);
    const Node& node = *pending.node;
    Run run{node, *pending.record, std::move(pending.inputs), node.workers(), control, policy};
    StoragePtr values = TRY(node.recipe().run(run));
    for (const StoragePtr& input : run.inputs) TRY(input->checkIntact());
    node.store(values, std::move(pending.record));
    allowEviction(pending.node);
    return values;
}

/// Keeps a stack of its own, since a chain of evicted results may be as long as the worksheet.
Result<StoragePtr> computeWithInputs(const NodePtr& node, RunControl& control, const SchedulePolicy& policy) {
    std::vector<PendingNode> stack;
    stack.push_back(TRY(PendingNode::of(node)));
    while (true) {
        TRY(control.check());
        PendingNode& top = stack.back();
        if (top.inputs.size() < top.needed.size()) {
            const NodePtr next = top.needed[top.inputs.size()];
            if (StoragePtr values = next->stored()) {
                top.inputs.push_back(std::move(values));
            } else {
                stack.push_back(TRY(PendingNode::of(next)));
            }
            continue;
        }
        StoragePtr values = TRY(compute(std::move(top), control, policy));
        stack.pop_back();
        if (stack.empty()) return values;
        stack.back().inputs.push_back(std::move(values));
    }
}

}  // namespace

Result<StoragePtr> materialize(const NodePtr& node, RunControl& control, const SchedulePolicy& policy) {
    if (StoragePtr values = node->stored()) return values;
    return catchingOutOfMemory([&] { return computeWithInputs(node, control, policy); });
}

Result<std::vector<StoragePtr>> materializeInputs(const Node& node, const Pass& pass, RunControl& control) {
    std::vector<StoragePtr> inputs;
    for (const NodePtr& needed : nodesNeededBy(node, pass)) inputs.push_back(TRY(materialize(needed, control)));
    return inputs;
}

Result<HeldTensor> hold(const Tensor& tensor, RunControl& control) {
    TRY(checkInside(tensor));
    StoragePtr values = TRY(materialize(tensor.node, control));
    return HeldTensor{tensor, std::move(values)};
}

}  // namespace stridescope
