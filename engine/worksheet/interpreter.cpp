#include "engine/worksheet/interpreter.h"
#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/ops/node.h"
#include "engine/syntax/tokens.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/builtin_names.h"

#include <algorithm>
#include <array>

namespace stridescope {

namespace {

std::string operationOf(const Expression& expression) {
    switch (expression.kind) {
        case Expression::Kind::Call:
            return expression.children.front().text.empty() ? "call" : expression.children.front().text;
        case Expression::Kind::Name: return "name";
        case Expression::Kind::Slice:
        case Expression::Kind::Subscript: return "index";
        default: return expression.text.empty() ? "tuple" : expression.text;
    }
}

/// FNV-1a, which is the same on every machine.
std::uint64_t hashOf(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const Token& token : tokenize(text)) {
        for (const char byte : token.kind == TokenKind::Comment ? "" : token.text)
            hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
    return hash;
}

}  // namespace

Interpreter::Interpreter(std::string_view line, const Scope& scope, CallContext& context)
    : text_(line), scope_(scope), context_(context) {
    context.evaluate = std::bind_front(&Interpreter::runFormula, this);
    context.hashOfLine = [line] { return hashOf(line); };
    context.isWritten = [this](StorageId storage) {
        return (dependencies_.versions[storage] = scope_.latestOf(storage)) != Version() ||
               std::ranges::count(context_.written, storage, &Node::storageId) > 0;
    };
    context.isSeedTaken = [this](std::uint64_t seed) {
        dependencies_.seeds[seed] = scope_.hasDrawn(seed);
        return scope_.hasDrawn(seed) || std::ranges::count(context_.seeds, seed) > 0;
    };
}

Result<Argument> Interpreter::evaluate(const Expression& expression) {
    TRY(context_.control.check());
    const auto standIn = standIns_.find(&expression);
    Result<Argument> result = standIn != standIns_.end() ? standIn->second : evaluateByKind(expression);
    if (result) {
        result->span = placed(expression.span);
        result->label = labelOf(expression.span);
        return result;
    }
    if (result.error().operation.empty()) result.error().operation = operationOf(expression);
    if (!result.error().span && !failureOrigin_) result.error().span = placed(expression.span);
    return result;
}

Result<Argument> Interpreter::evaluateByKind(const Expression& expression) {
    using Kind = Expression::Kind;
    const std::vector<Expression>& children = expression.children;
    switch (expression.kind) {
        case Kind::Number: return Argument{literalValue(expression.number, expression.text)};
        case Kind::String: return Argument{{expression.text}};
        case Kind::Ellipsis: return Argument{{Ellipsis()}};
        case Kind::Name: return evaluateName(expression.text);
        case Kind::Attribute: return evaluateAttribute(expression);
        case Kind::Call: return evaluateCall(expression);
        case Kind::Slice: return evaluateSlice(expression);
        case Kind::Comparison: return evaluateComparison(expression);
        case Kind::Conditional:
        case Kind::Operator: return evaluateLogic(expression);
        case Kind::Subscript: {
            Argument base = TRY(evaluate(baseOf(expression)));
            return subscript(std::move(base), TRY(evaluate(children.back())), isFlat(children.front()),
                             expression.span);
        }
        case Kind::Starred:
            return fail(FailureKind::SyntaxError, "* spreads a tuple only inside a call, a tuple or a list.");
        default:
            return sequenceOf(expression.kind == Kind::List,
                              [&](const Taker& take) { return forEachArgument(children, take); });
    }
}

Result<Argument> Interpreter::evaluateName(const std::string& name) {
    if (expansion_ != nullptr) {
        if (const auto found = expansion_->names.find(name); found != expansion_->names.end()) {
            Argument named = found->second;
            if (named.value.as<Tensor>() != nullptr) named.value = TRY(current(named.value));
            return named;
        }
    } else if (const NameBindingPtr binding = lookUp(name)) {
        if (!binding->value) return failureOf(*binding->line);
        if (const auto* symbol = binding->value->as<Symbol>()) return Argument{TRY(valueOfSymbol(symbol->name))};
        Value value = TRY(current(*binding->value));
        DerivationPtr& shared = nameDerivations_[{binding, context_.written.size()}];
        if (!shared) shared = TRY(derived(Derivation::Kind::Name, value, {}, name)).derivation;
        return Argument{.value = std::move(value), .derivation = shared};
    }
    if (std::optional<Value> constant = builtinConstant(name, {})) return Argument{*std::move(constant)};
    if (isModule(name)) return Argument{{Symbol{canonicalName(name)}}};
    return unknownName(name, scope_.names());
}

Result<Argument> Interpreter::evaluateAttribute(const Expression& expression) {
    const std::string& name = expression.text;
    const TextSpan nameSpan{expression.span.end - static_cast<int>(name.size()), expression.span.end};
    Argument base = TRY(evaluate(expression.children.front()));
    if (const auto* symbol = base.value.as<Symbol>()) {
        const Result<Value> value = valueOfSymbol(canonicalName(symbol->name + "." + name));
        if (!value) return underlining(nameSpan, Failed(value.error()));
        return Argument{*value};
    }
    if (const auto* sequence = base.value.as<Sequence>(); sequence != nullptr && fieldOf(*sequence, name))
        return subscript(std::move(base), {{Scalar(*fieldOf(*sequence, name))}}, false, expression.span);

    const Function* function = findFunction(name == "size" ? "numel" : name);
    if (function != nullptr && (function->isProperty || name == "size"))
        return invoke(*function, {std::move(base)}, expression.span);
    return underlining(nameSpan, isFlat(expression) ? fail(FailureKind::InvalidArgument, "Index it, as in x.flat[3].")
                                 : function != nullptr
                                     ? fail(FailureKind::InvalidArgument, "{0} is a function: write .{0}(...).", name)
                                     : unknownFunction(name));
}

// `and`, `or` and `if` evaluate only the operands that they need.
Result<Argument> Interpreter::evaluateLogic(const Expression& expression) {
    const std::string& word = expression.text;
    const std::vector<Expression>& children = expression.children;
    if (word == "if") return evaluate(children[TRY(truthOf(TRY(evaluate(children[1])))) ? 0 : 2]);
    std::vector<Argument> operands;
    operands.push_back(TRY(evaluate(children.front())));
    if (word == "not") return Argument{{Scalar(!TRY(truthOf(operands.front())))}};
    if (word == "and" || word == "or")
        return TRY(truthOf(operands.front())) == (word == "or") ? operands.front() : evaluate(children.back());
    if (children.size() > 1) operands.push_back(TRY(evaluate(children.back())));
    return applyOperator(word, std::move(operands), expression.span);
}

Result<Argument> Interpreter::evaluateComparison(const Expression& expression) {
    Argument left = TRY(evaluate(expression.children.front()));
    for (auto child = expression.children.begin() + 1;; ++child) {
        Argument right = TRY(evaluate(*child));
        Argument result = TRY(applyOperator(child->keyword, {std::move(left), right}, expression.span));
        if (child + 1 == expression.children.end() || !TRY(truthOf(result))) return result;
        left = std::move(right);
    }
}

Result<bool> Interpreter::truthOf(const Argument& argument) {
    const Value value = TRY(context_.plain(argument)).value;
    if (const auto* tensor = value.as<Tensor>()) {
        return fail(FailureKind::InvalidArgument,
                    "{} has {}, so it is neither true nor false. Use .any() or .all(), or combine masks with &, | and "
                    "~: (a < x) & (x < b).",
                    argument.label, countText(tensor->count(), "cell"));
    }
    if (const auto* number = value.as<Scalar>()) return !number->isZero();
    if (const auto* text = value.as<std::string>()) return !text->empty();
    return value.as<None>() == nullptr && !value.itemsOrSelf().empty();
}

Result<Argument> Interpreter::evaluateSlice(const Expression& expression) {
    std::array<std::optional<Index>, 3> bounds;
    std::array<Argument, 3> parts;
    for (std::size_t k = 0; k < bounds.size(); ++k) {
        parts[k] = TRY(context_.plain(TRY(evaluate(expression.children[k]))));
        if (parts[k].value.as<None>() == nullptr) bounds[k] = TRY(integerOf(parts[k].value));
    }
    return derived(Derivation::Kind::Slice, {SliceValue{bounds[0], bounds[1], bounds[2]}}, parts);
}

Status Interpreter::forEachArgument(std::span<const Expression> expressions, const Taker& take) {
    for (const Expression& expression : expressions) {
        if (expression.kind == Expression::Kind::Starred) {
            TRY(forEachItem(TRY(evaluate(expression.children.front())), expression.span, take));
        } else {
            Argument argument = TRY(evaluate(expression));
            argument.keyword = expression.keyword;
            TRY(take(std::move(argument)));
        }
    }
    return {};
}

Status Interpreter::forEachItem(const Argument& whole, TextSpan span, const Taker& take) {
    const auto* tensor = whole.value.as<Tensor>();
    if (whole.value.as<Sequence>() == nullptr && (tensor == nullptr || tensor->rank() == 0)) {
        return underlining(span, fail(FailureKind::TypeMismatch, "{} is {}, which has no items to unpack.", whole.label,
                                      tensor != nullptr ? "a tensor of rank 0" : whole.value.kindName()));
    }
    if (tensor != nullptr) TRY(checkLimit("tensors", tensor->shape().front(), limits::kPieces));
    const Index count = tensor != nullptr ? tensor->shape().front() : std::ssize(whole.value.itemsOrSelf());
    for (Index k = 0; k < count; ++k) {
        Argument item = TRY(subscript(whole, {{Scalar(k)}}, false, span));
        item.span = whole.span;
        item.label = fmt::format("{}[{}]", whole.label, k);
        if (tensor != nullptr) context_.operations.back().label = item.label;
        TRY(take(std::move(item)));
    }
    return {};
}

Result<Argument> Interpreter::sequenceOf(bool isList, const std::function<Status(const Taker&)>& fill) {
    SequenceBuilder items;
    Derivation derivation{Derivation::Kind::Sequence};
    TRY(fill([&](Argument item) {
        derivation.parts.push_back(std::move(item.derivation));
        return items.add(std::move(item.value));
    }));
    Argument sequence{derivation.value = TRY(std::move(items).finish(isList))};
    if (std::ranges::count(derivation.parts, nullptr) < std::ssize(derivation.parts))
        sequence.derivation = TRY(context_.keep(std::move(derivation)));
    return sequence;
}

Result<Argument> Interpreter::sequenceOf(bool isList, std::span<const Argument> items) {
    return sequenceOf(isList, [&](const Taker& take) -> Status {
        for (const Argument& item : items) TRY(take(item));
        return {};
    });
}

Result<Argument> Interpreter::derived(Derivation::Kind kind, Value value, std::span<const Argument> parts,
                                      std::string_view text) {
    Derivation derivation{kind, value, {}, std::string(text)};
    for (const Argument& part : parts) derivation.parts.push_back(TRY(context_.derivationOf(part)));
    DerivationPtr kept = TRY(context_.keep(std::move(derivation)));
    return Argument{.value = std::move(value), .derivation = std::move(kept)};
}

NameBindingPtr Interpreter::lookUp(const std::string& name) {
    return dependencies_.names[name] = scope_.find(name);
}

Failed Interpreter::failureOf(const LineResult& line) {
    failureOrigin_ = line.failureOrigin;
    return Failed(*line.failure);
}

Result<Value> Interpreter::current(Value value) {
    const auto isTensor = [](const Value& item) { return item.as<Tensor>() != nullptr; };
    const auto update = [&](Value& item) -> Status {
        auto* tensor = std::get_if<Tensor>(&item.content);
        if (tensor == nullptr) return {};
        const Version& version = dependencies_.versions[tensor->storageId()] = scope_.latestOf(tensor->storageId());
        if (version.spoiledBy) return failureOf(*version.spoiledBy);
        if (version.node) tensor->node = version.node;
        for (const NodePtr& written : context_.written) {
            if (written->storageId() == tensor->storageId()) tensor->node = written;
        }
        return {};
    };
    TRY(update(value));
    auto* sequence = std::get_if<Sequence>(&value.content);
    if (sequence == nullptr || std::ranges::none_of(*sequence->items, isTensor)) return value;

    SequenceBuilder items;
    bool isChanged = false;
    for (Value item : *sequence->items) {
        const NodePtr before = isTensor(item) ? item.as<Tensor>()->node : nullptr;
        TRY(update(item));
        isChanged |= before && before != item.as<Tensor>()->node;
        TRY(items.add(std::move(item)));
    }
    if (isChanged) sequence->items = TRY(std::move(items).finish(false)).as<Sequence>()->items;
    return value;
}

std::string Interpreter::labelOf(TextSpan span) const {
    constexpr int kLongestLabel = 80;
    const std::string_view text = text_.substr(span.first, std::min(span.end - span.first, 2 * kLongestLabel));
    if (expansion_ == nullptr) return utf8::shortened(text, kLongestLabel);

    // A formula's parameters are called what the line calls their arguments.
    const std::vector<Token> tokens = tokenize(text);
    std::string label;
    for (std::size_t k = 0; k + 1 < tokens.size(); ++k) {
        const auto named = expansion_->names.find(tokens[k].text);
        const bool isValue = named != expansion_->names.end() && (k == 0 || tokens[k - 1].text != ".") &&
                             tokens[k + 1].text != "(" && tokens[k + 1].text != "=";
        const std::string word = isValue ? named->second.label : std::string(tokens[k].text);
        const bool needsBrackets = isValue && tokens.size() > 2 && word.find(' ') < word.find_first_of("([\"");
        label += needsBrackets ? "(" + word + ")" : word;
        label += text.substr(tokens[k].span.end, tokens[k + 1].span.first - tokens[k].span.end);
    }
    return utf8::shortened(label, kLongestLabel);
}

Failed Interpreter::underlining(TextSpan span, Failed failed) const {
    failed.value().span = placed(span);
    return failed;
}

}  // namespace stridescope
