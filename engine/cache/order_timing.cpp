#include "engine/cache/order_timing.h"

#include <algorithm>
#include <chrono>

#include "engine/kernels/result_writer.h"
#include "engine/ops/materialize.h"
#include "engine/ops/run.h"
#include "engine/stepping/walk.h"
#include "engine/storage/memory.h"

namespace stridescope {
namespace {

/// Returns the best time of three rounds of a long run, and of more of a short one.
Result<double> bestOfRoundsNs(const std::function<Result<double>()>& timeOnce) {
    constexpr double kEnoughNs = 30e6;
    double best = TRY(timeOnce());
    double spent = best;
    for (int round = 1; round < 3 || (round < 50 && spent < kEnoughNs); ++round) {
        const double taken = TRY(timeOnce());
        best = std::min(best, taken);
        spent += taken;
    }
    return best;
}

Result<double> timeReading(const Walk& walk, RunControl& control) {
    constexpr Index kBlockBytes = 16'384;
    const HeldTensor held = TRY(hold(walk.trace().reads().front().tensor, control));
    const Index blockCells = kBlockBytes / sizeOf(held.tensor.dtype);
    Scratch block;
    return bestOfRoundsNs([&]() -> Result<double> {
        const auto began = std::chrono::steady_clock::now();
        for (Index first = 0; first < walk.length(); first += blockCells) {
            TRY(control.check());
            const Index count = std::min(blockCells, walk.length() - first);
            TRY(walk.read(0, held.storage, first, count, block.reserve(kBlockBytes)));
        }
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began).count();
    });
}

Result<double> timePass(const Node& node, const Pass& pass, RunControl& control) {
    const std::vector<StoragePtr> inputs = TRY(materializeInputs(node, pass, control));
    const SchedulePolicy policy;
    return bestOfRoundsNs([&]() -> Result<double> {
        RunRecord record{pass};
        Run run{node, record, inputs, 1, control, policy};
        TRY(node.recipe().run(run));
        return static_cast<double>(record.timeline.totalNs);
    });
}

/// Copies an assembly's pieces one after the other, with the kernels that its run uses.
Result<double> timePieces(const Node& node, const Pass& pass, RunControl& control) {
    constexpr Index kBlockCells = 2048;
    const std::vector<StoragePtr> inputs = TRY(materializeInputs(node, pass, control));
    const LoopNest& nest = node.nest();
    return bestOfRoundsNs([&]() -> Result<double> {
        const auto output = TRY(ResultBuffer::allocate(node.bytes()));
        ResultWriter writer(output->data(), sizeOf(node.dtype()), pass.writing);
        const auto began = std::chrono::steady_clock::now();
        for (std::size_t k = 0; k < nest.pieces.size(); ++k) {
            if (countOf(nest.pieces[k].extents) == 0) continue;
            const Layout target = nest.pieces[k].partOf(nest.write.layout).merged();
            BlockReader reader(*inputs[k], node.operands()[k].dtype,
                               nest.pieces[k].partOf(nest.reads[k].layout).merged());
            for (Index first = 0, end = target.count(); first < end; first += kBlockCells) {
                TRY(control.check());
                const Index count = std::min(kBlockCells, end - first);
                writer.write(reader.readAs(node.dtype(), first, count), target, {first, count});
            }
        }
        writer.finish();
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began).count();
    });
}

}  // namespace

Result<OrderTimes> timeOrders(const Operation& operation, RunControl& control) {
    const Walk walk(operation, true);
    const auto isOutside = [](const Tensor& input) { return !input.isInside(); };
    if (walk.trace().failure() || (walk.run() && std::ranges::any_of(walk.run()->pass().inputs, isOutside)))
        return fail(FailureKind::IndexOutOfBounds, "It leaves its storage, so it cannot be run.");
    if (walk.length() == 0) return OrderTimes();
    if (!walk.trace().written()) {
        const double readingNs = TRY(timeReading(walk, control));
        return OrderTimes{readingNs, readingNs};
    }
    const Node& node = *operation.result->node;
    if (operation.kind == OperationKind::Loop) {
        TRY(node.checkAccesses());
        const double loopNs = TRY(timePass(node, Pass::of(node), control));
        return OrderTimes{loopNs, loopNs};
    }
    const Pass& pass = walk.run()->pass();
    if (!walk.trace().pieces().empty()) {
        const double writtenNs = TRY(timePieces(node, pass, control));
        return OrderTimes{writtenNs, TRY(timePass(node, pass, control))};
    }
    const Pass written = pass.keepsWrittenOrder ? pass : Pass::asWritten(node);
    const LoopPlan loop = written.plan ? LoopPlan() : written.loop();
    if (!std::ranges::is_sorted(loop.sourceOrder()) || (loop.isTiled() && loop.tileColumns() < loop.columnCount()))
        return fail(FailureKind::InvalidArgument,
                    "No kernel takes these steps in the written order, so it cannot be timed.");
    const double runNs = TRY(timePass(node, pass, control));
    return OrderTimes{TRY(timePass(node, written, control)), runNs};
}

}  // namespace stridescope
