#include "engine/codegen/statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/codegen/expressions.h"
#include "engine/core/text.h"
#include "engine/syntax/tokens.h"

namespace stridescope::python {
namespace {

/// Spells `target = values` and `target += values`.
class WriteTranslator {
public:
    WriteTranslator(const LineResult& line, const Statement& statement, ExpressionTranslator& expressions,
                    Writer& writer)
        : statement_(statement),
          target_(*line.operations.back().result),
          expressions_(expressions),
          writer_(writer),
          isMasked_(line.operations.size() > 1 && line.operations.end()[-2].name == "masked_fill" &&
                    line.operations.end()[-2].span == line.operations.back().span) {}

    Result<std::string> translate() {
        const Expression& left = statement_.target;
        const bool isFlipped = writer_.isTorch() && hasNegativeStride(target_);
        Term target = TRY(expressions_.translate(isMasked_ ? left.children.front() : left));
        std::optional<Term> mask;
        if (isMasked_) mask = TRY(expressions_.translate(left.children.back()));
        if (mask && !writer_.isTorch()) target = target.then("[" + mask->text + "]");

        const Term given = TRY(expressions_.translate(statement_.value));
        const std::string slot =
            target.text + (target.text.ends_with(']') && left.kind == Expression::Kind::Subscript ? "" : "[...]");
        if (statement_.sign.empty() && mask && writer_.isTorch() && !isFlipped && given.number() != nullptr &&
            isComputable())
            return fmt::format("{}[{}] = {}", target.text, mask->text, storable(given).text);

        Term values = storable(given);
        if (!statement_.sign.empty()) {
            values = TRY(expressions_.applyOperator(statement_.sign, {target, given},
                                                    {left.span.first, statement_.value.span.end}));
            const bool isAsTyped = values.text == infixTerm(target, statement_.sign, given).text;
            if (isAsTyped && !isFlipped && !(writer_.isTorch() && (mask || sharesStorage(given))) && fitsTarget(given))
                return fmt::format("{} {}= {}", left.kind == Expression::Kind::Name ? target.text : slot,
                                   statement_.sign, given.text);
        }
        if (mask && writer_.isTorch()) values = chosenBy(*mask, values, target);
        if (!isFlipped)
            return fmt::format("{} = {}", mask && writer_.isTorch() ? target.then("[...]").text : slot, values.text);
        if (values.number() == nullptr)
            values = flippedLike(
                (values.tensor() != nullptr ? writer_.converted(values, values.tensor()->dtype, target_.dtype) : values)
                    .then(fmt::format(".expand({})", integersTerm(target_.shape()).loose())),
                target_);
        return fmt::format("{}[...] = {}", unflippedView(writer_, target_).text, values.text);
    }

private:
    bool sharesStorage(const Term& term) const {
        return term.tensor() != nullptr && term.tensor()->storageId() == target_.storageId();
    }

    /// An operator in place takes no operand with more axes than its target.
    bool fitsTarget(const Term& term) const {
        return term.tensor() == nullptr || term.tensor()->rank() <= target_.rank();
    }

    /// Whether PyTorch can write this dtype through a mask.
    bool isComputable() const { return !isFloat8(target_.dtype) && !isWideUnsigned(target_.dtype); }

    /// The right side is read whole before the first cell changes, which PyTorch does not see to.
    Term storable(const Term& given) const {
        if (given.value.as<Sequence>() != nullptr)
            return writer_.isTorch() ? writer_.asTensor(given, target_.dtype) : given;
        if (const Scalar* number = given.number()) {
            const Scalar stored = number->as(target_.dtype);
            return stored.isInfinite() || (isFloat(number->dtype()) && !isFloat(target_.dtype)) ? numberTerm(stored)
                                                                                                : given;
        }
        Term values = writer_.isTorch() && sharesStorage(given) ? writer_.copy(given) : given;
        // NumPy would take a single cell for a Python number, and refuse one that does not fit.
        if (!writer_.isTorch() && given.tensor()->rank() == 0 && isInteger(target_.dtype))
            values = writer_.converted(values, given.tensor()->dtype, target_.dtype);
        const bool hasSpareAxes =
            !fitsTarget(given) || (isMasked_ && given.tensor()->count() == 1 && given.tensor()->rank() > 0);
        if (!hasSpareAxes) return values;
        const Shape& shape = given.tensor()->shape();
        return values.then(".reshape(" +
                           integersTerm({isMasked_ ? shape.end() : shape.end() - target_.rank(), shape.end()}).loose() +
                           ")");
    }

