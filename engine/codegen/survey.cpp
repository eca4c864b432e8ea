#include "engine/codegen/survey.h"

#include <algorithm>

#include "engine/functions/functions.h"
#include "engine/ops/node.h"
#include "engine/syntax/loop_syntax.h"
#include "engine/syntax/parser.h"

namespace stridescope::python {
namespace {

/// Notes the storages whose layout a line relies on.
void noteLayoutUses(const LineResult& line, Survey& survey) {
    for (const BoundCall& call : line.calls) {
        const LayoutUse use = call.function->layoutUse;
        survey.asksForStrides |= use == LayoutUse::Question;
        if (use == LayoutUse::None || !call.operation) continue;
        const Operation& operation = line.operations[*call.operation];
        const Tensor& source = operation.operands.front().tensor;
        if (use != LayoutUse::IfWritten || survey.isWritten(source) || survey.isWritten(*operation.result))
            survey.laidOut.insert(source.storageId());
    }
}

}  // namespace

Survey surveyOf(const Evaluation& evaluation) {
    Survey survey;
    std::vector<const Operation*> makers;
    std::set<StorageId> loaded;
    for (std::size_t position = 0; position < evaluation.lines().size(); ++position) {
        const LineResult& line = *evaluation.lines()[position];
        survey.names.insert(line.names.begin(), line.names.end());
        for (std::string& counter : counterNamesOf(line.loop() != nullptr ? line.text : ""))
            survey.names.insert(std::move(counter));
        if (line.failure) continue;
        for (const NodePtr& version : line.written) survey.written[version->storageId()] = position;
        for (const Operation& operation : line.operations) {
            if (!writesInPlace(operation.kind)) makers.push_back(&operation);
            if (isLoadFunction(operation.name) && !loaded.insert(operation.result->storageId()).second)
                survey.tied.insert(operation.result->storageId());
        }
    }
    for (const LineResultPtr& line : evaluation.lines()) noteLayoutUses(*line, survey);

    // Both libraries give a result the order of its operands, so their layouts show wherever its layout does.
    std::for_each(makers.rbegin(), makers.rend(), [&](const Operation* operation) {
        if (!survey.showsLayout(*operation->result)) return;
        for (const Operand& operand : operation->operands) survey.laidOut.insert(operand.tensor.storageId());
    });
    return survey;
}

}  // namespace stridescope::python
