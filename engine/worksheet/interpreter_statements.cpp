#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/functions/table/subscripts.h"
#include "engine/functions/table/table.h"
#include "engine/ops/node.h"
#include "engine/syntax/effects.h"
#include "engine/syntax/tokens.h"
#include "engine/values/footprint.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/interpreter.h"
#include "engine/worksheet/loop_lowering.h"

#include <algorithm>

namespace stridescope {

namespace {

/// Whether the last operation gave this tensor.
bool endsIn(const std::vector<Operation>& operations, const Tensor& tensor) {
    const Tensor* last = operations.empty() || !operations.back().result ? nullptr : &*operations.back().result;
    return last != nullptr && last->node == tensor.node && last->layout == tensor.layout && last->dtype == tensor.dtype;
}

}  // namespace

Result<Argument> Interpreter::run(Statement& statement) {
    if (statement.failure) return Failed(*statement.failure);
    if (statement.asserts) return runAssertion(statement);
    if (!statement.loops.empty()) return LoopLowering(*this, statement).run();
    Argument result = TRY(statement.kind == LineKind::Write ? runWrite(statement) : runBinding(statement));
    if (statement.kind == LineKind::Binding || context_.written.empty()) return result;
    if (statement.kind == LineKind::Expression && context_.operations.back().kind != OperationKind::Write)
        return result;

    // A line that only writes shows the whole of the tensor that it names.
    for (const Token& token : tokenize(text_)) {
        const auto named = dependencies_.names.find(std::string(token.text));
        if (named == dependencies_.names.end() || !named->second || !named->second->value) continue;
        const auto* tensor = named->second->value->as<Tensor>();
        if (tensor == nullptr || tensor->storageId() != context_.written.back()->storageId()) continue;
        statement.kind = LineKind::Write;
        statement.names = {named->first};
        result.value = TRY(current(*named->second->value));
        break;
    }
    return result;
}

void Interpreter::spoil(LineResult& failed) {
    failed.spoiledStorages = targets_;
    // It would change the dtype of all that PyTorch builds from here on.
    if (failed.failure->operation.starts_with("set_default_") && failed.failure->operation != "set_default_device" &&
        failed.failureOrigin == failed.id)
        failed.spoiledNames.emplace_back("torch");
    const Effects effects = effectsOf(text_);
    // The counters of a block.
    if (failed.kind == LineKind::Write)
        failed.spoiledNames.insert(failed.spoiledNames.end(), effects.bound.begin(), effects.bound.end());
    for (const std::string& name : effects.written) {
        const NameBindingPtr binding = lookUp(name);
        if (!binding || !binding->value || binding->value->as<Symbol>() != nullptr) continue;
        for (const Value& item : binding->value->itemsOrSelf()) {
            if (const auto* tensor = item.as<Tensor>()) failed.spoiledStorages.push_back(tensor->storageId());
        }
        if (binding->value->as<Tensor>() == nullptr) failed.spoiledNames.push_back(name);
    }
}

Result<Argument> Interpreter::runBinding(Statement& statement) {
    const TextSpan span = statement.value.span;
    Result<Argument> evaluated = evaluate(statement.value);
    // A run that leaves its storage can still be stepped, under the name that it would have had.
    std::vector<Operation>& operations = context_.operations;
    if (!evaluated && statement.names.size() == 1 && !operations.empty() && operations.back().span == span)
        operations.back().label = statement.names.front();
    Argument result = TRY(std::move(evaluated));
    if (statement.isChained) {
        result = TRY(sequenceOf(false, [&](const Taker& take) -> Status {
            for (std::size_t name = 0; name < statement.names.size(); ++name) TRY(take(result));
            return {};
        }));
    }
    if (statement.unpacks || statement.isChained) return unpack(statement, std::move(result));

    const bool onlyWrites =
        statement.names.empty() && !operations.empty() && operations.back().kind == OperationKind::Write;
    if (!onlyWrites)
        TRY(present(result.value, statement.names.empty() ? labelOf(span) : statement.names.front(), span));
    return result;
}

Result<Argument> Interpreter::unpack(const Statement& statement, Argument packed) {
    const TextSpan span = statement.value.span;
    std::vector<Argument> items;
    TRY(forEachItem(packed, span, [&](Argument item) {
        items.push_back(std::move(item));
        return context_.reservation.grow(footprintOf(items.back().value));
    }));
    const Index names = std::ssize(statement.names);
    if (statement.starred ? std::ssize(items) < names - 1 : std::ssize(items) != names) {
        return fail(FailureKind::InvalidArgument, "{} cannot take {}: {}.", countText(names, "name"),
                    countText(std::ssize(items), "value"), packed.value.text());
    }
    if (statement.starred) {
        const std::span rest = std::span(items).subspan(*statement.starred, items.size() + 1 - names);
        const Argument list = TRY(sequenceOf(true, rest));
        const auto first = items.begin() + *statement.starred;
        items.insert(items.erase(first, first + rest.size()), list);
    }
    for (Index k = 0; k < names; ++k) TRY(present(items[k].value, statement.names[k], span));
    if (names == 1) return items.front();
    Argument all = TRY(sequenceOf(false, items));
    // Python unpacks a tuple by itself.
    if (!statement.starred && packed.value.as<Sequence>() != nullptr) all.derivation = std::move(packed.derivation);
    return all;
}

Result<Argument> Interpreter::runAssertion(const Statement& statement) {
    const Argument tested = TRY(evaluate(statement.value));
    if (TRY(truthOf(tested))) return derived(Derivation::Kind::Operator, {Scalar(true)}, {&tested, 1}, "assert");
    const std::string message = utf8::shortened(statement.target.text, 200);
    return Failed(Failure{FailureKind::AssertionFailed,
                          fmt::format("{} does not hold{}{}", tested.label, message.empty() ? "." : ": ", message),
                          "assert", statement.value.span});
}

Status Interpreter::present(const Value& value, std::string label, TextSpan span) {
    const auto* tensor = value.as<Tensor>();
    if (tensor == nullptr) return {};
    if (!endsIn(context_.operations, *tensor))
        TRY(context_.keep({.name = "name", .span = span, .operands = {{labelOf(span), *tensor}}, .result = *tensor}));
    context_.operations.back().label = std::move(label);
    return {};
}

Result<Argument> Interpreter::runFormula(const Call& call, std::string_view formula, FormulaNames names) {
    Expansion expansion{call, std::move(names)};
    Expansion* const outer = std::exchange(expansion_, &expansion);
    const std::string_view outerText = text_;
    Result<Argument> result;
    while (result && !formula.empty()) {
        text_ = formula.substr(0, formula.find("; "));
        formula.remove_prefix(std::min(text_.size() + 2, formula.size()));
        Statement statement = parseStatement(text_);
        const std::size_t earlier = context_.operations.size();
        result = statement.failure                   ? Failed(*statement.failure)
                 : statement.kind == LineKind::Write ? runWrite(statement)
                                                     : evaluate(statement.value);
        if (!result || statement.kind != LineKind::Binding) continue;
        // A new name labels the operation that made its tensor.
        const std::string& name = statement.names.front();
        const auto* tensor = result->value.as<Tensor>();
        if (tensor != nullptr && !expansion.names.contains(name) && context_.operations.size() > earlier &&
            endsIn(context_.operations, *tensor))
            context_.operations.back().label = result->label = name;
        expansion.names[name] = *result;
    }
    if (!result && !failureOrigin_) result.error().span = call.operation().span;
    expansion_ = outer;
    text_ = outerText;
    return result;
}

Result<Argument> Interpreter::runWrite(Statement& statement) {
    const Expression& left = statement.target;
    const TextSpan span{left.span.first, statement.value.span.end};
    const bool isIndexed = left.kind == Expression::Kind::Subscript;
    const auto asTarget = [&](const auto& make) {
        context_.isWriteTarget = true;
        Result<Argument> made = make();
        context_.isWriteTarget = false;
        return made;
    };
    const std::size_t earlier = context_.operations.size();
    Argument target = TRY(asTarget([&] { return evaluate(isIndexed ? baseOf(left) : left); }));
    const auto* base = target.value.as<Tensor>();
    if (left.kind == Expression::Kind::Name && (base == nullptr || target.value.isNumPyScalar() ||
                                                (statement.sign == "@" && target.value.library == Dialect::Torch))) {
        statement.kind = LineKind::Binding;
        const Argument right = TRY(evaluate(statement.value));
        Argument result = TRY(applyOperator(statement.sign, {target, right}, span));
        TRY(present(result.value, left.text, span));
        return result;
    }
    if (base == nullptr)
        return fail(FailureKind::TypeMismatch, "{} is {}, and only a tensor can be written to.", target.label,
                    target.value.kindName());
    if (std::any_of(context_.operations.begin() + earlier, context_.operations.end(), [&](const Operation& operation) {
            return operation.kind != OperationKind::View && operation.result->storageId() == base->storageId();
        })) {
        return fail(FailureKind::InvalidArgument,
                    "{} is not a view of {}, so no name would see the write. Give it a name first.", target.label,
                    statement.names.front());
    }
    if (!isIndexed) {
        const Argument values = TRY(rightSideOf(statement, target));
        return write(table::writeFunction(), {target, values}, span);
    }

    const Argument index = TRY(evaluate(left.children.back()));
    const bool flat = isFlat(left.children.front());
    const bool picks = table::picksCells(index.value) && (!flat || base->rank() == 1);
    Argument cells = picks && statement.sign.empty() ? target
                     : picks                         ? TRY(subscript(target, index, false, left.span))
                             : TRY(asTarget([&] { return subscript(target, index, flat, left.span); }));
    cells.label = labelOf(left.span);
    const Argument values = TRY(rightSideOf(statement, cells));
    return picks ? write(table::putFunction(), {target, index, values}, span)
                 : write(table::writeFunction(), {cells, values}, span);
}

Result<Argument> Interpreter::rightSideOf(const Statement& statement, const Argument& target) {
    Argument right = TRY(evaluate(statement.value));
    if (statement.sign.empty()) return right;
    const std::string label = fmt::format("{} {} {}", target.label, statement.sign, right.label);
    Argument result = TRY(applyOperator(statement.sign, {target, std::move(right)},
                                        {statement.target.span.first, statement.value.span.end}));
    context_.operations.back().label = result.label = label;
    // The result goes into the target, whatever dtype and strides a library would give it on the way.
    context_.operations.back().differences.clear();
    TRY(checkFitsBack(target, result));
    return result;
}

Status Interpreter::checkFitsBack(const Argument& target, const Argument& result) const {
    const auto* into = target.value.as<Tensor>();
    const auto* computed = result.value.as<Tensor>();
    if (into == nullptr || computed == nullptr) {
        return fail(FailureKind::TypeMismatch, "It can only write one tensor into another, not {} into {}.",
                    result.value.kindName(), target.value.kindName());
    }
    if (!ops::castsInPlace(computed->dtype, into->dtype, ownerOf({&target, 1}))) {
        return fail(FailureKind::TypeMismatch,
                    "The result is {}, which cannot be put into {}. Write {} = {} for a new tensor.",
                    nameOf(computed->dtype), nameOf(into->dtype), target.label, result.label);
    }
    return {};
}

Result<Argument> Interpreter::writeBack(const Argument& target, Argument result, TextSpan span) {
    TRY(checkFitsBack(target, result));
    const std::vector shapes{target.value.as<Tensor>()->shape(), result.value.as<Tensor>()->shape()};
    if (shapes[0] != shapes[1]) {
        Failed failed = fail(FailureKind::ShapeMismatch, "The result has the shape {}, and {} has {}.",
                             tupleText(shapes[1]), target.label, tupleText(shapes[0]));
        failed.value().shapes = shapes;
        return failed;
    }
    return write(table::writeFunction(), {target, std::move(result)}, span);
}

Result<Argument> Interpreter::write(const Function& function, std::vector<Argument> arguments, TextSpan span) {
    for (Argument& argument : arguments) argument.keyword.clear();
    Argument target = arguments.front();
    targets_.push_back(target.value.as<Tensor>()->storageId());
    if (target.value.isReadOnly || target.value.isNumPyScalar()) {
        return fail(FailureKind::InvalidArgument, "In NumPy, {} is {}. Write to a copy.", target.label,
                    target.value.isReadOnly ? "a view that can only be read" : "a scalar, which never changes");
    }
    const Argument written = TRY(invoke(function, std::move(arguments), span));
    // An index that also has slices or integers looks its cells up in a view.
    const bool isSliced =
        &function == &table::putFunction() && written.value.as<Tensor>()->layout != target.value.as<Tensor>()->layout;
    context_.operations.back().label = target.label + (isSliced ? "[sliced]" : "");
    if (target.value.isScalarInNumPy && context_.settings.dialect == Dialect::Stridescope && expansion_ == nullptr) {
        context_.operations.back().differences.push_back(
            fmt::format("A write in place here. In NumPy {} would be a scalar, which never changes.", target.label));
    }
    context_.written.push_back(written.value.as<Tensor>()->node);
    target.value = TRY(current(std::move(target.value)));
    target.derivation = written.derivation;
    return target;
}

}  // namespace stridescope