    Term chosenBy(const Term& mask, const Term& values, const Term& target) const {
        std::string lined;
        for (int axis = mask.tensor()->rank(); axis < target_.rank(); ++axis) lined += ", None";
        const Term yes = values.tensor() != nullptr   ? writer_.converted(values, values.tensor()->dtype, target_.dtype)
                         : values.number() != nullptr ? writer_.asTensor(values, target_.dtype)
                                                      : values;
        return writer_.call("where",
                            fmt::format("{}, {}, {}", lined.empty() ? mask.text : mask.then("[..." + lined + "]").text,
                                        yes.text, target.text));
    }

    const Statement& statement_;
    const Tensor& target_;
    ExpressionTranslator& expressions_;
    Writer& writer_;
    bool isMasked_;
};

/// In PyTorch the flipped views of a storage are copies, so a write has to make them again.
std::string refreshedFlips(const Tensor& written, const Scope& scope, Writer& writer) {
    std::string text;
    if (!writer.isTorch() || !writer.survey().needsHandle(written)) return text;
    const auto isStale = [&](const Value& value) {
        const auto* view = value.as<Tensor>();
        return view != nullptr && view->storageId() == written.storageId() && hasNegativeStride(*view);
    };
    const auto madeAgain = [&](const Value& value) {
        return flippedLike(unflippedView(writer, *value.as<Tensor>()), *value.as<Tensor>());
    };
    for (const std::string& name : scope.names()) {
        const std::optional<Value>& value = scope.find(name)->value;
        if (!value || writer.missingNames().contains(name)) continue;
        Term fresh;
        if (isStale(*value)) fresh = madeAgain(*value);
        if (const auto* pieces = value->as<Sequence>();
            pieces != nullptr && std::ranges::any_of(*pieces->items, isStale)) {
            std::vector<Term> items;
            for (const Value& item : *pieces->items)
                items.push_back(isStale(item) ? madeAgain(item)
                                              : Term{fmt::format("{}[{}]", Writer::nameFor(name), items.size())});
            fresh = sequenceTerm(items, pieces->isList);
        }
        if (!fresh.text.empty())
            text += fmt::format("{} = {}  # flip copies, so it is made again\n", Writer::nameFor(name), fresh.text);
    }
    return text;
}

Result<std::string> codeOf(const LineResult& line, ExpressionTranslator& expressions, Writer& writer) {
    const Statement statement = parseLine(line.text);
    if (line.kind == LineKind::Write) return WriteTranslator(line, statement, expressions, writer).translate();
    Term value = TRY(expressions.translate(statement.value));
    if (statement.kind == LineKind::Write)
        value = TRY(expressions.applyOperator(statement.sign, {TRY(expressions.translate(statement.target)), value},
                                              {statement.target.span.first, statement.value.span.end}));
    if (line.kind == LineKind::Expression) return writer.isWholeWorksheet() ? "print(" + value.text + ")" : value.text;
    std::vector<std::string> names(line.names.size());
    std::ranges::transform(line.names, names.begin(), Writer::nameFor);
    return fmt::format("{}{} = {}", fmt::join(names, ", "), statement.unpacks && names.size() == 1 ? "," : "",
                       value.text);
}

/// The line's own comment, else a word on what Python has no part in.
std::string remarkOf(const LineResult& line) {
    const std::vector<Token> tokens = tokenize(line.text);
    if (tokens.size() > 1 && tokens.end()[-2].kind == TokenKind::Comment) return commentOf(tokens.end()[-2].text);
    const bool cuts = std::ranges::count(line.operations, "bands", &Operation::name) > 0;
    return cuts ? "# bands change no value\n" : "";
}

}  // namespace

std::string statementsOf(const LineResult& line, const Scope& scope, Writer& writer, RunControl& control) {
    const std::string remark = remarkOf(line);
    if (line.kind == LineKind::Nothing) return tokenize(line.text).size() == 1 ? "\n" : remark;
    if (line.failure)
        return commentOf(line.text) +
               commentOf(fmt::format("  {}: {}", nameOf(line.failure->kind), line.failure->message));

    ExpressionTranslator expressions(line, scope, writer, control);
    const Result<std::string> code = codeOf(line, expressions, writer);
    if (!code) {
        writer.missingNames().insert(line.names.begin(), line.names.end());
        return writer.takePrelude() + commentOf(line.text) + commentOf("  Left out. " + code.error().message);
    }
    for (const std::string& name : line.names) writer.missingNames().erase(name);
    return writer.takePrelude() + *code + (remark.empty() ? "\n" : "  " + remark) +
           (line.kind == LineKind::Write ? refreshedFlips(*line.tensor(), scope, writer) : "");
}

}  // namespace stridescope::python
