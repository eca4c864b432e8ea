#include "engine/functions/call.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/access.h"
#include "engine/ops/copy.h"
#include "engine/ops/given.h"
#include "engine/values/footprint.h"
#include "engine/values/plain_values.h"

namespace stridescope {
namespace {

/// Keywords of NumPy and PyTorch, and the parameter that each means here.
constexpr std::array<std::pair<std::string_view, std::string_view>, 29> kKeywordSynonyms{{
    {"dim", "axis"},
    {"dim", "axes"},
    {"dims", "axes"},
    {"axis", "axes"},
    {"dimension", "axis"},
    {"dim1", "axis1"},
    {"dim2", "axis2"},
    {"start_dim", "start_axis"},
    {"end_dim", "end_axis"},
    {"size", "shape"},
    {"newshape", "shape"},
    {"stride", "strides"},
    {"storage_offset", "offset"},
    {"fill_value", "value"},
    {"steps", "num"},
    {"end", "stop"},
    {"a_min", "min"},
    {"a_max", "max"},
    {"input", "x"},
    {"input", "a"},
    {"a", "x"},
    {"other", "b"},
    {"exponent", "b"},
    {"condition", "mask"},
    {"N", "n"},
    {"M", "m"},
    {"object", "data"},
    {"file", "path"},
    {"keepdim", "keepdims"},
}};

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

}  // namespace

Status CallContext::keep(Operation operation) {
    TRY(reservation.grow(footprintOf(operation)));
    operations.push_back(std::move(operation));
    return {};
}

Call::Call(const Function& function, TextSpan span, std::string label, CallContext& context)
    : function_(function),
      context_(context),
      operation_{.name = std::string(function.name), .span = span, .label = std::move(label)},
      arguments_(function.parameters.size()),
      bound_{&function, span} {}

Result<Value> Call::run(std::vector<Argument> arguments) && {
    return record(bind(std::move(arguments)).and_then([&] { return function_.run(*this); }));
}

Result<Value> Call::record(Result<Value> result) {
    if (const Status admitted = result ? admitResult(*result) : Status(); !admitted) result = Failed(admitted.error());
    if (const Tensor* tensor = result ? result->as<Tensor>() : nullptr) {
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
    if (operation_.result || (operation_.failure && !operation_.operands.empty()))
        TRY(context_.keep(std::move(operation_)));
    if (!result) return result;
    if (result->as<Tensor>() != nullptr) {
        bound_.operation = context_.operations.size() - 1;
    } else {
        bound_.value = std::make_shared<const Value>(*result);
    }
    TRY(context_.reservation.grow(Index{sizeof bound_} + std::ssize(bound_.arguments) * Index{sizeof(BoundArgument)} +
                                  (bound_.value ? footprintOf(*bound_.value) : 0)));
    context_.calls.push_back(std::move(bound_));
    return result;
}

Status Call::bind(std::vector<Argument> arguments) {
    const std::vector<Parameter>& parameters = function_.parameters;
    bound_.arguments.reserve(arguments.size());
    std::size_t position = 0;
    for (auto next = arguments.begin(); next != arguments.end();) {
        if (!next->keyword.empty()) {
            TRY(bindKeyword(std::move(*next++)));
            continue;
        }
        if (position == parameters.size() || arguments_[position]) {
            return Failed(
                Failure{.message = fmt::format("There is no place for this argument in {}.", function_.signature()),
                        .span = next->span});
        }
        bound_.arguments.push_back({position, next->span, next->item});
        Argument& bound = arguments_[position].emplace(std::move(*next++));
        if (parameters[position++].takesRest && bound.value.as<Sequence>() == nullptr &&
            bound.value.as<None>() == nullptr) {
            // The rest is the arguments of its own kind, so that a dtype or an order may follow without its keyword.
            std::vector<Value> items{bound.value};
            const auto isText = [](const Value& value) {
                return value.as<std::string>() != nullptr || value.as<DType>() != nullptr;
            };
            for (; next != arguments.end() && next->keyword.empty() &&
                   (position == parameters.size() || !isText(next->value));
                 ++next) {
                bound_.arguments.push_back({position - 1, next->span, next->item});
                items.push_back(std::move(next->value));
                bound.span.end = next->span.end;
            }
            hasLooseRest_ = items.size() > 1;
            if (hasLooseRest_) bound.value = Value::tuple(std::move(items));
        }
    }
    for (std::size_t k = 0; k < parameters.size(); ++k) {
        if (arguments_[k]) continue;
        if (parameters[k].fallback.empty())
            return fail(FailureKind::InvalidArgument, "{} is missing from {}.", parameters[k].name,
                        function_.signature());
        arguments_[k] = {parameters[k].defaultValue(), operation_.span, std::string(parameters[k].fallback)};
    }
    return {};
}

Status Call::bindKeyword(Argument argument) {
    const std::vector<Parameter>& parameters = function_.parameters;
    auto parameter = std::ranges::find(parameters, argument.keyword, &Parameter::name);
    for (const auto& [keyword, meaning] : kKeywordSynonyms) {
        if (parameter == parameters.end() && keyword == argument.keyword)
            parameter = std::ranges::find(parameters, meaning, &Parameter::name);
    }
    const bool isKnown = parameter != parameters.end();
    if (!isKnown || arguments_[parameter - parameters.begin()]) {
        return Failed(
            Failure{.message = isKnown ? fmt::format("{} is given twice.", parameter->name)
                                       : fmt::format("There is no {}= in {}.", argument.keyword, function_.signature()),
                    .span = argument.span});
    }
    const std::size_t position = parameter - parameters.begin();
    bound_.arguments.push_back({position, argument.span});
    arguments_[position] = std::move(argument);
    return {};
}

std::size_t Call::positionOf(std::string_view parameter) const {
    const auto found = std::ranges::find(function_.parameters, parameter, &Parameter::name);
    assert(found != function_.parameters.end());
    return found - function_.parameters.begin();
}

Failed Call::at(std::string_view parameter, Failed failed) const {
    failed.value().span = argumentOf(parameter).span;
    return failed;
}

Result<Tensor> Call::tensor(std::string_view parameter) {
    const Argument& argument = argumentOf(parameter);
    const Value& given = argument.value;
    Result<Tensor> result = given.as<Tensor>() != nullptr   ? *given.as<Tensor>()
                            : given.as<Scalar>() != nullptr ? ops::plainNumber(*given.as<Scalar>())
                            : given.as<Sequence>() != nullptr
                                ? tensorOf(given, std::nullopt, workers())
                                : fail(FailureKind::TypeMismatch, "Expected a tensor, but got {}.", given.kindName());
    if (!result) return at(parameter, Failed(result.error()));
    operation_.operands.push_back({argument.label, *result});
    bound_.operands.push_back(positionOf(parameter));
    return result;
}

Result<Tensor> Call::dense(std::string_view parameter) {
    Tensor given = TRY(tensor(parameter));
    given.isPlainNumber = false;
    if (!given.plan() || context_.isWriteTarget) return given;
    Operand& operand = operation_.operands.back();
    const Operand gathered{fmt::format("gather({})", operand.label), ops::gathered(given)};
    note(fmt::format("{} is banded, so it is first gathered into one buffer.", operand.label));
    TRY(context_.keep(
        {OperationKind::Copy, "gather", argumentOf(parameter).span, gathered.label, {operand}, gathered.tensor}));
    operand = gathered;
    return gathered.tensor;
}

Result<Index> Call::integer(std::string_view parameter) {
    const Value& given = value(parameter);
    const Result<Index> result = integerOf(given.as<Tensor>() != nullptr ? Value{TRY(number(parameter))} : given);
    return result ? result : at(parameter, Failed(result.error()));
}

Result<std::vector<Index>> Call::integers(std::string_view parameter) {
    const auto* sequence = value(parameter).as<Sequence>();
    if (sequence == nullptr) return std::vector{TRY(integer(parameter))};
    std::vector<Index> numbers;
    for (const Value& item : *sequence->items) {
        const Result<Index> whole = integerOf(item);
        if (!whole) return at(parameter, Failed(whole.error()));
        numbers.push_back(*whole);
    }
    return numbers;
}

Result<Scalar> Call::number(std::string_view parameter) {
    const Value& given = value(parameter);
    if (const auto* plain = given.as<Scalar>()) return *plain;
    const auto* tensor = given.as<Tensor>();
    if (tensor == nullptr || tensor->count() != 1 || isComplex(tensor->dtype)) {
        return at(parameter, fail(FailureKind::TypeMismatch, "Expected one real number, but got {}.", given.text()));
    }
    const HeldTensor held = TRY(hold(*tensor, context_.control));
    const Scalar cell = *valueAtFlat(held.tensor, 0).value;
    const bool keepsDtype = cell.dtype() == DType::Bool || (cell.toInteger() < 0 && cell.dtype() == DType::UInt64);
    const Scalar read = keepsDtype ? cell : cell.as(isFloat(cell.dtype()) ? DType::Float64 : DType::Int64);
    std::ranges::find(bound_.arguments, positionOf(parameter), &BoundArgument::parameter)->number = read;
    return read;
}

Result<std::string> Call::string(std::string_view parameter) {
    if (const auto* text = value(parameter).as<std::string>()) return *text;
    return at(parameter,
              fail(FailureKind::TypeMismatch, "Expected a string in quotes, but got {}.", value(parameter).kindName()));
}

Result<std::optional<DType>> Call::dtype(std::string_view parameter) {
    const Value& given = value(parameter);
    if (isNone(parameter)) return std::nullopt;
    if (const auto* dtype = given.as<DType>()) return *dtype;
    const auto* word = given.as<std::string>();
    if (word == nullptr)
        return at(parameter,
                  fail(FailureKind::TypeMismatch, "Expected a dtype such as float32, but got {}.", given.kindName()));
    if (const std::optional<DType> dtype = dtypeOfWord(*word)) return dtype;
    std::vector<std::string> names;
    names.reserve(kDTypes.size());
    for (const DTypeTraits& traits : kDTypes) names.emplace_back(traits.name);
    return at(parameter, fail(FailureKind::UnsupportedDtype, "There is no dtype {}.{}", given.text(),
                              suggestionText(*word, names)));
}

Result<std::filesystem::path> Call::path(std::string_view parameter) {
    const std::string text = TRY(string(parameter));
    if (const Status length = checkLimit("bytes in a path", std::ssize(text), limits::kPathBytes); !length)
        return at(parameter, Failed(length.error()));
    if (text.empty() || std::ranges::count(text, '\0') > 0)
        return at(parameter, fail(FailureKind::FileError, "{} is not a path.", quotedText(text)));
    std::filesystem::path path = context_.folder / text;
    // A path holds each of its parts as a path, and the line and its result both keep it.
    TRY(context_.reservation.grow(
        2 * (std::distance(path.begin(), path.end()) * Index{sizeof path} + 2 * std::ssize(path.native()))));
    context_.files.push_back({path, context_.openFiles.stampOf(path)});
    return path;
}

std::optional<DType> dtypeOfWord(std::string_view word, bool isTorch) {
    if (word == "float") return isTorch ? DType::Float32 : DType::Float64;
    if (word == "int") return isTorch ? DType::Int32 : DType::Int64;
    static constexpr std::array<std::pair<std::string_view, DType>, 19> kOtherNames{{
        {"half", DType::Float16}, {"single", DType::Float32}, {"double", DType::Float64}, {"short", DType::Int16},
        {"long", DType::Int64},   {"bool_", DType::Bool},     {"i1", DType::Int8},        {"i2", DType::Int16},
        {"i4", DType::Int32},     {"i8", DType::Int64},       {"u1", DType::UInt8},       {"u2", DType::UInt16},
        {"u4", DType::UInt32},    {"u8", DType::UInt64},      {"f2", DType::Float16},     {"f4", DType::Float32},
        {"f8", DType::Float64},   {"c8", DType::Complex64},   {"c16", DType::Complex128},
    }};
    for (const auto& [name, dtype] : kOtherNames) {
        if (name == word) return dtype;
    }
    return dtypeNamed(word);
}

}  // namespace stridescope
