#include "engine/stepping/running_results.h"

#include <cstring>

#include "engine/kernels/folds.h"
#include "engine/ops/materialize.h"
#include "engine/stepping/walk.h"

namespace stridescope {
namespace {

using Checkpoint = RunningResults::Checkpoint;

/// Between two looks at the cancel flag.
constexpr Index kCellsPerFold = 16'384;
/// So many evenly spaced results are kept for good, which bounds the time of a seek once the walk has been computed.
constexpr Index kLastingResults = 1024;
constexpr std::size_t kMaxKnownResults = 4 * kLastingResults;

Index lastingSpacing(const Fiber& fiber) {
    return roundUp(ceilDivide(fiber.length(), kLastingResults), kCellsPerFold);
}

Index keyOf(const Walk& walk, const Fiber& fiber) {
    return walk.trace().stepOf(fiber.countersAt(0));
}

Scalar shownValueOf(const Formula& formula, const Checkpoint& checkpoint) {
    return formula.findsPosition ? Scalar(checkpoint.position) : checkpoint.total.as(formula.operandType);
}

/// Computes the values of a fiber's steps in the dtype of the combiner, and combines them.
class Folder {
public:
    /// An operand whose values are null is derived cell by cell.
    Folder(const Trace& trace, std::vector<StoragePtr> values)
        : trace_(trace), values_(std::move(values)), type_(trace.formula().computeType()) {
        std::vector<Program::Slot> slots;
        slots.reserve(values_.size());
        for (const Participant& read : trace.reads()) slots.push_back(program_.addInput(read.tensor.dtype));
        trace.formula().appendTo(program_, slots, type_);
    }

    Status read(const Fiber& fiber, Index first, Index count) {
        std::array<const void*, 2> inputs{};
        for (std::size_t k = 0; k < values_.size(); ++k) {
            const Tensor& tensor = trace_.reads()[k].tensor;
            std::byte* const cells = cells_[k].reserve(count * sizeOf(tensor.dtype));
            TRY(readSteps(tensor.withLayout(fiber.partOf(tensor.layout)), values_[k], first, count, cells));
            inputs[k] = cells;
        }
        steps_ = program_.isCopy() ? cells_[0].data() : computed_.reserve(count * sizeOf(type_));
        program_.run(inputs, steps_, count, registers_);
        return {};
    }

    /// Combines the values [first, first + count) of those that were read last.
    void fold(Checkpoint& running, Index first, Index count) const {
        const kernels::Op combiner = *trace_.formula().combiner;
        alignas(8) std::array<std::byte, 8> total{};
        std::memcpy(total.data(), running.total.data(), total.size());
        const kernels::Terms column{steps_ + first * sizeOf(type_), type_};
        kernels::Lookahead nothing;
        if (trace_.formula().findsPosition) {
            kernels::findInColumns(combiner, column, count, 1, running.steps, {total.data(), &running.position},
                                   nothing);
        } else {
            kernels::foldColumns(combiner, type_, column, count, 1, total.data(), nothing);
        }
        running.total = Scalar(type_, total.data());
        running.steps += count;
    }

private:
    const Trace& trace_;
    std::vector<StoragePtr> values_;
    DType type_;
    Program program_;
    Program::Registers registers_;
    std::array<Scratch, 2> cells_;
    Scratch computed_;
    std::byte* steps_ = nullptr;
};

}  // namespace

std::optional<Scalar> RunningResults::atHand(const Walk& walk, const Fiber& fiber, Index steps) {
    Checkpoint reached = nearestBelow(walk, fiber, steps);
    if (const Index missing = steps - reached.steps; missing > 0) {
        if (missing > kCellsAtHand) return std::nullopt;
        std::vector<StoragePtr> values;
        for (const Participant& read : walk.trace().reads()) values.push_back(read.tensor.node->stored());
        Folder folder(walk.trace(), std::move(values));
        if (!folder.read(fiber, reached.steps, missing)) return std::nullopt;
        folder.fold(reached, 0, missing);
        remember(walk, fiber, reached);
    }
    return shownValueOf(walk.trace().formula(), reached);
}

Result<std::vector<Scalar>> RunningResults::compute(const Walk& walk, Index first, Index count, RunControl& control) {
    // An operand that is too large to hold still has cells.
    std::vector<StoragePtr> values;
    for (const Participant& read : walk.trace().reads())
        values.push_back(materialize(read.tensor.node, control).value_or(nullptr));
    Folder folder(walk.trace(), std::move(values));
    std::vector<Scalar> results;
    results.reserve(count);
    while (std::ssize(results) < count) {
        const Coordinate counters = walk.coordinateAt(first + std::ssize(results));
        const Fiber fiber = walk.fiberOf(counters);
        const Index before = fiber.positionOf(counters);
        Checkpoint reached = nearestBelow(walk, fiber, before);
        do {
            TRY(control.check());
            const Index taken = std::min(kCellsPerFold - reached.steps % kCellsPerFold, before - reached.steps);
            if (taken == 0) break;
            TRY(folder.read(fiber, reached.steps, taken));
            folder.fold(reached, 0, taken);
            if (reached.steps % lastingSpacing(fiber) == 0) remember(walk, fiber, reached);
        } while (reached.steps < before);
        // Where the next positions stay in the fiber, they are read together.
        Index together = std::min(count - std::ssize(results), fiber.length() - before);
        if (walk.positionOf(fiber.countersAt(before + together - 1)) != walk.positionOf(counters) + together - 1)
            together = 1;
        TRY(folder.read(fiber, before, together));
        for (Index step = 0; step < together; ++step) {
            folder.fold(reached, step, 1);
            results.push_back(shownValueOf(walk.trace().formula(), reached));
        }
        remember(walk, fiber, reached);
    }
    return results;
}

Checkpoint RunningResults::nearestBelow(const Walk& walk, const Fiber& fiber, Index steps) const {
    const Index key = keyOf(walk, fiber);
    const Formula& formula = walk.trace().formula();
    const std::scoped_lock lock(mutex_);
    const auto above = known_.upper_bound({key, steps});
    if (above != known_.begin() && std::prev(above)->first.first == key) return std::prev(above)->second;
    return {0, kernels::identityOf(*formula.combiner, formula.computeType())};
}

void RunningResults::remember(const Walk& walk, const Fiber& fiber, const Checkpoint& checkpoint) {
    const Index key = keyOf(walk, fiber);
    const std::scoped_lock lock(mutex_);
    if (known_.size() >= kMaxKnownResults) {
        std::erase_if(known_, [&](const auto& known) {
            const auto [other, steps] = known.first;
            return other != key ||
                   (steps % lastingSpacing(fiber) != 0 && std::abs(steps - checkpoint.steps) > kCellsAtHand);
        });
    }
    known_.emplace(std::pair(key, checkpoint.steps), checkpoint);
}

}  // namespace stridescope
