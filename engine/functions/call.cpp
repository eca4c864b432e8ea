#include "engine/functions/call.h"
#include "engine/core/text.h"
#include "engine/ops/access.h"
#include "engine/ops/materialize.h"
#include "engine/ops/node.h"
#include "engine/ops/views.h"
#include "engine/storage/memory.h"
#include "engine/values/footprint.h"
#include "engine/values/plain_values.h"

#include <algorithm>
#include <array>

namespace stridescope {

namespace {

/// Keywords that change no value on a CPU without autograd. Every function takes them.
constexpr std::array kIdleKeywords{"device", "requires_grad", "pin_memory", "non_blocking", "generator"};

/// Makes a call's result fit to be the operand of any other: no stand-in for a plain number, and with a layout that
/// passes `checkAddresses`.
Status admitResult(Value& value) {
    auto* tensor = std::get_if<Tensor>(&value.content);
    if (tensor == nullptr) return {};
    tensor->isPlainNumber = false;
    Status addressable = ops::checkAddresses(tensor->layout);
    if (addressable) return {};
    if (tensor->count() == 0) {
        // It has no addresses, so any strides describe it.
        tensor->layout = {tensor->shape(), Strides(tensor->rank())};
        return {};
    }
    TRY(memory::checkFits(tensor->node->bytes()));
    return addressable;
}

OperationKind kindOf(const Operation& operation, const Tensor& result) {
    const auto hasItsNode = [&](const Operand& operand) { return operand.tensor.node == result.node; };
    return std::ranges::any_of(operation.operands, hasItsNode) ? OperationKind::View : result.node->recipe().kind();
}

/// Whether its operation is called by the function's first name, and not by the one that the line used.
bool hasOurName(const Callee& callee) {
    return callee.function->isOwn() && (callee.library == Dialect::Stridescope || callee.signature->home.empty());
}

/// It holds nothing but a position, so all lines share those of their first calls.
Result<DerivationPtr> derivationOfNextCall(CallContext& context) {
    const auto at = [](std::size_t position) { return Derivation{.kind = Derivation::Kind::Call, .call = position}; };
    static const auto kShared = [&] {
        std::array<DerivationPtr, 64> shared;
        for (std::size_t k = 0; k < shared.size(); ++k) shared[k] = std::make_shared<const Derivation>(at(k));
        return shared;
    }();
    const std::size_t position = context.calls.size();
    return position < kShared.size() ? kShared[position] : context.keep(at(position));
}

Failed misfit(TextSpan span, std::string message) {
    return Failed(Failure{.message = std::move(message), .span = span});
}

}  // namespace

Status CallContext::keep(Operation operation) {
    TRY(reservation.grow(footprintOf(operation)));
    operations.push_back(std::move(operation));
    return {};
}

Result<DerivationPtr> CallContext::keep(Derivation derivation) {
    TRY(reservation.grow(Index{sizeof derivation - sizeof(Value)} + footprintOf(derivation.value) +
                         std::ssize(derivation.parts) * Index{sizeof(DerivationPtr)}));
    return std::make_shared<const Derivation>(std::move(derivation));
}

Result<DerivationPtr> CallContext::derivationOf(const Argument& argument) {
    return argument.derivation ? argument.derivation : keep(Derivation{.value = argument.value});
}

Result<Argument> CallContext::plain(Argument argument) {
    const auto* tensor = argument.value.as<Tensor>();
    if (tensor == nullptr || tensor->count() != 1 || isComplex(tensor->dtype)) return argument;
    const HeldTensor held = TRY(hold(*tensor, control));
    const Value number{plainNumberOf(*valueAtFlat(held.tensor, 0).value)};
    const DerivationPtr source = TRY(derivationOf(argument));
    argument.derivation = TRY(keep(Derivation{Derivation::Kind::Cell, number, {source}}));
    argument.value = number;
    return argument;
}

Call::Call(const Callee& callee, TextSpan span, std::string label, CallContext& context, std::string_view partOf)
    : context_(context),
      operation_{.name = std::string(hasOurName(callee) ? callee.function->name : callee.signature->name),
                 .span = span,
                 .label = std::move(label),
                 .partOf = partOf},
      bound_{callee},
      absent_{.span = span, .label = "None"} {
    bound_.firstPart = context.calls.size();
    bound_.isPart = !partOf.empty();
}

Status Call::bind(std::vector<Argument> arguments) {
    const Signature& signature = *bound_.signature;
    auto parameter = signature.parameters.begin();
    std::vector<Value> others;
    for (std::span rest(arguments); !rest.empty();) {
        if (!rest.front().keyword.empty()) {
            TRY(bindKeyword(std::move(rest.front()), others));
            rest = rest.subspan(1);
        } else if (parameter == signature.parameters.end() || parameter->isKeywordOnly ||
                   arguments_.contains(parameter->role)) {
            return misfit(rest.front().span,
                          fmt::format("There is no place for this argument in {}.", signature.text()));
        } else {
            TRY(bindPositional(rest, *parameter++));
        }
    }
    if (!others.empty())
        arguments_.emplace(signature.parameters.back().role,
                           Argument{Value::tuple(std::move(others)), operation_.span});
    for (const auto* parameters : {&signature.parameters, &function().parameters}) {
        for (const Parameter& each : *parameters) {
            if (arguments_.contains(each.role)) continue;
            if (!each.fallback.empty()) {
                arguments_.emplace(each.role,
                                   Argument{each.defaultValue(), operation_.span, std::string(each.fallback)});
            } else if (parameters == &signature.parameters) {
                return fail(FailureKind::InvalidArgument, "{} is missing from {}.", each.name, signature.text());
            }
        }
    }
    return {};
}

Status Call::bindPositional(std::span<Argument>& arguments, const Parameter& parameter) {
    const Value& first = arguments.front().value;
    const bool takesAll = parameter.takesRest && parameter.role == "operands";
    std::size_t count = 1;
    if (takesAll || (parameter.takesRest && first.as<Sequence>() == nullptr && first.as<None>() == nullptr)) {
        // The rest is the arguments of its own kind, so that a dtype or an order may follow without its keyword.
        const bool isLast = takesAll || &parameter == &bound_.signature->parameters.back();
        const auto belongs = [&](const Argument& next) {
            return next.keyword.empty() &&
                   (isLast || (next.value.as<std::string>() == nullptr && next.value.as<DType>() == nullptr));
        };
        count = std::find_if_not(arguments.begin() + 1, arguments.end(), belongs) - arguments.begin();
    }
    const std::span<Argument> taken = std::exchange(arguments, arguments.subspan(count)).first(count);
    Derivation loose{Derivation::Kind::Sequence};
    std::vector<Value> items;
    for (Argument& argument : taken) {
        TRY(list(parameter, argument));
        loose.parts.push_back(bound_.arguments.back().derivation);
        items.push_back(argument.value);
    }
    Argument& bound = arguments_.emplace(parameter.role, taken.front()).first->second;
    if (count == 1 && !takesAll) return {};
    hasLooseRest_ = true;
    bound.value = loose.value = Value::tuple(std::move(items));
    bound.span.end = taken.back().span.end;
    for (const Argument& argument : taken.subspan(1, std::min<std::size_t>(count - 1, 8)))
        bound.label += ", " + argument.label;
    bound.derivation = TRY(context_.keep(std::move(loose)));
    return {};
}

Status Call::bindKeyword(Argument argument, std::vector<Value>& others) {
    const Signature& signature = *bound_.signature;
    const Parameter* parameter = parameterFor(signature, argument.keyword);
    if (parameter == nullptr && !signature.parameters.empty() && signature.parameters.back().takesKeywords) {
        others.push_back({argument.keyword});
        others.push_back(TRY(context_.plain(argument)).value);
        return {};
    }
    if (parameter == nullptr && std::ranges::count(kIdleKeywords, argument.keyword) > 0) return {};
    if (parameter == nullptr)
        return misfit(argument.span, fmt::format("There is no {}= in {}.", argument.keyword, signature.text()));
    if (arguments_.contains(parameter->role))
        return misfit(argument.span, fmt::format("{} is given twice.", parameter->name));
    TRY(list(*parameter, argument));
    argument.keyword.clear();
    arguments_.emplace(parameter->role, std::move(argument));
    return {};
}

Status Call::list(const Parameter& parameter, Argument& argument) {
    argument.derivation = TRY(context_.derivationOf(argument));
    bound_.arguments.push_back({&parameter, !argument.keyword.empty(), argument.derivation});
    return {};
}

Result<Argument> Call::run() {
    return record(function().run(*this));
}

Failed Call::refuse(Failure failure) {
    return Failed(record(Failed(std::move(failure))).error());
}

Result<Argument> Call::record(Result<Value> result) {
    if (const Status admitted = result ? admitResult(*result) : Status(); !admitted) result = Failed(admitted.error());
    if (const Tensor* tensor = result && !isExpanded_ ? result->as<Tensor>() : nullptr) {
        operation_.kind = kindOf(operation_, *tensor);
        operation_.result = *tensor;
        if (operation_.kind == OperationKind::View && !tensor->isInside())
            note("It reaches outside its storage; a run over it stops there, out of bounds.");
        if (const Status inside = tensor->node->checkAccesses(); !inside) result = Failed(inside.error());
    }
    if (const Sequence* sequence = result ? result->as<Sequence>() : nullptr)
        TRY(context_.reservation.grow(footprintOf(*sequence->items)));
    if (!result) {
        Failure& failure = result.error();
        failure.operation = operation_.name;
        if (!failure.span) failure.span = operation_.span;
        operation_.failure = failure;
    }
    Argument made{.span = operation_.span, .label = operation_.label};
    if (result) markOwner(made.value = *result);

    std::vector<Operation>& operations = context_.operations;
    if (operation_.result || (operation_.failure && !operation_.operands.empty() && !isExpanded_)) {
        TRY(context_.keep(operation_));
        bound_.operation = operations.size() - 1;
    } else if (result && bound_.firstPart < context_.calls.size() && !operations.empty()) {
        // The last operation of a formula stands for the call.
        Operation& last = operations.back();
        if (const auto* tensor = result->as<Tensor>();
            tensor != nullptr && last.result && last.result->node == tensor->node && last.kind != OperationKind::Write)
            last.label = operation_.label;
        last.notes.insert(last.notes.end(), operation_.notes.begin(), operation_.notes.end());
        last.differences.insert(last.differences.end(), operation_.differences.begin(), operation_.differences.end());
    }
    if (!result) return Failed(result.error());

    bound_.value = made.value;
    for (const auto& [role, given] : arguments_) {
        const auto passed = std::ranges::find_if(
            bound_.arguments, [&name = role](const BoundArgument& each) { return each.parameter->role == name; });
        if (given.derivation && (passed == bound_.arguments.end() || passed->derivation != given.derivation))
            bound_.replaced.emplace_back(role, given.derivation);
    }
    TRY(context_.reservation.grow(Index{sizeof bound_} + std::ssize(bound_.arguments) * Index{sizeof(BoundArgument)} +
                                  footprintOf(made.value)));
    made.derivation = TRY(derivationOfNextCall(context_));
    context_.calls.push_back(bound_);
    return made;
}

void Call::markOwner(Value& result) const {
    if (library() == Dialect::Stridescope) return;
    const Value& source = value("x");
    const auto mark = [&](Value& item) {
        const auto* tensor = item.as<Tensor>();
        if (tensor == nullptr) return;
        if (item.library == Dialect::Stridescope) item.library = library();
        // What would be a view of a scalar is a copy in NumPy, so a write to it must not get through.
        item.isReadOnly |=
            (source.isReadOnly || source.isNumPyScalar()) && source.as<Tensor>()->storageId() == tensor->storageId();
        if (function().givesScalars && tensor->rank() == 0) item.isScalarInNumPy = library() == Dialect::NumPy;
    };
    auto* sequence = std::get_if<Sequence>(&result.content);
    if (sequence == nullptr) return mark(result);
    if (isExpanded_ || sequence->items->empty() || sequence->items->front().as<Tensor>() == nullptr ||
        function().group == FunctionGroup::Python)
        return;
    std::vector<Value> items = *sequence->items;
    std::ranges::for_each(items, mark);
    sequence->items = std::make_shared<const std::vector<Value>>(std::move(items));
}

Result<Argument> Call::evaluate(std::string_view formula, const Names& names) {
    FormulaNames all = arguments_;
    for (const Signature& signature : function().signatures) {
        for (const Parameter& parameter : signature.parameters) all.emplace(parameter.role, absent_);
    }
    for (const auto& [name, given] : names) all[std::string(name)] = {given, operation_.span, given.text()};
    return context_.evaluate(*this, formula, std::move(all));
}

Result<Value> Call::expand(std::string_view formula, const Names& names) {
    isExpanded_ = true;
    const Argument result = TRY(evaluate(formula, names));
    bound_.expansion = TRY(context_.derivationOf(result));
    return result.value;
}

Status Call::replace(std::string_view role, std::string_view formula, const Names& names) {
    Argument made = TRY(evaluate(formula, names));
    made.span = argument(role).span;
    return assign(role, made);
}

Status Call::set(std::string_view role, Value given) {
    std::string label = given.text();
    return assign(role, Argument{std::move(given), argument(role).span, std::move(label)});
}

Status Call::assign(std::string_view role, const Argument& given) {
    Argument& made = arguments_[std::string(role)] = given;
    made.derivation = TRY(context_.derivationOf(made));
    return {};
}

void Call::note(std::string sentence) {
    operation_.notes.push_back(std::move(sentence));
}

void Call::noteDifference(std::string sentence) {
    if (context_.settings.dialect == Dialect::Stridescope && !isPart())
        operation_.differences.push_back(std::move(sentence));
}

void Call::noteReading(std::string sentence) {
    if (bound_.isAmbiguous) noteDifference(std::move(sentence));
}

}  // namespace stridescope
