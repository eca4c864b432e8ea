#include "tests/support/sheet.h"

#include "engine/ops/materialize.h"

namespace stridescope::testing {

Sheet::Sheet(const std::vector<std::string>& lines, Settings settings) : worksheet_{{}, settings} {
    for (const std::string& text : lines) worksheet_.lines.push_back({worksheet_.lines.size() + 1, text});
    evaluate();
}

std::vector<int> Sheet::evaluate() {
    std::vector<int> computed;
    RunControl control;
    const auto note = [&](std::size_t position, const std::vector<LineResultPtr>&) {
        computed.push_back(static_cast<int>(position) + 1);
    };
    evaluation_ = evaluator_.evaluate(worksheet_, control, {.onLineStarted = note}).value();
    return computed;
}

Tensor Sheet::tensor(const std::string& name) const {
    return std::get<Tensor>(evaluation_->finalBinding(name).value().value.value().content);
}

std::string Sheet::outcome() const {
    if (last().failure) return std::string(nameOf(last().failure->kind));
    const Tensor* result = last().tensor();
    return result != nullptr && result->count() > 0 ? last().value->text() + " " + cellsText(*result)
                                                    : last().value->text();
}

std::vector<Scalar> cellsOf(const Tensor& tensor) {
    RunControl control;
    const HeldTensor held = hold(tensor, control).value();
    BlockReader reader = held.reader();
    const Index count = tensor.count();
    const auto* bytes = static_cast<const std::byte*>(reader.read(0, count));
    std::vector<Scalar> cells;
    cells.reserve(count);
    for (Index k = 0; k < count; ++k) cells.emplace_back(tensor.dtype, bytes + k * sizeOf(tensor.dtype));
    return cells;
}

std::string cellsText(const Tensor& tensor) {
    std::string text;
    for (const Scalar& cell : cellsOf(tensor)) text += (text.empty() ? "" : " ") + cell.text();
    return text;
}

}  // namespace stridescope::testing
