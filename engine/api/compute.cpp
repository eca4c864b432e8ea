#include "stridescope/compute.h"

#include "engine/api/bridge.h"
#include "engine/ops/node.h"
#include "engine/syntax/line_splitting.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope {
namespace {

/// The same layout over the same values, as a storage of its own: a write to one does not reach the other, and it
/// does not keep alive what the values were made from.
HeldTensor detached(HeldTensor held) {
    const Node& node = *held.tensor.node;
    held.tensor.node = std::make_shared<Node>(
        Node::Description{recipe::Given{}, node.dtype(), node.shape(), {}, node.plan(), node.workers()}, held.storage);
    return held;
}

}  // namespace

Arrays compute(std::string_view lines, const Arrays& inputs, const ComputeOptions& options) {
    Worksheet worksheet{{}, {.workers = options.workers}, options.folder};
    for (std::string& text : splitIntoLines(lines))
        worksheet.lines.push_back({worksheet.lines.size() + 1, std::move(text)});

    Evaluator::Options how;
    for (const auto& [name, array] : inputs) {
        Tensor tensor = detached(ArrayAccess::heldBy(array)).tensor;
        tensor.workers = worksheet.settings.effectiveWorkers();
        const LineId id = worksheet.lines.size() + how.given.size() + 1;
        how.given.push_back(
            std::make_shared<LineResult>(LineResult{id, "", LineKind::Binding, {name}, Value{std::move(tensor)}}));
    }

    StoppableControl control(options.stop);
    const EvaluationPtr evaluation = orThrow(Evaluator().evaluate(worksheet, control, how));
    for (const LineResultPtr& line : evaluation->lines()) {
        if (line->failure) throw errorOf(*line->failure, static_cast<int>(line->failureOrigin));
    }
    Arrays arrays;
    for (const Evaluation::Binding& binding : evaluation->bindingsBefore(evaluation->lines().size())) {
        if (const auto* tensor = binding.value->as<Tensor>())
            arrays.emplace(binding.name, ArrayAccess::arrayOf(detached(orThrow(hold(*tensor, control)))));
    }
    return arrays;
}

}  // namespace stridescope
