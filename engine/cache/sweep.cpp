#include "engine/cache/sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/cache/order_timing.h"
#include "engine/loops/loop_block.h"
#include "engine/ops/loop_runner.h"

namespace stridescope {
namespace {

Result<Sweep> sweepOfOrders(const LoopBlock& block) {
    Sweep sweep;
    std::vector<Permutation> orders = block.orders(Sweep::kMaxVariants + 1);
    if (orders.size() < 2) return fail(FailureKind::InvalidArgument, "The loops of this block have no other order.");
    if (orders.size() > Sweep::kMaxVariants) {
        orders.pop_back();
        sweep.note = fmt::format("The block has more than {0} orders. These are the {0} that move its innermost loops.",
                                 Sweep::kMaxVariants);
    }
    sweep.variants.reserve(orders.size());
    for (const Permutation& order : orders) {
        const LoopBlock variant = TRY(block.reordered(order));
        sweep.variants.push_back({variant.order(), variant.text()});
    }
    return sweep;
}

Result<Sweep> sweepOfTileSizes(const LoopBlock& block) {
    const std::vector<Index> sizes = block.tileSizes();
    if (sizes.empty()) {
        return fail(FailureKind::InvalidArgument,
                    "No tile size suits this block: it has to divide the length of each loop, and be shorter.");
    }
    Sweep sweep;
    const std::size_t count = std::min(sizes.size(), Sweep::kMaxVariants - 1);
    if (count < sizes.size()) sweep.note = fmt::format("These are {} of the {} tile sizes.", count, sizes.size());
    sweep.variants.reserve(count + 1);
    for (std::size_t k = 0; k < count; ++k) {
        const Index size = sizes[k * (sizes.size() - 1) / std::max<std::size_t>(count - 1, 1)];
        const LoopBlock variant = TRY(block.withTileSize(size));
        sweep.variants.push_back({fmt::format("tile {}", size), variant.text(), size});
    }
    if (std::ranges::count(sweep.variants, block.text(), &Sweep::Variant::text) == 0)
        sweep.variants.insert(sweep.variants.begin(), {block.order(), block.text()});
    return sweep;
}

}  // namespace

Result<Sweep> Sweep::of(const Evaluation& evaluation, const LineResult& line, Over over) {
    const std::optional<LoopBlock> block = LoopBlock::of(line, namesBoundIn(evaluation));
    if (!block) return fail(FailureKind::InvalidArgument, "Only a for block has orders and tile sizes to try.");
    if (!line.loop()->checkAccesses())
        return fail(FailureKind::InvalidArgument, "The block fails, so its variants cannot be compared.");
    return over == Over::Orders ? sweepOfOrders(*block) : sweepOfTileSizes(*block);
}

Result<Trial> tryVariant(const Evaluation& evaluation, std::size_t position, const Sweep::Variant& variant,
                         const TrialOptions& options, RunControl& control) {
    const LineResultPtr line = TRY(variantOfLine(evaluation, position, variant.text, control));
    Trial trial{variant, alterationBy(*line, *evaluation.lines()[position])};
    if (!trial.refusal.empty()) return trial;
    const Operation& operation = line->operations.back();
    const AccessOrder order = TRY(AccessOrder::asWritten(operation, options.geometry.bytes));
    const bool isLong = order.steps() > options.maxSteps;
    const Index steps = isLong ? std::min(options.stepsOfLongBlock, order.steps()) : order.steps();
    control.beginWork(steps);
    trial.curve = TRY(runCache(order, options.geometry, control, {steps})).curve;
    trial.isWhole = steps == order.steps();
    trial.isInterpreted = isInterpreted(operation);
    if (isLong) return trial;
    // A block that is too large to run still has its misses.
    if (const Result<OrderTimes> times = timeOrders(operation, control)) trial.ns = times->writtenNs;
    TRY(control.check());
    return trial;
}

std::string blockNameOf(const Trace& trace) {
    std::vector<std::string> names;
    std::vector<Index> tile;
    for (const LoopCounter& counter : trace.loop()->statement.counters) {
        const Strides& strides = counter.values.strides;
        if (std::any_of(strides.begin(), strides.begin() + std::ssize(names), [](Index stride) { return stride != 0; }))
            tile.push_back(trace.shape()[names.size()]);
        names.push_back(counter.name);
    }
    if (!tile.empty() && std::ranges::count(tile, tile.front()) == std::ssize(tile)) tile.resize(1);
    return fmt::format("{}{}{}", fmt::join(names, " "), tile.empty() ? "" : ", tile ", fmt::join(tile, "×"));
}

bool isInterpreted(const Operation& operation) {
    return operation.kind == OperationKind::Loop && !LoopRunner::kernelOf(*operation.result->node).isCompiled();
}

}  // namespace stridescope
