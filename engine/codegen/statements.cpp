#include "engine/codegen/statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/codegen/expressions.h"
#include "engine/python/flips.h"
#include "engine/syntax/tokens.h"
#include "engine/traversal/relayout.h"

namespace stridescope::python {
namespace {

/// Emits `target = values`, `target += values` and the same through a mask. The line's last call is the write. Before
/// it stands the select of a mask, and before that the operator.
class WriteEmitter {
public:
    WriteEmitter(const LineResult& line, const Statement& statement, ExpressionEmitter& expressions, Writer& writer)
        : calls_(line.calls),
          statement_(statement),
          target_(*line.operations.back().result),
          expressions_(expressions),
          writer_(writer),
          isMasked_(calls_.back().arguments.front().span != statement.target.span),
          isFlipped_(writer.isTorch() && hasNegativeStride(target_)) {}

    Result<std::string> text() {
        const Expression& left = statement_.target;
        const Expression& base = left.kind == Expression::Kind::Subscript ? baseOf(left) : left;
        Term target = TRY(expressions_.termOf(isMasked_ ? base : left));
        const Term mask = isMasked_ ? TRY(expressions_.termOf(left.children.back())) : Term();
        const Term given = TRY(expressions_.termOf(statement_.value));
        const bool isAssignment = statement_.sign.empty();
        // PyTorch takes only a number through a mask, and not for every dtype. Otherwise it selects over all cells.
        const bool selects = isMasked_ && writer_.isTorch() &&
                             (!isAssignment || given.number() == nullptr || isFlipped_ || isFloat8(target_.dtype) ||
                              isWideUnsigned(target_.dtype));
        if (isMasked_ && !selects) target = target.then("[" + mask.text + "]");
        const bool isSubscript = !selects && &base != &left && target.text.ends_with(']');
        const std::string slot = isSubscript ? target.text : target.then("[...]").text;

        Term values = isAssignment ? storable(target, given)
                                   : TRY(expressions_.termOf(calls_.end()[isMasked_ ? -3 : -2], {target, given}));
        if (!isAssignment && !selects && worksInPlace(given) &&
            values.text == infixTerm(target, statement_.sign, given).text) {
            return fmt::format("{} {}= {}", left.kind == Expression::Kind::Name ? target.text : slot, statement_.sign,
                               given.text);
        }
        if (selects) values = TRY(expressions_.termOf(calls_.end()[-2], {target, linedUp(mask), values}));
        if (!isFlipped_) return fmt::format("{} = {}", slot, values.text);
        if (values.number() == nullptr)
            values = flippedLike(
                writer_.asTensor(values, target_.dtype).method("expand", looseIntegers(target_.shape())), target_);
        return fmt::format("{}[...] = {}", unflippedView(writer_, target_).text, values.text);
    }

private:
    Term storable(const Term& target, const Term& given) {
        Site site = expressions_.siteOf(calls_.back(), {target, given});
        const Term values = *calls_.back().function->emitter.termAt(site);
        const Tensor* tensor = given.tensor();
        const bool isOneCellWithAxes = tensor != nullptr && tensor->count() == 1 && tensor->rank() > 0;
        return isMasked_ && isOneCellWithAxes ? values.method("reshape", "()") : values;
    }

    /// An operator in place takes no operand with more axes than its target. PyTorch's also reads cells that it has
    /// already changed.
    bool worksInPlace(const Term& given) const {
        const Tensor* tensor = given.tensor();
        const bool overlaps =
            mayOverlap(target_.layout) || (tensor != nullptr && tensor->storageId() == target_.storageId());
        return !isFlipped_ && !(writer_.isTorch() && overlaps) &&
               (tensor == nullptr || tensor->rank() <= target_.rank());
    }

    /// The mask with axes added behind its own, so that it broadcasts to the target.
    Term linedUp(const Term& mask) const {
        std::string added;
        for (int axis = mask.tensor()->rank(); axis < target_.rank(); ++axis) added += ", None";
        return added.empty() ? mask : mask.then("[..." + added + "]");
    }

    const std::vector<BoundCall>& calls_;
    const Statement& statement_;
    const Tensor& target_;
    ExpressionEmitter& expressions_;
    Writer& writer_;
    bool isMasked_;
    bool isFlipped_;
};

Result<std::string> codeOf(const LineResult& line, const Scope& scope, Writer& writer) {
    Statement statement = parseLine(line.text);
    ExpressionEmitter expressions(line, scope, writer);
    if (line.kind == LineKind::Write) return WriteEmitter(line, statement, expressions, writer).text();
    // On a plain value, `n += 1` is `n = n + 1`.
    if (statement.kind == LineKind::Write) {
        statement.value = {Expression::Kind::Operator,
                           {statement.target.span.first, statement.value.span.end},
                           statement.sign,
                           {statement.target, statement.value}};
    }
    const Term value = TRY(expressions.termOf(statement.value));
    if (line.kind == LineKind::Expression) return writer.isWholeWorksheet() ? "print(" + value.text + ")" : value.text;
    std::vector<std::string> names(line.names.size());
    std::ranges::transform(line.names, names.begin(), Writer::nameFor);
    return fmt::format("{}{} = {}", fmt::join(names, ", "), statement.unpacks && names.size() == 1 ? "," : "",
                       value.text);
}

}  // namespace

std::string statementsOf(const LineResult& line, const Scope& scope, Writer& writer) {
    const std::vector<Token> tokens = tokenize(line.text);
    const bool hasComment = tokens.size() > 1 && tokens.end()[-2].kind == TokenKind::Comment;
    if (line.kind == LineKind::Nothing)
        return hasComment ? commentOf(tokens.end()[-2].text) : tokens.size() == 1 ? "\n" : "";
    if (line.failure)
        return commentOf(line.text) +
               commentOf(fmt::format("  {}: {}", nameOf(line.failure->kind), line.failure->message));

    const Result<std::string> code = codeOf(line, scope, writer);
    const Writer::LineExtras extras = writer.takeExtras();
    if (line.kind == LineKind::Write) writer.refreshedNames().clear();
    if (!code) {
        writer.missingNames().insert(line.names.begin(), line.names.end());
        return extras.prelude + commentOf(line.text) + commentOf("  Left out. " + code.error().message);
    }
    for (const std::string& name : line.names) writer.missingNames().erase(name);
    const std::string_view comment = hasComment ? tokens.end()[-2].text : extras.remark;
    return extras.prelude + *code + (comment.empty() ? "\n" : "  " + commentOf(comment));
}

}  // namespace stridescope::python
