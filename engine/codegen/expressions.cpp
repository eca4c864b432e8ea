#include "engine/codegen/expressions.h"
#include "engine/functions/table/table.h"
#include "engine/ops/given.h"
#include "engine/ops/node.h"

#include <algorithm>
#include <cmath>

namespace stridescope::python {

namespace {

/// Python raises an error where a number is divided by zero or overflows, and its integers never become floats.
bool pythonAgrees(const Term& left, std::string_view sign, const Term& right, const Value& result) {
    const Scalar* number = result.as<Scalar>();
    if (number == nullptr) return true;
    // A dtype or a device is another object there.
    if (left.number() == nullptr || right.number() == nullptr) return left.value.as<Sequence>() != nullptr;
    const bool divides = sign == "/" || sign == "//" || sign == "%";
    const bool ofIntegers =
        (left.value.wideInteger || !isFloat(left.dtype())) && (right.value.wideInteger || !isFloat(right.dtype()));
    return !number->isNan() && !number->isInfinite() && !(divides && right.number()->isZero()) &&
           !(ofIntegers && std::abs(number->toDouble()) >= 0x1p63 && !result.wideInteger && isFloat(number->dtype()));
}

/// Gives a new tensor the order in memory that it has here.
Term laidOut(Writer& writer, const Term& term, const Tensor& result) {
    const auto contiguous = [&](const Term& any) {
        return writer.isTorch() ? any.method("contiguous") : writer.call("ascontiguousarray", any.text);
    };
    if (result.layout.isRowMajor()) return contiguous(term);
    const Permutation order = result.layout.axisOrder();
    const auto inverse = inverted(std::vector<Index>(order.begin(), order.end()));
    const std::string_view permute = writer.isTorch() ? "permute" : "transpose";
    return contiguous(term.method(permute, looseIntegers({order.begin(), order.end()})))
        .method(permute, looseIntegers(inverse));
}

bool isWrite(const BoundCall& call) {
    return call.function == &table::writeFunction() || call.function == &table::putFunction();
}

/// Whether the items of this role have roles of their own, so that no emitter needs the whole.
bool isListOfItems(std::string_view role) {
    return role == "tensors" || role == "operands";
}

/// Returns the operation that made the storage of a call's result, if the call or its formula has that.
const Operation* makerOf(const LineResult& line, std::size_t position) {
    const auto* result = line.calls[position].value.as<Tensor>();
    for (std::size_t part = line.calls[position].firstPart; result != nullptr && part <= position; ++part) {
        const std::optional<std::size_t> made = line.calls[part].operation;
        const Operation* operation = made ? &line.operations[*made] : nullptr;
        if (made && operation->result->node == result->node && operation->kind != OperationKind::View &&
            operation->kind != OperationKind::Write)
            return operation;
    }
    return nullptr;
}

/// Whether the library might give a new tensor another order in memory than it has here.
bool mayBeReordered(const BoundCall& call, const Operation& maker, const Term& term, Dialect library) {
    // The library's own arithmetic has the strides that its dialect gives it.
    const FunctionGroup group = call.function->group;
    const bool isArithmetic = (group >= FunctionGroup::Unary && group <= FunctionGroup::Reduction) ||
                              call.function->sign == "@" || call.signature->name == "linear";
    if (isArithmetic && !call.isPart && call.rules.typing == library && call.library == library) return false;
    // What is read from a file as it lies there has the file's layout.
    const auto* given = call.value.as<Tensor>()->node->as<recipe::Given>();
    if (given != nullptr && given->file && given->file->firstByte) return false;
    const Layout& layout = call.value.as<Tensor>()->layout;
    if (layout.rank() < 2 ||
        (call.function->group == FunctionGroup::ViewOrCopy && call.signature->name != "contiguous"))
        return false;
    if (!layout.isRowMajor() || call.expansion || maker.kind == OperationKind::Lookup ||
        maker.kind == OperationKind::Product || maker.kind == OperationKind::Search)
        return true;
    return call.function->layoutUse == LayoutUse::None && !term.text.ends_with(".copy()") &&
           !std::ranges::all_of(maker.operands,
                                [](const Operand& operand) { return operand.tensor.layout.isRowMajor(); });
}

/// PyTorch only stores the wide unsigned integers and float8. It has no kernels that search or gather them.
Status checkPicksInTorch(const Operation& operation) {
    if (operation.kind != OperationKind::Lookup && operation.kind != OperationKind::Search) return {};
    const DType dtype = operation.operands.back().tensor.dtype;
    if (!isWideUnsigned(dtype) && !isFloat8(dtype)) return {};
    return fail(FailureKind::InvalidArgument, "PyTorch does not compute in {}.", nameOf(dtype));
}

/// Whether an argument has a dtype that the library does not compute in as we do.
bool takesForeignDtype(const LineResult& line, const BoundCall& call, const Writer& writer) {
    // Outside its dialect, PyTorch's norms and softmax take integers too.
    const bool needsFloats =
        call.library != Dialect::Torch && call.expansion && call.function->group == FunctionGroup::Reduction;
    const auto isForeign = [&](const Value& item) {
        if (item.as<Tensor>() == nullptr) return false;
        const DType dtype = item.as<Tensor>()->dtype;
        return writer.isTorch() ? isWideUnsigned(dtype) || isFloat8(dtype) || (needsFloats && !isFloat(dtype))
                                : isNarrowFloat(dtype);
    };
    return std::ranges::any_of(call.arguments, [&](const BoundArgument& argument) {
        const Derivation& given = *argument.derivation;
        const Value& value = given.kind == Derivation::Kind::Call ? line.calls[given.call].value : given.value;
        return std::ranges::any_of(value.itemsOrSelf(), isForeign);
    });
}

Dialect dialectOf(const Writer& writer) {
    return writer.isTorch() ? Dialect::Torch : Dialect::NumPy;
}

}  // namespace

ExpressionEmitter::ExpressionEmitter(const LineResult& line, Writer& writer)
    : line_(line), writer_(writer), uses_(line.calls.size()) {
    std::size_t writers = 0;
    for (std::size_t position = 0; position < line.calls.size(); ++position) {
        if (line.calls[position].isPart || !writes(position)) continue;
        countUses(position);
        ++writers;
    }
    spillsAll_ = writers > 1 || (writers == 1 && (line.kind != LineKind::Write || !writes(line.calls.size() - 1)));
    if (line.kind != LineKind::Write || line.loop() != nullptr) countUses(*line.derivation);
}

bool ExpressionEmitter::writes(std::size_t position) const {
    return std::any_of(line_.calls.begin() + line_.calls[position].firstPart, line_.calls.begin() + position + 1,
                       isWrite);
}

bool ExpressionEmitter::isNative(std::size_t position) const {
    const BoundCall& call = line_.calls[position];
    const Signature& signature = *call.signature;
    if (signature.home == "python" || signature.home == "math") {
        const auto* number = call.value.as<Scalar>();
        const bool isFinite = number == nullptr || (!number->isNan() && !number->isInfinite());
        return isFinite && !signature.name.ends_with("range") && (signature.name != "sum" || !call.expansion) &&
               !writer_.survey().names.contains(std::string(signature.name));
    }
    const Dialect library = dialectOf(writer_);
    const bool computes = call.expansion || (call.operation && !call.function->isOwn() &&
                                             line_.operations[*call.operation].kind != OperationKind::View);
    // Random values are ours, and a formula's calls are not written as the library would take them.
    if (!computes || call.isPart || call.function->group == FunctionGroup::Build ||
        libraryOf(signature.home) != library || call.rules.typing != library || writes(position) ||
        takesForeignDtype(line_, call, writer_))
        return false;
    return call.library == library || !call.expansion ||
           std::ranges::none_of(call.value.itemsOrSelf(), [&](const Value& item) {
               return item.as<Tensor>() != nullptr && writer_.survey().showsLayout(*item.as<Tensor>());
           });
}

void ExpressionEmitter::countUses(const Derivation& derivation) {
    if (derivation.kind == Derivation::Kind::Call) countUses(derivation.call);
    for (const DerivationPtr& part : derivation.parts) {
        if (part) countUses(*part);
    }
}

void ExpressionEmitter::countUses(std::size_t position) {
    const BoundCall& call = line_.calls[position];
    if (uses_[position]++ > 0) return;
    if (isNative(position)) {
        for (const BoundArgument& argument : call.arguments) countUses(*argument.derivation);
    } else if (call.expansion && !isWrite(call)) {
        for (std::size_t part = call.firstPart; part < position; ++part) {
            if (isWrite(line_.calls[part])) countUses(part);
        }
        countUses(*call.expansion);
    } else {
        for (const auto& [role, derivation] : call.roles()) {
            if (!isListOfItems(role)) countUses(*derivation);
        }
    }
}

Status ExpressionEmitter::emitWrites() {
    for (std::size_t position = 0; position < line_.calls.size(); ++position) {
        if (!line_.calls[position].isPart && uses_[position] > 0 && (spillsAll_ || writes(position)))
            TRY(callTerm(position));
    }
    return {};
}

Result<Term> ExpressionEmitter::termOf(const Derivation& derivation) {
    using Kind = Derivation::Kind;
    const Value& value = derivation.value;
    switch (derivation.kind) {
        case Kind::Literal: return writer_.literal(value);
        case Kind::Call: return callTerm(derivation.call);
        case Kind::Operator: return operatorTerm(derivation);
        case Kind::Slice: return sliceTerm(derivation);
        case Kind::Cell: return standingFor(TRY(termOf(*derivation.parts.front())).method("item"), value);
        case Kind::Name: {
            const Writer::State& state = writer_.state();
            const auto isMissing = [&](const Value& item) {
                return item.as<Tensor>() != nullptr && state.missingStorages.contains(item.as<Tensor>()->storageId());
            };
            if (state.missingNames.contains(derivation.text))
                return fail(FailureKind::UnknownName, "It needs {}, which is left out.", derivation.text);
            if (std::ranges::any_of(value.itemsOrSelf(), isMissing))
                return fail(FailureKind::UnknownName, "It needs a write to {}, which is left out.", derivation.text);
            return Term{.text = Writer::nameFor(derivation.text),
                        .value = value,
                        .isFlippedCopy = state.flippedNames.contains(derivation.text)};
        }
        case Kind::Item: {
            const Term whole = TRY(termOf(*derivation.parts.front()));
            const Term index = TRY(termOf(*derivation.parts.back()));
            if (index.number() != nullptr && !whole.items.empty())
                return whole.items[(index.number()->toInteger() + std::ssize(whole.items)) % std::ssize(whole.items)];
            return Term{
                .text = whole.then("[" + index.text + "]").text, .value = value, .isFlippedCopy = whole.isFlippedCopy};
        }
        case Kind::Sequence: break;
    }
    std::vector<Term> items;
    items.reserve(derivation.parts.size());
    for (const DerivationPtr& part : derivation.parts)
        items.push_back(part ? TRY(termOf(*part)) : writer_.literal(value.itemsOrSelf()[items.size()]));
    const bool holdsFlipped = std::ranges::any_of(items, &Term::isFlippedCopy);
    Term sequence = sequenceTerm(std::move(items), value.as<Sequence>()->isList);
    sequence.isFlippedCopy = holdsFlipped;
    return sequence;
}

Result<Term> ExpressionEmitter::callTerm(std::size_t position) {
    if (const auto known = terms_.find(position); known != terms_.end()) return known->second;
    const BoundCall& call = line_.calls[position];
    const bool native = isNative(position);
    const bool expands = !native && call.expansion && !isWrite(call);
    for (std::size_t part = call.firstPart; expands && part < position; ++part) {
        if (isWrite(line_.calls[part])) TRY(callTerm(part));
    }
    if (call.value.as<None>() != nullptr) return terms_[position] = writer_.literal(call.value);
    Term term = TRY(native ? nativeTerm(call) : expands ? termOf(*call.expansion) : emittedTerm(call));
    const Operation* maker = expands ? nullptr : makerOf(line_, position);
    bool needsVariable = uses_[position] > 1 && (native ? call.value.as<Sequence>() != nullptr
                                                        : expands && makerOf(line_, position) != nullptr);
    if (maker != nullptr && !isWrite(call) &&
        (native || call.operation == static_cast<std::size_t>(maker - line_.operations.data()))) {
        // A new storage gets the layout and the type that later lines rely on.
        const Tensor& result = *call.value.as<Tensor>();
        term.isFlippedCopy = false;
        if (writer_.survey().showsLayout(result) && mayBeReordered(call, *maker, term, dialectOf(writer_)))
            term = laidOut(writer_, term, result);
        // NumPy returns a scalar, which cannot be written to.
        if (!writer_.isTorch() && result.rank() == 0 && writer_.survey().isWritten(result) &&
            maker->kind != OperationKind::Build)
            term = writer_.call("array", term.text);
        needsVariable = spillsAll_ || uses_[position] > 1 ||
                        std::ranges::count(line_.written, result.storageId(), &Node::storageId) > 0;
    }
    term.value = call.value;
    if (needsVariable) term = writer_.spilled(std::move(term));
    return terms_[position] = term;
}

Result<Term> ExpressionEmitter::nativeTerm(const BoundCall& call) {
    const Signature& signature = *call.signature;
    std::vector<Term> arguments;
    for (const auto& [parameter, isKeyword, derivation] : call.arguments) {
        if (parameter->role == "out" || parameter->role == "inplace") {
            if (!isKeyword) arguments.push_back({parameter->role == "out" ? "None" : "False"});
            continue;
        }
        Term term = TRY(termOf(*derivation));
        // NumPy takes only an array without axes for a number.
        if (call.function->group == FunctionGroup::Python && call.value.as<Scalar>() != nullptr &&
            term.tensor() != nullptr && term.tensor()->rank() > 0 && term.tensor()->count() == 1)
            term = term.method("item");
        // Some functions do not take their first operands by name.
        const bool isByPosition =
            !isKeyword || (parameter - signature.parameters.data() == std::ssize(arguments) && arguments.size() < 2 &&
                           (parameter->role == "x" || parameter->role == "b"));
        arguments.push_back(isByPosition ? std::move(term) : Term{fmt::format("{}={}", parameter->name, term.text)});
    }
    const auto listed = [&](std::size_t first) {
        return arguments.size() > first ? sequenceTerm({arguments.begin() + first, arguments.end()}).loose() : "";
    };
    const bool isFlipped =
        !arguments.empty() && arguments.front().isFlippedCopy && call.function->group <= FunctionGroup::ViewOrCopy;
    Term term;
    if (signature.home == "Tensor" || signature.home == "ndarray") {
        term = arguments.front().method(signature.name, listed(1));
    } else {
        if (signature.home == "math") writer_.require("import math");
        if (signature.home == "F") writer_.require("import torch.nn.functional as F");
        if (libraryOf(signature.home) != Dialect::Stridescope) writer_.module(writer_.library());
        term = {fmt::format("{}({})", signature.dottedName(), listed(0))};
    }
    term.isFlippedCopy = isFlipped;
    return term;
}

Result<Term> ExpressionEmitter::emittedTerm(const BoundCall& call) {
    const Operation* operation = call.operation ? &line_.operations[*call.operation] : nullptr;
    if (operation != nullptr && !operation->result->isInside())
        return fail(FailureKind::IndexOutOfBounds,
                    "It reaches outside its storage, so Python would read other memory.");

    if (writer_.isTorch() && operation != nullptr) TRY(checkPicksInTorch(*operation));

    Site site{writer_,   call,          call.value,
              operation, call.operands, call.rules.typing == dialectOf(writer_) && call.library == call.rules.typing};
    const auto fallbackOf = [&](std::string_view role) -> const Parameter* {
        for (const auto* parameters : {&call.signature->parameters, &call.function->parameters}) {
            const auto found = std::ranges::find(*parameters, role, &Parameter::role);
            if (found != parameters->end()) return &*found;
        }
        return nullptr;
    };
    for (const auto& [role, derivation] : call.roles()) {
        if (isListOfItems(role)) continue;
        Term term = TRY(termOf(*derivation));
        const Parameter* parameter = fallbackOf(role);
        const bool isDefault = parameter != nullptr && term.text == parameter->fallback;
        site.arguments.push_back({std::string(role), std::move(term), isDefault});
    }
    for (const auto* parameters : {&call.signature->parameters, &call.function->parameters}) {
        for (const Parameter& parameter : *parameters) {
            if (!parameter.fallback.empty() &&
                std::ranges::count(site.arguments, parameter.role, &Site::Argument::role) == 0)
                site.arguments.push_back(
                    {std::string(parameter.role), writer_.literal(parameter.defaultValue()), true});
        }
    }

    Term source = site["x"].value.as<Tensor>() != nullptr ? site["x"] : site["data"];
    std::optional<Term> term = call.function->emitter.termAt(site);
    if (!site.refusal.empty()) return fail(FailureKind::InvalidArgument, "{}", site.refusal);
    if (isWrite(call)) {
        writer_.addToPrelude(term->text + "\n");
        return source;
    }
    if (!term && operation != nullptr && operation->kind != OperationKind::Build)
        writer_.remark("the library has no such call, so these are its values");
    if (!term) return writer_.literal(call.value);
    term->isFlippedCopy |= source.isFlippedCopy && operation != nullptr && operation->kind == OperationKind::View;
    return *term;
}

Result<Term> ExpressionEmitter::operatorTerm(const Derivation& derivation) {
    const std::string& sign = derivation.text;
    const Term left = TRY(termOf(*derivation.parts.front()));
    if (sign == "assert") return Term{"assert " + left.text, derivation.value};
    if (derivation.parts.size() == 1) return standingFor(prefixTerm(sign, left), derivation.value);
    const Term right = TRY(termOf(*derivation.parts.back()));
    return pythonAgrees(left, sign, right, derivation.value)
               ? standingFor(infixTerm(left, sign, right), derivation.value)
               : writer_.literal(derivation.value);
}

Result<Term> ExpressionEmitter::sliceTerm(const Derivation& derivation) {
    std::string text;
    for (std::size_t k = 0; k < derivation.parts.size(); ++k) {
        const Term bound = TRY(termOf(*derivation.parts[k]));
        if (k == 1 || (k == 2 && bound.number() != nullptr)) text += ':';
        if (bound.number() != nullptr) text += bound.text;
    }
    return Term{text, derivation.value};
}

}  // namespace stridescope::python
