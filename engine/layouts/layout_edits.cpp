#include "engine/layouts/layout_edits.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/views.h"
#include "engine/syntax/parser.h"

namespace stridescope {
namespace {

/// Wraps an expression, if needed, so that a method call can follow it.
std::string asReceiver(const std::string& expression) {
    const Expression::Kind kind = parseLine(expression).value.kind;
    const bool isBare = kind == Expression::Kind::Name || kind == Expression::Kind::Call ||
                        kind == Expression::Kind::Attribute || kind == Expression::Kind::Subscript;
    if (isBare) return expression;
    return kind == Expression::Kind::Operator ? "(" + expression + ")" : "tensor(" + expression + ")";
}

/// Whether a label is the full text of its expression, and was not cut short.
bool isWholeExpression(const std::string& label) {
    return !parseLine(label).failure;
}

}  // namespace

const Tensor* subjectOf(const LineResult& line, int operation) {
    if (operation < 0) return nullptr;
    const Operation& chosen = line.operations[operation];
    if (&chosen == &line.operations.back() && line.tensor() != nullptr) return line.tensor();
    if (chosen.result && !chosen.failure) return &*chosen.result;
    const bool hasOperand = chosen.kind != OperationKind::Loop && !chosen.operands.empty() &&
                            isWholeExpression(chosen.operands.front().label);
    return hasOperand ? &chosen.operands.front().tensor : nullptr;
}

LayoutEditor::LayoutEditor(const Evaluation& evaluation, LineId line, int operation, std::string freshName)
    : line_(evaluation.find(line)),
      operation_(line_->operations[operation]),
      subject_{{}, *subjectOf(*line_, operation)},
      freshName_(std::move(freshName)),
      after_(line) {
    const bool isOutermost = &operation_ == &line_->operations.back();
    if (operation_.failure) {
        subject_.label = operation_.operands.front().label;
    } else if (isOutermost && line_->kind == LineKind::Write && !line_->failure) {
        subject_.label = line_->names.front();
        isNamed_ = true;
    } else {
        // Unpacking names the parts of a result in operations of their own.
        const auto named = std::ranges::find_if(line_->operations, [&](const Operation& other) {
            const bool isSame = &other == &operation_ || (!operation_.partOf.empty() && other.result &&
                                                          other.result->node == subject_.tensor.node &&
                                                          other.result->layout == subject_.tensor.layout);
            return isSame && std::ranges::count(line_->names, other.label) > 0;
        });
        isNamed_ = !line_->failure && named != line_->operations.end();
        const auto [first, end] = operation_.span;
        subject_.label = isNamed_ ? named->label : line_->text.substr(first, end - first);
    }
    // A part of the line must be read before the line binds its names or writes.
    const std::size_t position = *evaluation.positionOf(line);
    if (!isNamed_ && line_->kind != LineKind::Expression && position > 0) after_ = evaluation.lines()[position - 1]->id;
}

Status LayoutEditor::check() const {
    if (operation_.partOf.empty() || isNamed_ || (!operation_.failure && operation_.label == subject_.label)) return {};
    return fail(FailureKind::InvalidArgument, "This tensor exists only inside {}, so no line can change its layout.",
                operation_.partOf);
}

bool LayoutEditor::rewrites(bool isOwnKind) const {
    return isOwnKind && operation_.partOf.empty() && !operation_.failure &&
           isWholeExpression(operation_.operands.front().label);
}

LineEdit LayoutEditor::edit(bool isOwnKind, const std::string& call, const std::string& name) const {
    if (!rewrites(isOwnKind)) return {fmt::format("{} = {}.{}", name, asReceiver(subject_.label), call), after_, true};
    const auto [first, end] = operation_.span;
    std::string text = line_->text;
    return {text.replace(first, end - first, asReceiver(operation_.operands.front().label) + "." + call), line_->id};
}

LineEdit LayoutEditor::permuted(const Permutation& axes) const {
    const bool isOwnKind = operation_.permutation.has_value();
    const Permutation written = rewrites(isOwnKind) ? stridescope::permuted(*operation_.permutation, axes) : axes;
    return edit(isOwnKind, fmt::format("permute({})", fmt::join(written, ", ")), freshName_);
}

Result<LineEdit> LayoutEditor::strided(const Layout& layout) const {
    TRY(ops::asStrided(subject_.tensor, layout));
    return edit(
        operation_.name == "as_strided",
        fmt::format("as_strided({}, {}, {})", tupleText(layout.shape), tupleText(layout.strides), layout.offset),
        freshName_);
}

Result<LineEdit> LayoutEditor::named(const std::vector<std::string>& names) const {
    std::vector<std::string> literals;
    literals.reserve(names.size());
    for (const std::string& name : names) {
        // Checking here keeps a failing line out of the worksheet.
        TRY(checkLimit("bytes in an axis name", std::ssize(name), limits::kAxisNameBytes));
        literals.push_back(name.empty() ? "None" : quotedText(name));
    }
    return edit(operation_.name == "name_axes", fmt::format("name_axes({})", fmt::join(literals, ", ")),
                isNamed_ ? subject_.label : freshName_);
}

}  // namespace stridescope
