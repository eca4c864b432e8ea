#include <algorithm>
#include <array>
#include <cmath>

#include "engine/core/text.h"
#include "engine/ops/pointwise.h"
#include "engine/worksheet/interpreter.h"

namespace stridescope {

namespace {

constexpr std::array kLibraries{Dialect::NumPy, Dialect::Torch};

/// One way in which a library differs: what the result is here, and what the library would do.
using Difference = std::pair<std::string, std::string>;

/// The tensors among the arguments, and in those that are tuples or lists.
std::vector<const Tensor*> tensorsAmong(std::span<const Argument> arguments) {
    std::vector<const Tensor*> tensors;
    for (const Argument& argument : arguments) {
        for (const Value& item : argument.value.itemsOrSelf()) {
            if (const auto* tensor = item.as<Tensor>()) tensors.push_back(tensor);
        }
    }
    return tensors;
}

/// Whether it is a pointwise function of row-major tensors that have the result's dtype. On those all agree, unless
/// NumPy gives a scalar, or PyTorch widens half floats.
bool isPlainArithmetic(const BoundCall& call, std::span<const Argument> arguments) {
    const auto* result = call.value.as<Tensor>();
    const std::vector<const Tensor*> operands = tensorsAmong(arguments);
    const auto isList = [](const Argument& argument) { return argument.value.as<Sequence>() != nullptr; };
    const auto isAlike = [&](const Tensor* operand) {
        return operand->dtype == result->dtype && operand->layout.isRowMajor();
    };
    return result != nullptr && call.function->isPointwise() && !operands.empty() && result->rank() > 0 &&
           !(isFloat(result->dtype) && sizeOf(result->dtype) == 2) && std::ranges::all_of(operands, isAlike) &&
           std::ranges::none_of(arguments, isList);
}

/// The strides of an axis of extent 1 mean nothing.
bool hasSameAddresses(const Layout& ours, const Layout& theirs) {
    for (int axis = 0; axis < ours.rank(); ++axis) {
        if (ours.shape[axis] > 1 && ours.strides[axis] != theirs.strides[axis]) return false;
    }
    return true;
}

bool hasSameShapes(const Value& ours, const Value& theirs) {
    return std::ranges::equal(ours.itemsOrSelf(), theirs.itemsOrSelf(), [](const Value& one, const Value& other) {
        return one.content.index() == other.content.index() &&
               (one.as<Tensor>() == nullptr || one.as<Tensor>()->shape() == other.as<Tensor>()->shape());
    });
}

/// Returns the value as NumPy would hold it, with the items of a tuple or a list.
Value heldByNumPy(Value value) {
    if (value.as<Tensor>() != nullptr) value.library = Dialect::NumPy;
    if (auto* sequence = std::get_if<Sequence>(&value.content)) {
        std::vector<Value> items = *sequence->items;
        for (Value& item : items) item.library = Dialect::NumPy;
        sequence->items = std::make_shared<const std::vector<Value>>(std::move(items));
    }
    return value;
}

/// Finds whether two pointwise results of one dtype were computed in different ones, as `integers > floats` is. That is
/// of no account if an operand is a small number that both dtypes hold exactly.
std::optional<Difference> workingDifference(const Tensor& ours, const Tensor& theirs,
                                            std::span<const Argument> arguments) {
    constexpr double kExactInFloat32 = 0x1p24;
    const auto* one = ours.node->as<recipe::Pointwise>();
    const auto* other = theirs.node->as<recipe::Pointwise>();
    if (one == nullptr || other == nullptr || !one->op || one->op != other->op ||
        one->operandType == other->operandType)
        return std::nullopt;
    const auto isExactInBoth = [&](const Argument& argument) {
        const auto* number = argument.value.as<Scalar>();
        return number != nullptr && std::abs(number->toDouble()) < kExactInFloat32 &&
               number->as(one->operandType).toDouble() == number->as(other->operandType).toDouble();
    };
    if (std::ranges::any_of(arguments, isExactInBoth)) return std::nullopt;
    return Difference(fmt::format("The operands are taken as {}", nameOf(one->operandType)),
                      fmt::format("take them as {}", nameOf(other->operandType)));
}

/// Compares two results of the same shapes. Of several tensors, it reports the first that differs.
std::vector<Difference> differencesBetween(const Value& ours, const Value& theirs,
                                           std::span<const Argument> arguments) {
    const std::vector<const Tensor*> operands = tensorsAmong(arguments);
    const auto isView = [&](const Tensor& result) {
        return std::ranges::count(operands, result.storageId(), &Tensor::storageId) > 0;
    };
    // What would be a view of a scalar is a copy in NumPy.
    const bool isOfScalar = !arguments.empty() && arguments.front().value.isNumPyScalar();
    std::vector<Difference> found;
    for (std::size_t k = 0; k < ours.itemsOrSelf().size() && found.empty(); ++k) {
        const auto* one = ours.itemsOrSelf()[k].as<Tensor>();
        const auto* other = theirs.itemsOrSelf()[k].as<Tensor>();
        if (one == nullptr) continue;
        if (one->dtype != other->dtype) {
            found.emplace_back(fmt::format("The result is {}", nameOf(one->dtype)),
                               fmt::format("give {}", nameOf(other->dtype)));
        } else if (std::optional<Difference> working = workingDifference(*one, *other, arguments)) {
            found.push_back(std::move(*working));
        }
        if (theirs.itemsOrSelf()[k].isReadOnly && !isOfScalar)
            found.emplace_back("An ordinary view", "give one that can only be read");
        if (one->count() == 0 || one->plan()) continue;
        if (isView(*one) != (isView(*other) && !isOfScalar)) {
            found.push_back(isView(*one) ? Difference("A view", "copy") : Difference("A copy", "give a view"));
        } else if (!hasSameAddresses(one->layout, other->layout)) {
            found.emplace_back(
                one->layout.isRowMajor() ? "Row-major" : "The strides are " + tupleText(one->layout.strides),
                "order the axes in memory another way, with the strides " + tupleText(other->layout.strides));
        }
    }
    return found;
}

}  // namespace

Result<Argument> Interpreter::invokeAndCompare(const CalleesIn& calleesIn, std::vector<Argument> arguments,
                                               TextSpan span) {
    const std::size_t firstOperation = context_.operations.size();
    const std::array effects{context_.written.size(), context_.files.size()};
    Argument result = TRY(invoke(calleesIn(std::nullopt), arguments, span));
    const std::span made = std::span(context_.operations).subspan(firstOperation);
    const BoundCall& call = context_.calls.back();
    if (context_.settings.dialect != Dialect::Stridescope || expansion_ != nullptr || context_.isWriteTarget ||
        made.empty() || made.back().kind == OperationKind::Write ||
        effects != std::array{context_.written.size(), context_.files.size()} ||
        call.function->group == FunctionGroup::Bands || call.function->group == FunctionGroup::Ask ||
        isPlainArithmetic(call, arguments))
        return result;

    // The derivations point into this line's calls, which a rehearsal lacks.
    for (Argument& argument : arguments) argument.derivation = nullptr;
    std::vector<std::string>& notes = made.back().differences;
    std::array<std::vector<Difference>, kLibraries.size()> found;
    for (std::size_t k = 0; k < kLibraries.size(); ++k) {
        const std::vector<Callee> callees = calleesIn(kLibraries[k]);
        if (callees.empty()) continue;
        Settings settings = context_.settings;
        settings.dialect = kLibraries[k];
        CallContext rehearsal{settings, context_.folder, context_.control, context_.openFiles};
        rehearsal.written = context_.written;
        rehearsal.rehearsed = made;
        std::vector<Argument> given = arguments;
        if (kLibraries[k] == Dialect::NumPy) {
            for (Argument& argument : given) argument.value = heldByNumPy(std::move(argument.value));
        }
        const Result<Argument> theirs = Interpreter(text_, scope_, rehearsal).invoke(callees, given, span);
        if (theirs && hasSameShapes(result.value, theirs->value)) {
            found[k] = differencesBetween(result.value, theirs->value, given);
            result.value.isScalarInNumPy |= theirs->value.isScalarInNumPy;
        } else if (theirs && notes.empty()) {
            found[k] = {{"The result is " + result.value.text(), "give " + theirs->value.text()}};
        } else if (!theirs && !call.function->sign.empty() && callees.front().function == call.function) {
            // An operator means one thing in all three, so a refusal is no mere difference of signatures.
            notes.push_back(
                fmt::format("The {} dialect refuses this: {}", nameOf(kLibraries[k]), theirs.error().message));
        }
    }
    for (std::size_t k = 0; k < kLibraries.size(); ++k) {
        for (const Difference& difference : found[k]) {
            const bool isOfBoth = k == 0 && std::erase(found.back(), difference) > 0;
            notes.push_back(fmt::format("{} here. {} would {}.", difference.first,
                                        isOfBoth ? "NumPy and PyTorch" : titleOf(kLibraries[k]), difference.second));
            TRY(context_.reservation.grow(Index{2 * sizeof(std::string)} + std::ssize(notes.back())));
        }
    }
    return result;
}

}  // namespace stridescope
