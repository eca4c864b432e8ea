#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/call.h"
#include "engine/ops/copy.h"
#include "engine/ops/given.h"
#include "engine/values/plain_values.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

namespace stridescope {

const Argument& Call::argument(std::string_view role) const {
    const auto found = arguments_.find(role);
    return found == arguments_.end() ? absent_ : found->second;
}

bool Call::isGiven(std::string_view role) const {
    return std::ranges::any_of(bound_.arguments,
                               [&](const BoundArgument& each) { return each.parameter->role == role; });
}

Failed Call::at(std::string_view role, Failed failed) const {
    failed.value().span = argument(role).span;
    return failed;
}

Result<Tensor> Call::converted(const Value& given) const {
    // To PyTorch, a scalar of NumPy's is a plain number.
    if (given.isNumPyScalar() && bound_.rules.typing == Dialect::Torch)
        return converted(TRY(context_.plain({given})).value);
    if (const auto* tensor = given.as<Tensor>()) return *tensor;
    if (const auto* number = given.as<Scalar>()) return ops::plainNumber(*number);
    if (given.as<Sequence>() == nullptr)
        return fail(FailureKind::TypeMismatch, "Expected a tensor, but got {}.", given.kindName());

    // Lists are not rounded on their way to a float64 result.
    const bool isBesideWide = std::ranges::any_of(arguments_, [](const auto& other) {
        const Tensor* tensor = other.second.value.template as<Tensor>();
        return tensor != nullptr && ops::promoted(tensor->dtype, DType::Float32) == DType::Float64;
    });
    const Dialect typing = bound_.rules.typing;
    return tensorOf(given, std::nullopt, workers(),
                    isBesideWide && typing != Dialect::Torch ? DType::Float64 : ops::defaultFloatOf(typing));
}

Result<Tensor> Call::tensor(std::string_view role) {
    if (value(role).isNumPyScalar() && rules().typing == Dialect::Torch) TRY(number(role));
    const auto* list = value(role).as<Sequence>();
    if (list != nullptr &&
        std::ranges::any_of(*list->items, [](const Value& item) { return item.as<Tensor>() != nullptr; }))
        TRY(input(role));
    const Argument& given = argument(role);
    Result<Tensor> result = converted(given.value);
    if (!result) return at(role, Failed(result.error()));
    operation_.operands.push_back({given.label, *result});
    bound_.operands.emplace_back(role);
    return result;
}

void Call::noteGathering(std::string_view role) {
    note(fmt::format("{} is banded, so it is first gathered into one buffer.", argument(role).label));
}

Result<Tensor> Call::dense(std::string_view role) {
    Tensor given = TRY(tensor(role));
    given.isPlainNumber = false;
    if (!given.plan() || context_.isWriteTarget) return given;

    Operand& operand = operation_.operands.back();
    const Operand gathered{fmt::format("gather({})", operand.label), ops::gathered(given)};
    noteGathering(role);
    TRY(context_.keep(
        {OperationKind::Copy, "gather", argument(role).span, gathered.label, {operand}, gathered.tensor}));
    operand = gathered;
    return gathered.tensor;
}

Result<Tensor> Call::input(std::string_view role) {
    const Value& given = value(role);
    if (given.as<Scalar>() != nullptr || given.as<Sequence>() != nullptr) {
        TRY(replace(role, fmt::format("tensor({})", role)));
    } else if (given.as<Tensor>() == nullptr) {
        return at(role, fail(FailureKind::TypeMismatch, "Expected a tensor, but got {}.", given.kindName()));
    } else if (given.as<Tensor>()->plan()) {
        noteGathering(role);
        TRY(replace(role, fmt::format("gather({})", role)));
    }
    return *value(role).as<Tensor>();
}

Result<std::vector<Tensor>> Call::inputs(std::string_view role) {
    if (value(role).as<Sequence>() == nullptr) TRY(replace(role, fmt::format("[*{}]", role)));
    const Argument whole = argument(role);
    const std::span<const Value> items = whole.value.itemsOrSelf();
    TRY(checkLimit("tensors", std::ssize(items), limits::kPieces));
    if (items.empty()) return at(role, fail(FailureKind::InvalidArgument, "It takes at least one tensor."));

    using Kind = Derivation::Kind;
    const DerivationPtr all = TRY(context_.derivationOf(whole));
    std::vector<Tensor> tensors;
    for (const Value& each : items) {
        const auto position = std::ssize(tensors);
        Argument item{each, whole.span, fmt::format("{}[{}]", whole.label, position)};
        if (all->kind == Kind::Sequence) {
            item.derivation = all->parts[position];
        } else if (all->kind != Kind::Literal) {
            const DerivationPtr index = TRY(context_.derivationOf({{Scalar(position)}}));
            item.derivation = TRY(context_.keep(Derivation{Kind::Item, each, {all, index}}));
        }
        item.derivation = TRY(context_.derivationOf(item));
        // An item that is written out is called by its name, or by the operation that made it.
        if (item.derivation->kind == Kind::Name) item.label = item.derivation->text;
        if (item.derivation->kind == Kind::Call && context_.calls[item.derivation->call].operation)
            item.label = context_.operations[*context_.calls[item.derivation->call].operation].label;
        arguments_[itemRole(position)] = std::move(item);
        tensors.push_back(TRY(input(itemRole(position))));
    }
    return tensors;
}

Result<Index> Call::integer(std::string_view role) {
    const Value& given = value(role);
    const Result<Index> result = integerOf(given.as<Tensor>() != nullptr ? Value{TRY(number(role))} : given);
    return result ? result : at(role, Failed(result.error()));
}

Result<std::vector<Index>> Call::integers(std::string_view role) {
    if (const auto* listed = value(role).as<Tensor>(); listed != nullptr && listed->rank() == 1)
        TRY(replace(role, fmt::format("{}.tolist()", role)));
    const auto* sequence = value(role).as<Sequence>();
    if (sequence == nullptr) return std::vector{TRY(integer(role))};
    std::vector<Index> numbers;
    for (const Value& item : *sequence->items) {
        const Result<Index> whole = integerOf(item.as<Tensor>() != nullptr ? TRY(context_.plain({item})).value : item);
        if (!whole) return at(role, Failed(whole.error()));
        numbers.push_back(*whole);
    }
    return numbers;
}

Result<Scalar> Call::number(std::string_view role) {
    if (const auto* plain = value(role).as<Scalar>()) return *plain;
    const Argument read = TRY(context_.plain(argument(role)));
    if (read.value.as<Scalar>() == nullptr)
        return at(role, fail(FailureKind::TypeMismatch, "Expected one real number, but got {}.", read.value.text()));
    return *(arguments_[std::string(role)] = read).value.as<Scalar>();
}

Result<bool> Call::flag(std::string_view role) {
    return !isNone(role) && TRY(integer(role)) != 0;
}

Result<int> Call::axis(std::string_view role, int rank) {
    const Result<int> checked = checkedAxis(TRY(integer(role)), reading() == Dialect::Torch ? std::max(rank, 1) : rank);
    return checked ? checked : at(role, Failed(checked.error()));
}

Result<int> Call::choice(std::string_view role, std::initializer_list<std::string_view> words) {
    const auto* found = std::ranges::find(words, TRY(string(role)));
    if (found != words.end()) return static_cast<int>(found - words.begin());
    return at(role, fail(FailureKind::InvalidArgument, R"({} is not offered for {}. It takes "{}".)",
                         value(role).text(), role, fmt::join(words, R"(", ")")));
}

Result<std::string> Call::string(std::string_view role) {
    if (const auto* text = value(role).as<std::string>()) return *text;
    return at(role,
              fail(FailureKind::TypeMismatch, "Expected a string in quotes, but got {}.", value(role).kindName()));
}

Result<std::optional<DType>> Call::dtype(std::string_view role) {
    const Value& given = value(role);
    if (isNone(role)) return std::nullopt;
    if (const auto* dtype = given.as<DType>()) return *dtype;
    const auto* word = given.as<std::string>();
    if (word == nullptr)
        return at(role,
                  fail(FailureKind::TypeMismatch, "Expected a dtype such as float32, but got {}.", given.kindName()));
    if (const std::optional<DType> dtype = dtypeOfWord(*word)) return dtype;
    std::vector<std::string> names;
    names.reserve(kDTypes.size());
    for (const DTypeTraits& traits : kDTypes) names.emplace_back(traits.name);
    return at(role, fail(FailureKind::UnsupportedDtype, "There is no dtype {}.{}", given.text(),
                         suggestionText(*word, names)));
}

Result<std::filesystem::path> Call::path(std::string_view role) {
    const std::string text = TRY(string(role));
    if (const Status length = checkLimit("bytes in a path", std::ssize(text), limits::kPathBytes); !length)
        return at(role, Failed(length.error()));
    if (text.empty() || std::ranges::count(text, '\0') > 0)
        return at(role, fail(FailureKind::FileError, "{} is not a path.", quotedText(text)));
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
    static constexpr std::array<std::pair<std::string_view, DType>, 22> kOtherNames{{
        {"half", DType::Float16}, {"single", DType::Float32}, {"double", DType::Float64}, {"short", DType::Int16},
        {"long", DType::Int64},   {"bool_", DType::Bool},     {"i1", DType::Int8},        {"i2", DType::Int16},
        {"i4", DType::Int32},     {"i8", DType::Int64},       {"u1", DType::UInt8},       {"u2", DType::UInt16},
        {"u4", DType::UInt32},    {"u8", DType::UInt64},      {"f2", DType::Float16},     {"f4", DType::Float32},
        {"f8", DType::Float64},   {"c8", DType::Complex64},   {"c16", DType::Complex128}, {"int_", DType::Int64},
        {"intp", DType::Int64},   {"intc", DType::Int32},
    }};
    for (const auto& [name, dtype] : kOtherNames) {
        if (name == word) return dtype;
    }
    return dtypeNamed(word);
}

}  // namespace stridescope
