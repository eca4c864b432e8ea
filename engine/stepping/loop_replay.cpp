#include "engine/stepping/loop_replay.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/ops/loop_runner.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pass.h"

namespace stridescope {
namespace {

/// The steps of one cell that may be run while painting, and the steps of any cell that may be looked through.
constexpr Index kFiberStepsAtHand = 256;
constexpr Index kScannedStepsAtHand = 1024;

}  // namespace

LoopReplay::LoopReplay(NodePtr node)
    : node_(std::move(node)), hasFibers_(recipe::Loop::writesByFibers(node_->nest())) {}

std::optional<Scalar> LoopReplay::atHand(const Query& query) {
    RunControl control;
    return follow(query, hasFibers_ ? kFiberStepsAtHand : kScannedStepsAtHand, control).value_or(std::nullopt);
}

double LoopReplay::predictedSeconds(const Query& query) const {
    constexpr double kNsToGatherCell = 1;
    const LoopNest& nest = node_->nest();
    Index steps = query.steps;
    if (hasFibers_) {
        const std::optional<Index> last = nest.write.lastStepAt(query.address, query.steps);
        if (!last || !recipe::Loop::accumulates(*node_)) return 0;
        const Coordinate counters = coordinateOf(*last, nest.extents);
        steps = Fiber(nest.extents, nest.folded, counters).positionOf(counters) + 1;
    }
    return (LoopRunner::kernelOf(*node_).nsPerStep() + kNsToGatherCell) * 1e-9 * static_cast<double>(steps);
}

Result<Scalar> LoopReplay::compute(const Query& query, RunControl& control) {
    if (const std::optional<Scalar> known = atHand(query)) return *known;
    // An operand that is too large to hold still has cells.
    std::vector<StoragePtr> held{materialize(node_->previous(), control).value_or(nullptr)};
    for (const Tensor& operand : node_->operands())
        held.push_back(materialize(operand.node, control).value_or(nullptr));

    const Index earlier = std::max<Index>(query.steps - kFiberStepsAtHand / 2, 0);
    TRY(hasFibers_ ? follow({query.address, earlier}, kLargestIndex, control).map([](const auto&) {})
                   : takeSnapshot(earlier, control));
    const std::optional<Scalar> value = TRY(follow(query, kLargestIndex, control));
    if (!value) return fail(FailureKind::InvalidArgument, "These values cannot be computed.");
    return *value;
}

std::optional<LoopReplay::Known> LoopReplay::nearestBelow(const Query& query) const {
    const DType dtype = node_->nest().write.dtype;
    if (const StoragePtr stored = query.steps == countOf(node_->nest().extents) ? node_->stored() : nullptr)
        return Known{query.steps, readCell(*stored, dtype, query.address)};
    {
        const std::scoped_lock lock(mutex_);
        const Index least = snapshot_ && snapshotSteps_ <= query.steps ? snapshotSteps_ : 0;
        const auto above = known_.upper_bound({query.address, query.steps});
        if (above != known_.begin() && std::prev(above)->first >= std::pair(query.address, least))
            return Known{std::prev(above)->first.second, std::prev(above)->second};
        if (least > 0) return Known{least, readCell(*snapshot_, dtype, query.address)};
    }
    Tensor before = Tensor::over(node_->previous());
    before.dtype = dtype;
    const std::optional<Scalar> first = cellAtAddress(before, query.address).value;
    return first ? std::optional(Known{0, *first}) : std::nullopt;
}

void LoopReplay::remember(const Query& query, const Scalar& value) {
    constexpr std::size_t kMaxKnownCells = 1 << 16;
    const std::scoped_lock lock(mutex_);
    if (known_.size() >= kMaxKnownCells) known_.clear();
    known_.emplace(std::pair(query.address, query.steps), value);
}

Result<std::optional<Scalar>> LoopReplay::follow(const Query& query, Index budget, RunControl& control) {
    const LoopNest& nest = node_->nest();
    const std::optional<Known> known = nearestBelow(query);
    if (!known || known->steps == query.steps) return known ? std::optional(known->value) : std::nullopt;
    Scalar value = known->value;
    if (hasFibers_) {
        const std::optional<Index> last = nest.write.lastStepAt(query.address, query.steps);
        if (last < known->steps) return value;
        const Coordinate counters = coordinateOf(*last, nest.extents);
        const Fiber fiber(nest.extents, nest.folded, counters);
        const Index end = fiber.positionOf(counters) + 1;
        const std::optional<Index> done = nest.write.lastStepAt(query.address, known->steps);
        const Index first = !recipe::Loop::accumulates(*node_) ? end - 1
                            : done                             ? fiber.positionOf(coordinateOf(*done, nest.extents)) + 1
                                                               : 0;
        if (end - first > budget) return std::nullopt;
        value = TRY(runFiber(fiber, first, end, value, control));
    } else {
        if (query.steps - known->steps > budget) return std::nullopt;
        std::vector<Index> addresses(query.steps - known->steps);
        nest.write.addressesFrom(known->steps, addresses);
        for (Index k = 0; k < std::ssize(addresses); ++k) {
            if (addresses[k] == query.address)
                value = TRY(
                    runFiber({nest.extents, {}, coordinateOf(known->steps + k, nest.extents)}, 0, 1, value, control));
        }
    }
    remember(query, value);
    return value;
}

Result<Scalar> LoopReplay::runFiber(const Fiber& fiber, Index first, Index end, const Scalar& cell,
                                    RunControl& control) const {
    constexpr Index kBatch = 4096;
    const LoopNest& nest = node_->nest();
    const LoopStatement& statement = node_->as<recipe::Loop>()->statement;
    alignas(16) std::array<std::byte, 16> target{};
    std::memcpy(target.data(), cell.data(), sizeOf(cell.dtype()));
    StatementKernel kernel(statement.value, true);
    StatementKernel::Box box{.target = target.data()};
    std::vector<Scratch> cells(nest.reads.size());
    std::vector<std::vector<Index>> counters(kernel.isCompiled() ? 0 : statement.counters.size());
    control.beginWork(end - first);
    for (; first < end; first += box.columns) {
        TRY(control.check());
        box.columns = std::min(kBatch, end - first);
        box.reads.assign(nest.reads.size(), {target.data()});
        for (int read = 0; read < std::ssize(nest.reads); ++read) {
            if (recipe::Loop::readsTarget(*node_, read)) continue;
            const Port& port = nest.reads[read];
            const Tensor& operand = node_->operands()[read];
            const StoragePtr values = operand.node->stored();
            std::byte* const gathered = cells[read].reserve(box.columns * sizeOf(port.dtype));
            box.reads[read] = {gathered, 0, 1};
            if (port.lookups.empty())
                TRY(readSteps(operand.withLayout(fiber.partOf(port.layout)), values, first, box.columns, gathered));
            for (Index k = 0; !port.lookups.empty() && k < box.columns; ++k) {
                const Layout one{{}, {}, port.addressOf(fiber.countersAt(first + k))};
                TRY(readSteps(operand.withLayout(one), values, 0, 1, gathered + k * sizeOf(port.dtype)));
            }
        }
        box.counters.resize(counters.size());
        for (std::size_t loop = 0; loop < counters.size(); ++loop) {
            counters[loop].resize(box.columns);
            Port{fiber.partOf(statement.counters[loop].values)}.addressesFrom(first, counters[loop]);
            box.counters[loop].addresses = counters[loop].data();
        }
        kernel.run(box);
        control.advance(box.columns);
    }
    return Scalar(cell.dtype(), target.data());
}

Status LoopReplay::takeSnapshot(Index steps, RunControl& control) {
    std::vector<StoragePtr> inputs = TRY(materializeInputs(*node_, Pass::of(*node_), control));
    Index first = 0;
    if (const std::scoped_lock lock(mutex_); snapshot_ && snapshotSteps_ <= steps) {
        inputs.back() = snapshot_;
        first = snapshotSteps_;
    }
    LoopRunner runner = TRY(LoopRunner::over(*node_, inputs));
    TRY(runner.runSteps(first, steps, control));
    const std::scoped_lock lock(mutex_);
    snapshot_ = runner.values();
    snapshotSteps_ = steps;
    return {};
}

}  // namespace stridescope
