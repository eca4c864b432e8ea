#include "stridescope/compute.h"

#include "engine/api/bridge.h"
#include "engine/ops/given.h"
#include "engine/syntax/dialect_hint.h"
#include "engine/syntax/line_splitting.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope {
Arrays compute(std::string_view lines, const Arrays& inputs, const ComputeOptions& options) {
    Worksheet worksheet{
        {}, {.workers = options.workers, .dialect = orThrow(parseDialect(options.dialect))}, options.folder};
    for (std::string& text : splitIntoLines(lines))
        worksheet.lines.push_back({worksheet.lines.size() + 1, std::move(text)});

    Evaluator::Options how;
    for (const auto& [name, array] : inputs) {
        const HeldTensor& held = ArrayAccess::heldBy(array);
        Tensor tensor = ops::detached(held.tensor, held.storage);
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
        const auto* tensor = binding.value->as<Tensor>();
        if (tensor == nullptr) continue;
        const StoragePtr values = orThrow(hold(*tensor, control)).storage;
        arrays.emplace(binding.name, ArrayAccess::arrayOf({ops::detached(*tensor, values), values}));
    }
    return arrays;
}

}  // namespace stridescope
