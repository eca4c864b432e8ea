#include "engine/stepping/running_results.h"

#include <algorithm>

#include "engine/ops/materialize.h"
#include "engine/stepping/walk.h"

namespace stridescope {
namespace {

/// Between two looks at the cancel flag.
constexpr Index kCellsPerFold = 16'384;
/// So many evenly spaced results are kept for good, which bounds the time of a seek once the walk has been computed.
constexpr Index kLastingResults = 1024;
constexpr std::size_t kMaxKnownResults = 4 * kLastingResults;

Index lastingSpacing(const Walk& walk) {
    return roundUp(ceilDivide(walk.length(), kLastingResults), kCellsPerFold);
}

/// Reads ranges of the walk's operand in the dtype of its combiner, and combines them.
class Folder {
public:
    Folder(const Walk& walk, StoragePtr values)
        : walk_(walk), values_(std::move(values)), type_(walk.trace().formula().computeType()) {}

    Status read(Index first, Index count) {
        const DType dtype = walk_.trace().reads().front().tensor.dtype;
        TRY(walk_.read(0, values_, first, count, cells_.reserve(count * sizeOf(dtype))));
        kernels::cast(dtype, type_, cells_.data(), cast_.reserve(count * sizeOf(type_)), count);
        return {};
    }

    /// Combines the cells [first, first + count) of those that were read last.
    Scalar fold(const std::optional<Scalar>& running, Index first, Index count) {
        const kernels::Op combiner = *walk_.trace().formula().combiner;
        return kernels::fold(combiner, type_, running, cast_.data() + first * sizeOf(type_), count);
    }

private:
    const Walk& walk_;
    StoragePtr values_;
    DType type_;
    Scratch cells_;
    Scratch cast_;
};

}  // namespace

std::optional<Scalar> RunningResults::atHand(const Walk& walk, Index positions) {
    Checkpoint reached = nearestBelow(positions);
    if (const Index missing = positions - reached.positions; missing > 0) {
        Folder folder(walk, walk.trace().reads().front().tensor.node->stored());
        if (missing > kCellsAtHand || !folder.read(reached.positions, missing)) return std::nullopt;
        reached = {positions, folder.fold(reached.value, 0, missing)};
        remember(walk, reached);
    }
    return reached.value->as(walk.trace().formula().operandType);
}

Result<std::vector<Scalar>> RunningResults::compute(const Walk& walk, Index first, Index count, RunControl& control) {
    if (count == 0) return {};
    // An operand that is too large to hold still has cells.
    Folder folder(walk, materialize(walk.trace().reads().front().tensor.node, control).value_or(nullptr));
    Checkpoint reached = nearestBelow(first);
    while (reached.positions < first) {
        TRY(control.check());
        const Index taken = std::min(kCellsPerFold - reached.positions % kCellsPerFold, first - reached.positions);
        TRY(folder.read(reached.positions, taken));
        reached = {reached.positions + taken, folder.fold(reached.value, 0, taken)};
        if (reached.positions % lastingSpacing(walk) == 0) remember(walk, reached);
    }
    TRY(folder.read(first, count));
    std::vector<Scalar> results;
    results.reserve(count);
    for (Index cell = 0; cell < count; ++cell) {
        reached = {first + cell + 1, folder.fold(reached.value, cell, 1)};
        results.push_back(reached.value->as(walk.trace().formula().operandType));
    }
    remember(walk, reached);
    return results;
}

RunningResults::Checkpoint RunningResults::nearestBelow(Index positions) const {
    const std::scoped_lock lock(mutex_);
    const auto above = known_.upper_bound(positions);
    return above == known_.begin() ? Checkpoint() : Checkpoint{std::prev(above)->first, std::prev(above)->second};
}

void RunningResults::remember(const Walk& walk, const Checkpoint& checkpoint) {
    const std::scoped_lock lock(mutex_);
    if (known_.size() >= kMaxKnownResults) {
        std::erase_if(known_, [&](const auto& known) {
            return known.first % lastingSpacing(walk) != 0 &&
                   std::abs(known.first - checkpoint.positions) > kCellsAtHand;
        });
    }
    known_.emplace(checkpoint.positions, *checkpoint.value);
}

}  // namespace stridescope
