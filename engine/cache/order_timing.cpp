#include "engine/cache/order_timing.h"

#include <chrono>

#include "engine/ops/copy.h"
#include "engine/ops/materialize.h"
#include "engine/ops/run.h"
#include "engine/stepping/explanation.h"
#include "engine/stepping/trace.h"
#include "engine/storage/memory.h"
#include "engine/traversal/cursor.h"

namespace stridescope {
namespace {

constexpr Index kWrittenBlockBytes = 4096;

/// The loop of the trace: leaf by leaf, and each in row-major order.
class WrittenLoop {
public:
    static Result<WrittenLoop> of(const Operation& operation, RunControl& control) {
        WrittenLoop loop(operation);
        std::vector<Program::Slot> inputs;
        for (const Participant& read : loop.trace_.reads()) {
            const bool isAligned = read.plan && !read.tensor.liesOn(read.plan);
            loop.inputs_.push_back(TRY(hold(isAligned ? ops::onPlan(read.tensor, read.plan) : read.tensor, control)));
            inputs.push_back(loop.program_.addInput(read.tensor.dtype));
        }
        if (!loop.trace_.written()) return loop;
        const Node& node = *operation.result->node;
        loop.output_ = TRY(ResultBuffer::allocate(node.bytes()));
        if (node.as<recipe::Pointwise>() != nullptr) {
            appendNode(loop.program_, node, inputs);
        } else {
            loop.program_.cast(inputs.front(), operation.result->dtype);
        }
        return loop;
    }

    Status run(RunControl& control) {
        const BandPlanPtr& plan = trace_.plan();
        std::vector<bool> isLocal;
        isLocal.reserve(inputs_.size());
        for (const HeldTensor& input : inputs_) isLocal.push_back(input.tensor.liesOn(plan));
        for (int leaf = 0; leaf < (plan ? plan->leafCount() : 1); ++leaf) {
            const Index firstStep = plan ? plan->firstStepOf(leaf) : 0;
            std::vector<BlockReader> readers;
            readers.reserve(inputs_.size());
            for (int k = 0; k < std::ssize(inputs_); ++k) {
                const Storage& whole = *inputs_[k].storage;
                readers.emplace_back(isLocal[k] ? *whole.leaves()[leaf] : whole, inputs_[k].tensor.dtype,
                                     trace_.walkAt(k, firstStep));
            }
            TRY(runPart(readers, firstStep, plan ? plan->elementsOf(leaf) : trace_.total(), control));
        }
        for (const HeldTensor& input : inputs_) TRY(input.storage->checkIntact());
        return {};
    }

    const std::shared_ptr<ResultBuffer>& output() const { return output_; }

private:
    explicit WrittenLoop(const Operation& operation) : trace_(operation) {}

    Status runPart(std::vector<BlockReader>& readers, Index firstStep, Index count, RunControl& control) {
        const int size = sizeOf((output_ ? trace_.written()->tensor : inputs_.front().tensor).dtype);
        const Layout target = output_ ? trace_.walkAt(trace_.participantCount() - 1, firstStep).merged() : Layout();
        const bool isInPlace = output_ && target.isRowMajor();
        int widest = size;
        for (const HeldTensor& input : inputs_) widest = std::max(widest, sizeOf(input.tensor.dtype));
        const Index blockCells = kWrittenBlockBytes / widest;
        std::byte* const block = block_.reserve(kWrittenBlockBytes);
        std::vector<const void*> cells(readers.size());
        for (Index first = 0; first < count && !control.isCancelled(); first += blockCells) {
            const Index taken = std::min(blockCells, count - first);
            std::byte* out = isInPlace ? output_->data() + (firstStep + target.offset + first) * size : block;
            if (program_.isCopy()) {
                readers.front().readInto(out, first, taken);
            } else {
                for (std::size_t k = 0; k < readers.size(); ++k) cells[k] = readers[k].read(first, taken);
                program_.run(cells, out, taken, registers_);
            }
            if (!output_ || isInPlace) continue;
            forEachRun(target, first, taken, [&](const Cursor::Run& run) {
                kernels::scatter(size, out, output_->data() + run.address * size, run.stride, run.count);
                out += run.count * size;
            });
        }
        return control.check();
    }

    Trace trace_;
    std::vector<HeldTensor> inputs_;
    Program program_;
    Program::Registers registers_;
    Scratch block_;
    std::shared_ptr<ResultBuffer> output_;
};

/// Three rounds of a long run, and more of a short one.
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

Result<double> timeWrittenOrder(const Operation& operation, RunControl& control) {
    WrittenLoop loop = TRY(WrittenLoop::of(operation, control));
    return bestOfRoundsNs([&]() -> Result<double> {
        const auto began = std::chrono::steady_clock::now();
        TRY(loop.run(control));
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began).count();
    });
}

/// Runs the same pass for a twin of the node that has one worker.
Result<double> timeRunOrder(const Node& node, const Pass& pass, RunControl& control) {
    const Node twin({node.recipe(), node.dtype(), node.shape(), node.operands(), node.plan(), 1});
    const bool isWrite = node.as<recipe::Write>() != nullptr;
    std::vector<StoragePtr> inputs;
    inputs.reserve(pass.inputs.size());
    for (const Tensor& input : pass.inputs)
        inputs.push_back(TRY(hold(pass.needsAligning(input) ? ops::onPlan(input, pass.plan) : input, control)).storage);
    if (isWrite) inputs.push_back(TRY(materialize(node.operands().front().node, control)));
    const SchedulePolicy policy;
    return bestOfRoundsNs([&]() -> Result<double> {
        RunRecord record{pass};
        Run run{twin, record, inputs, control, policy};
        TRY(isWrite ? runWrite(run) : runPointwise(run));
        return static_cast<double>(record.timeline.totalNs);
    });
}

}  // namespace

Result<OrderTimes> timeOrders(const Operation& operation, RunControl& control) {
    const Trace trace(operation);
    if (trace.failure()) return fail(FailureKind::IndexOutOfBounds, "It leaves its storage, so it cannot be run.");
    if (trace.total() == 0) return OrderTimes();
    if (!trace.written()) {
        const double readingNs = TRY(timeWrittenOrder(operation, control));
        return OrderTimes{readingNs, readingNs};
    }
    // The pass is taken first: once the written order has stored the inner results, they are no longer fused.
    const Node& node = *operation.result->node;
    const std::shared_ptr<const RunRecord> record = recordOf(operation);
    const double runNs = TRY(timeRunOrder(node, record ? record->pass : Pass::of(node), control));
    return OrderTimes{TRY(timeWrittenOrder(operation, control)), runNs};
}

Result<StoragePtr> computeInWrittenOrder(const Operation& operation, RunControl& control) {
    WrittenLoop loop = TRY(WrittenLoop::of(operation, control));
    TRY(loop.run(control));
    const Node& node = *operation.result->node;
    return std::make_shared<Storage>(node.dtype(), node.count(), loop.output());
}

}  // namespace stridescope
