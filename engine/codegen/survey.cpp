#include "engine/codegen/survey.h"

#include <algorithm>

#include "engine/functions/functions.h"
#include "engine/python/flips.h"

namespace stridescope::python {
namespace {

/// Notes the storages whose layout a line relies on. `restrided` gets those that it sees through `as_strided`.
void noteLayoutUses(const LineResult& line, Survey& survey, std::set<StorageId>& restrided) {
    for (const BoundCall& call : line.calls) {
        const LayoutUse use = call.function->layoutUse;
        survey.asksForStrides |= use == LayoutUse::Question;
        if (use == LayoutUse::None || !call.operation) continue;
        const Operation& operation = line.operations[*call.operation];
        const Tensor& source = operation.operands.front().tensor;
        if (use != LayoutUse::IfWritten || survey.isWritten(source) || survey.isWritten(*operation.result))
            survey.laidOut.insert(source.storageId());
        if (use == LayoutUse::WholeStorage) restrided.insert(source.storageId());
    }
}

/// Names the handle of a storage after its owner. Views are made from it by our strides, so its layout shows.
void addHandle(StorageId storage, const std::string& owner, Survey& survey) {
    const std::string stem = owner.empty() ? "storage" : owner + "_storage";
    std::string name = stem;
    for (int number = 2; !survey.names.insert(name).second; ++number) name = stem + std::to_string(number);
    survey.handles[storage] = name;
    survey.laidOut.insert(storage);
}

}  // namespace

Survey surveyOf(const Evaluation& evaluation, Library library) {
    Survey survey;
    std::vector<const Operation*> makers;
    for (const LineResultPtr& line : evaluation.lines()) {
        survey.names.insert(line->names.begin(), line->names.end());
        if (line->failure) continue;
        for (const Operation& operation : line->operations) {
            const Tensor& result = *operation.result;
            if (library == Library::PyTorch && hasNegativeStride(result)) survey.flipped.insert(result.storageId());
            if (operation.kind == OperationKind::Write) {
                survey.written.insert(result.storageId());
            } else {
                makers.push_back(&operation);
            }
        }
    }
    std::set<StorageId> restrided;
    for (const LineResultPtr& line : evaluation.lines()) noteLayoutUses(*line, survey, restrided);
    for (const StorageId storage : survey.flipped) {
        if (survey.written.contains(storage) || restrided.contains(storage))
            addHandle(storage, evaluation.ownerOf(storage), survey);
    }
    // Both libraries give a result the order of its operands, so their layouts show wherever its layout does.
    std::for_each(makers.rbegin(), makers.rend(), [&](const Operation* operation) {
        if (!survey.showsLayout(*operation->result)) return;
        for (const Operand& operand : operation->operands) survey.laidOut.insert(operand.tensor.storageId());
    });
    return survey;
}

}  // namespace stridescope::python
