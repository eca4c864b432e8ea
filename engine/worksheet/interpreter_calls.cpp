#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/values/footprint.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/builtin_names.h"
#include "engine/worksheet/interpreter.h"

#include <algorithm>
#include <array>

namespace stridescope {

namespace {

bool holdsTensor(const Argument& argument) {
    return argument.value.as<Tensor>() != nullptr;
}

bool holdsAnyTensor(const Argument& argument) {
    return std::ranges::any_of(argument.value.itemsOrSelf(),
                               [](const Value& item) { return item.as<Tensor>() != nullptr; });
}

bool worksInPlace(const Callee& callee) {
    return callee.function->hasInPlaceForm;
}

auto withKeyword(std::vector<Argument>& arguments, std::string_view keyword) {
    return std::ranges::find(arguments, keyword, &Argument::keyword);
}

/// Python raises an error, or leaves the real numbers, where the default dialect gives inf or nan.
Status checkAsInPython(std::string_view sign, std::span<const Argument> operands, const Value& result) {
    const auto* left = operands.front().value.as<Scalar>();
    const auto* right = operands.back().value.as<Scalar>();
    if (left == nullptr || right == nullptr) return {};
    if ((sign == "/" || sign == "//" || sign == "%") && right->isZero())
        return fail(FailureKind::InvalidArgument, "Python does not divide a plain number by zero.");
    const auto isFinite = [](const Scalar* number) { return !number->isNan() && !number->isInfinite(); };
    if (sign == "**" && isFinite(left) && isFinite(right) && !isFinite(result.as<Scalar>()))
        return fail(FailureKind::InvalidArgument, "In Python, {} ** {} is no real number.", left->text(),
                    right->text());
    return {};
}

}  // namespace

Result<Argument> Interpreter::evaluateCall(const Expression& expression) {
    const Expression& callee = expression.children.front();
    const bool isDefault = context_.settings.dialect == Dialect::Stridescope;
    std::vector<Argument> arguments;
    std::string dotted = callee.text;
    if (callee.kind == Expression::Kind::Attribute) {
        Argument receiver = TRY(evaluate(callee.children.front()));
        if (const auto* symbol = receiver.value.as<Symbol>()) {
            dotted = symbol->name + "." + dotted;
        } else if (const auto* shape = receiver.value.as<Sequence>();
                   shape != nullptr && !shape->isList && dotted == "numel") {
            // A shape of PyTorch's is a tuple with this one method.
            dotted = "math.prod";
            arguments.push_back(std::move(receiver));
        } else if (const Function* own = findFunction(dotted);
                   holdsTensor(receiver) || (isDefault && own != nullptr && own->isOwn())) {
            arguments.push_back(std::move(receiver));
        } else {
            return fail(FailureKind::InvalidArgument, "{} is {}, and only tensors have methods here.", receiver.label,
                        receiver.value.kindName());
        }
    } else if (callee.kind != Expression::Kind::Name) {
        return fail(FailureKind::TypeMismatch, "Only a function can be called.");
    } else if (const NameBindingPtr binding = expansion_ == nullptr ? lookUp(callee.text) : nullptr) {
        // A `def` that was refused must not leave our function of that name in its place.
        if (!binding->value && (!isDefault || binding->line->failure->operation == "parse"))
            return failureOf(*binding->line);
        if (const auto* symbol = binding->value ? binding->value->as<Symbol>() : nullptr) dotted = symbol->name;
    }
    const auto [module, name] = splitDotted(dotted);
    if (!module.empty() && !isModule(module)) TRY(valueOfSymbol(dotted));
    const CallForm form{name, module, module.empty() && !arguments.empty()};
    return call(form, std::move(arguments), expression);
}

Result<Argument> Interpreter::call(CallForm form, std::vector<Argument> arguments, const Expression& expression) {
    const std::span given = std::span(expression.children).subspan(1);
    const std::string_view name = form.name;
    const bool prints = name == "print" && !form.isMethod && form.module.empty();
    const bool isKnown = prints || !calleesOf(form).empty();
    const std::optional<DType> dtype = isKnown || form.isMethod ? std::nullopt : dtypeOfWord(name);
    const bool isInPlace = !isKnown && !dtype && name.ends_with('_');
    if (isInPlace) form.name.remove_suffix(1);
    if (!isKnown && !dtype && (!isInPlace || std::ranges::none_of(calleesOf(form), worksInPlace))) {
        const TextSpan whole = expression.children.front().span;
        return underlining({whole.end - static_cast<int>(expression.children.front().text.size()), whole.end},
                           unknownFunction(name, form.module));
    }

    Reservation reservation;
    TRY(forEachArgument(given, [&](Argument argument) -> Status {
        TRY(checkLimit("arguments", std::ssize(arguments) + 1, limits::kLineBytes));
        TRY(reservation.grow(Index{sizeof argument} + footprintOf(argument.value)));
        form.suggestsTorch |= argument.keyword == "dim" || argument.keyword == "dims" || argument.keyword == "keepdim";
        if (!prints || argument.keyword.empty()) arguments.push_back(std::move(argument));
        return {};
    }));
    if (prints) return arguments.size() == 1 ? arguments.front() : sequenceOf(false, arguments);

    // `np.float32(v)` is an array of that dtype, or a scalar.
    if (dtype) {
        form = {"array", "np"};
        arguments.push_back({.value = {*dtype}, .span = placed(expression.span), .keyword = "dtype"});
    }
    const auto* receiver = form.isMethod ? arguments.front().value.as<Tensor>() : nullptr;
    form.suggestsTorch |=
        isInPlace || (receiver != nullptr && receiver->dtype != DType::Bool && (name == "where" || name == "select"));
    form.dialect = expansion_ != nullptr ? Dialect::Stridescope : context_.settings.dialect;
    form.owner = ownerOf(std::span(arguments).first(form.isMethod ? 1 : arguments.size()));
    if (isInPlace) {
        const Argument result = TRY(invoke(calleesOf(form), arguments, expression.span));
        return writeBack(arguments.front(), result, expression.span);
    }
    if (withKeyword(arguments, "where") != arguments.end() && withKeyword(arguments, "out") != arguments.end() &&
        form.module == "np" && calleesOf(form).front().function->isPointwise())
        return invokeMasked(form, std::move(arguments), expression.span);

    // A bare name is no Python, so `zeros(3)` has nothing to differ from.
    const bool isOursAlone = form.module.empty() && std::ranges::none_of(arguments, holdsAnyTensor);
    const auto calleesIn = [&](std::optional<Dialect> library) {
        return !library ? calleesOf(form) : isOursAlone ? std::vector<Callee>() : calleesInLibrary(form, *library);
    };
    Argument result = TRY(invokeAndCompare(calleesIn, std::move(arguments), expression.span));
    if (dtype) result.value.isScalarInNumPy = result.value.as<Tensor>()->rank() == 0;
    return result;
}

Result<Argument> Interpreter::invokeMasked(const CallForm& form, std::vector<Argument> arguments, TextSpan span) {
    const auto take = [&](std::string_view keyword) {
        const auto found = withKeyword(arguments, keyword);
        Argument taken = std::move(*found);
        arguments.erase(found);
        taken.keyword.clear();
        return taken;
    };
    const Argument mask = take("where");
    const Argument target = take("out");
    if (const auto* tensor = mask.value.as<Tensor>(); tensor != nullptr && tensor->dtype != DType::Bool)
        return underlining(mask.span,
                           fail(FailureKind::TypeMismatch, "where= takes bools, not {}.", nameOf(tensor->dtype)));
    const Argument result = TRY(invoke(calleesOf(form), arguments, span));
    TRY(checkFitsBack(target, result));
    return writeBack(target, TRY(invoke(*findFunction("masked_fill"), {target, mask, result}, span)), span);
}

Result<Argument> Interpreter::applyOperator(std::string_view sign, std::vector<Argument> operands, TextSpan span) {
    // A list is repeated by a scalar of NumPy's as by a number.
    for (Argument& operand : operands) {
        const bool isBesideList =
            std::ranges::any_of(operands, [](const Argument& other) { return other.value.as<Sequence>() != nullptr; });
        if (sign == "*" && operand.value.isNumPyScalar() && isBesideList) operand = TRY(context_.plain(operand));
    }
    if (std::ranges::none_of(operands, holdsTensor) || isAsciiLetter(sign.front())) {
        Value value =
            TRY(plainOperator(sign, operands.front().value, operands.size() > 1 ? &operands.back().value : nullptr));
        if (context_.settings.dialect != Dialect::Stridescope && expansion_ == nullptr)
            TRY(checkAsInPython(sign, operands, value));
        const bool isLiteral = operands.size() == 1 ? !operands.front().derivation : isAsciiLetter(sign.front());
        return isLiteral ? Argument{std::move(value)}
                         : derived(Derivation::Kind::Operator, std::move(value), operands, sign);
    }
    if (sign == "+" && operands.size() == 1) {
        // In PyTorch, `+x` is x itself.
        if (ownerOf(operands) == Dialect::Torch) return operands.front();
        Argument copy = TRY(invoke(*findFunction("clone"), std::move(operands), span));
        if (context_.settings.dialect == Dialect::Stridescope && expansion_ == nullptr)
            context_.operations.back().differences = {
                "A row-major copy here. NumPy would keep the order of the axes in memory, and PyTorch would give the "
                "tensor itself."};
        return copy;
    }
    const Function& function = *findOperator(sign, operands.size());
    return invoke(function, std::move(operands), span);
}

Result<Argument> Interpreter::subscript(Argument base, Argument index, bool isFlat, TextSpan span) {
    if (const auto* sequence = base.value.as<Sequence>(); sequence != nullptr && !isFlat) {
        const auto* key = index.value.as<std::string>();
        const std::optional<Index> field = key != nullptr ? fieldOf(*sequence, asciiLower(*key)) : std::nullopt;
        index = field ? Argument{{Scalar(*field)}} : TRY(context_.plain(std::move(index)));
        Value item = TRY(current(TRY(itemOf(*sequence, index.value))));
        return derived(Derivation::Kind::Item, std::move(item), std::array{base, index});
    }
    if (!holdsTensor(base))
        return fail(FailureKind::TypeMismatch, "{} is {}, which has no indices.", base.label, base.value.kindName());
    return invoke(isFlat ? table::flatIndexFunction() : table::indexFunction(), {std::move(base), std::move(index)},
                  span);
}

Dialect Interpreter::ownerOf(std::span<const Argument> arguments) const {
    if (expansion_ != nullptr) return expansion_->call.library();
    Dialect owner = Dialect::Stridescope;
    for (const Argument& argument : arguments) {
        // An array that meets a tensor of PyTorch's gives a tensor.
        for (const Value& item : argument.value.itemsOrSelf()) owner = std::max(owner, item.library);
    }
    return owner == Dialect::Stridescope ? context_.settings.dialect : owner;
}

Result<Argument> Interpreter::invoke(const Function& function, std::vector<Argument> arguments, TextSpan span) {
    const Dialect owner = ownerOf(std::span(arguments).first(function.sign.empty() ? 1 : arguments.size()));
    const auto calleesIn = [&](std::optional<Dialect> library) {
        return std::vector{calleeOf(function, library.value_or(owner))};
    };
    return invokeAndCompare(calleesIn, std::move(arguments), span);
}

Result<Argument> Interpreter::invoke(std::vector<Callee> callees, std::vector<Argument>& arguments, TextSpan span) {
    for (Argument& argument : arguments) argument.value = TRY(current(std::move(argument.value)));
    const std::string_view partOf = expansion_ == nullptr       ? ""
                                    : expansion_->call.isPart() ? expansion_->call.operation().partOf
                                                                : expansion_->call.name();
    const auto attempt = [&](Callee callee, bool& fits) -> Result<Argument> {
        if (expansion_ != nullptr) callee.rules = expansion_->call.callee().rules;
        Call made(callee, placed(span), labelOf(span), context_, partOf);
        const Status bound = made.bind(arguments);
        fits = bound.has_value();
        return fits ? runBound(made, span) : made.refuse(bound.error());
    };

    // If none of several will do, the failure is that of the first whose signature fits, other than Python's own.
    const auto isPythons = [](const Callee& callee) { return callee.signature->home == "python"; };
    auto blamed = std::find_if_not(callees.begin(), callees.end() - 1, isPythons);
    bool hasFitted = false;
    bool fits = false;
    for (auto callee = callees.begin(); callees.size() > 1 && callee != callees.end(); ++callee) {
        const std::array before{context_.operations.size(), context_.calls.size(), context_.written.size(),
                                context_.seeds.size()};
        Result<Argument> result = attempt(*callee, fits);
        if (result || (fits && (result.error().kind != FailureKind::TypeMismatch || failureOrigin_))) return result;
        if (fits && !isPythons(*callee) && !std::exchange(hasFitted, true)) blamed = callee;
        context_.operations.resize(before[0]);
        context_.calls.resize(before[1]);
        context_.written.resize(before[2]);
        context_.seeds.resize(before[3]);
    }
    return attempt(*blamed, fits);
}

Result<Argument> Interpreter::runBound(Call& call, TextSpan span) {
    Argument target = call.argument(TRY(call.flag("inplace")) ? "x" : "out");
    if (target.value.as<None>() != nullptr) return call.run();
    if (target.value.as<Sequence>() != nullptr && target.value.itemsOrSelf().size() == 1)
        target = TRY(subscript(target, {{Scalar(0)}}, false, span));
    if (const auto* tensor = target.value.as<Tensor>()) targets_.push_back(tensor->storageId());
    return writeBack(target, TRY(call.run()), span);
}

}  // namespace stridescope
