#include "engine/codegen/survey.h"

#include <algorithm>

#include "engine/functions/functions.h"
#include "engine/syntax/tokens.h"

namespace stridescope::python {
namespace {

bool mentionsStrides(const std::string& line) {
    return std::ranges::any_of(tokenize(line), [](const Token& token) {
        return token.text == "stride" || token.text == "strides" || token.text == "is_contiguous";
    });
}

}  // namespace

bool hasNegativeStride(const Tensor& tensor) {
    return std::ranges::any_of(tensor.layout.strides, [](Index stride) { return stride < 0; });
}

Survey::Survey(const Evaluation& evaluation) {
    std::vector<const Operation*> operations;
    for (const LineResultPtr& line : evaluation.lines()) {
        if (line->failure) continue;
        asksForStrides_ = asksForStrides_ || mentionsStrides(line->text);
        for (const Operation& operation : line->operations) {
            operations.push_back(&operation);
            const StorageId storage = operation.result->storageId();
            if (operation.kind == OperationKind::Write) written_.insert(storage);
            if (operation.name == "as_strided") restrided_.insert(storage);
            if (hasNegativeStride(*operation.result)) flipped_.insert(storage);
        }
    }
    // Backwards, since both libraries give a result the order of its operands.
    std::for_each(operations.rbegin(), operations.rend(),
                  [this](const Operation* operation) { noteLayoutsShownBy(*operation); });
}

void Survey::noteLayoutsShownBy(const Operation& operation) {
    const Function* function = findFunction(operation.name);
    const bool mayCopy = function != nullptr && function->group == FunctionGroup::ViewOrCopy;
    if (operation.name == "as_strided" || operation.name == "view" || (mayCopy && hasWrites()) ||
        showsLayout(*operation.result)) {
        for (const Operand& operand : operation.operands) laidOut_.insert(operand.tensor.storageId());
    }
}

}  // namespace stridescope::python
