#include "engine/core/text.h"
#include "engine/worksheet/interpreter.h"

#include <algorithm>
#include <array>

namespace stridescope {

namespace {

constexpr std::array kLibraries{Dialect::NumPy, Dialect::Torch};

/// One way in which a library answers differently: what the result is here, and what the library would do.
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

/// Whether it is a pointwise function of row-major tensors that have the result's dtype. On those, all agree.
bool isPlainArithmetic(const BoundCall& call, std::span<const Argument> arguments) {
    const auto* result = call.value.as<Tensor>();
    const std::vector<const Tensor*> operands = tensorsAmong(arguments);
    const auto isList = [](const Argument& argument) { return argument.value.as<Sequence>() != nullptr; };
    const auto isAlike = [&](const Tensor* operand) {
        return operand->dtype == result->dtype && operand->layout.isRowMajor();
    };
    return result != nullptr && call.function->isPointwise() && !operands.empty() &&
           std::ranges::all_of(operands, isAlike) && std::ranges::none_of(arguments, isList);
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

/// Compares two results of the same shapes. Of several tensors, it tells of the first that differs.
std::vector<Difference> differencesBetween(const Value& ours, const Value& theirs,
                                           const std::vector<const Tensor*>& operands) {
    const auto isView = [&](const Tensor& result) {
        return std::ranges::count(operands, result.storageId(), &Tensor::storageId) > 0;
    };
    std::vector<Difference> found;
    for (std::size_t k = 0; k < ours.itemsOrSelf().size() && found.empty(); ++k) {
        const auto* one = ours.itemsOrSelf()[k].as<Tensor>();
        const auto* other = theirs.itemsOrSelf()[k].as<Tensor>();
        if (one == nullptr) continue;
        if (one->dtype != other->dtype)
            found.emplace_back(fmt::format("The result is {}", nameOf(one->dtype)),
                               fmt::format("give {}", nameOf(other->dtype)));
        if (one->count() == 0 || one->plan()) continue;
        if (isView(*one) != isView(*other)) {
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
        const Result<Argument> theirs = Interpreter(text_, scope_, rehearsal).invoke(callees, arguments, span);
        if (theirs && hasSameShapes(result.value, theirs->value)) {
            found[k] = differencesBetween(result.value, theirs->value, tensorsAmong(arguments));
        } else if (theirs && notes.empty()) {
            found[k] = {{"The result is " + result.value.text(), "give " + theirs->value.text()}};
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
