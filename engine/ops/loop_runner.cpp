#include "engine/ops/loop_runner.h"

#include <algorithm>
#include <utility>

#include "engine/kernels/block_reader.h"
#include "engine/ops/loop_threads.h"

namespace stridescope {
namespace {

Result<std::shared_ptr<ResultBuffer>> copyOfStorage(const Storage& storage, DType dtype) {
    const Index count = storage.bytes() / sizeOf(dtype);
    auto buffer = TRY(ResultBuffer::allocate(storage.bytes()));
    if (count > 0) BlockReader(storage, dtype, Layout::rowMajor({count})).readInto(buffer->data(), 0, count);
    return buffer;
}

}  // namespace

/// What one thread runs steps with. It hands the kernel many rounds of the innermost loop at a time, from a table of
/// where they begin, so that small tiles cost no more than compiled loops would.
class LoopRunner::Worker {
public:
    explicit Worker(const LoopRunner& runner)
        : nest_(runner.node_->nest()), kernel_(kernelOf(*runner.node_)), lookedUp_(nest_.reads.size() + 1) {
        planRows();
        const std::vector<LoopCounter>& counters = runner.node_->as<recipe::Loop>()->statement.counters;
        box_.target = runner.target_->data();
        box_.reads.resize(nest_.reads.size());
        box_.counters.resize(counters.size());
        for (std::size_t read = 0; read < nest_.reads.size(); ++read) {
            box_.reads[read].cells = runner.cells_[read];
            follow(box_.reads[read], nest_.reads[read].layout);
        }
        follow(box_.write, nest_.write.layout);
        for (std::size_t loop = 0; !kernel_.isCompiled() && loop < counters.size(); ++loop)
            follow(box_.counters[loop], counters[loop].values);
    }

    /// Stops early after a cancel.
    void run(Index step, Index end, RunControl& control) {
        constexpr Index kStepsPerReport = Index{1} << 18;
        constexpr Index kMaxInterpretedSteps = 4096;
        const Index maxSteps = kernel_.isCompiled() ? kStepsPerReport : kMaxInterpretedSteps;
        const Index width = nest_.extents[inner_];
        while (step < end && !control.isCancelled()) {
            const Index steps = std::min(end - step, maxSteps);
            const Index round = step / width;
            const Index row = round % period_;
            box_.columns = std::min(steps, width - step % width);
            box_.rows =
                box_.columns < width ? 1 : std::min({steps / width, countOf(rows_) - row, span_ - round % span_});
            const Coordinate counters = coordinateOf(step, nest_.extents);
            for (const auto& [stream, layout, offsets] : followed_) {
                stream->start = layout->addressOf(counters) - offsets[row];
                stream->rowOffsets = &offsets[row];
            }
            if (!kernel_.isCompiled()) lookUp(step);
            kernel_.run(box_);
            const Index done = box_.rows * box_.columns;
            step += done;
            unreported_ += done;
            if (unreported_ >= maxSteps) control.advance(std::exchange(unreported_, 0));
        }
    }

private:
    struct Followed {
        StatementKernel::Stream* stream = nullptr;
        const Layout* layout = nullptr;
        std::vector<Index> rowOffsets;
    };

    /// The table covers some loops around the innermost in full, and the first iterations of the next.
    void planRows() {
        constexpr Index kMaxRows = 512;
        const Shape& extents = nest_.extents;
        for (inner_ = static_cast<int>(extents.size()) - 1; inner_ > 0 && extents[inner_] == 1;) --inner_;
        rows_.assign(extents.size(), 1);
        for (int loop = inner_ - 1; loop >= 0 && span_ == countOf(rows_); --loop) {
            period_ = span_;
            rows_[loop] = std::min(extents[loop], kMaxRows / period_);
            span_ *= extents[loop];
        }
    }

    void follow(StatementKernel::Stream& stream, const Layout& layout) {
        stream.stride = layout.strides[inner_];
        std::vector<Index> offsets(countOf(rows_));
        Port{{rows_, layout.strides}}.addressesFrom(0, offsets);
        followed_.push_back({&stream, &layout, std::move(offsets)});
    }

    void lookUp(Index step) {
        for (std::size_t k = 0; k < lookedUp_.size(); ++k) {
            const Port& port = nest_.portOf(static_cast<Index>(k));
            if (port.lookups.empty()) continue;
            lookedUp_[k].resize(box_.rows * box_.columns);
            port.addressesFrom(step, lookedUp_[k]);
            (k < nest_.reads.size() ? box_.reads[k] : box_.write).addresses = lookedUp_[k].data();
        }
    }

    const LoopNest& nest_;
    StatementKernel kernel_;
    /// The innermost loop of more than one iteration.
    int inner_ = 0;
    /// The iterations of each loop that the table covers. In rounds of the innermost loop, it repeats after `period_`
    /// until the outermost of its loops ends after `span_`.
    Shape rows_;
    Index period_ = 1;
    Index span_ = 1;
    StatementKernel::Box box_;
    std::vector<Followed> followed_;
    std::vector<std::vector<Index>> lookedUp_;
    Index unreported_ = 0;
};

Result<LoopRunner> LoopRunner::over(const Node& node, std::span<const StoragePtr> inputs) {
    LoopRunner runner(node);
    const Storage& previous = *inputs.back();
    const DType written = node.nest().write.dtype;
    // Loose bools are copied as bytes where another dtype sees them.
    runner.hasLooseBools_ = node.dtype() == DType::Bool && written != DType::Bool;
    runner.target_ = TRY(copyOfStorage(previous, runner.hasLooseBools_    ? DType::UInt8
                                                 : written == DType::Bool ? written
                                                                          : node.dtype()));
    for (int read = 0; read < std::ssize(node.operands()); ++read) {
        const Storage& storage = *inputs[read];
        const DType dtype = node.operands()[read].dtype;
        if (recipe::Loop::readsTarget(node, read)) {
            runner.cells_.push_back(runner.target_->data());
        } else if (BlockReader::isClean(storage, dtype)) {
            runner.cells_.push_back(storage.pieceAt(0).data);
        } else if (read > 0 && inputs[read] == inputs[read - 1] && dtype == node.operands()[read - 1].dtype) {
            runner.cells_.push_back(runner.cells_.back());
        } else {
            runner.cells_.push_back(runner.copies_.emplace_back(TRY(copyOfStorage(storage, dtype)))->data());
        }
    }
    return runner;
}

Result<Timeline> LoopRunner::runAll(int workers, RunControl& control) {
    if (countOf(node_->nest().extents) == 0) return Timeline{.tasks = {{}}};
    const LoopPartition partition(*node_, workers);
    std::vector<std::unique_ptr<Worker>> blocks(partition.blocks());
    const Index together = partition.waitsAfterEachRound() ? 1 : partition.rounds();
    control.predictNextWork(predictedSeconds(*node_));
    control.beginWork(countOf(node_->nest().extents));
    Timeline whole;
    for (Index first = 0; first < partition.rounds(); first += together) {
        const Timeline part = TRY(runTasks(partition.blocks(), workers, control, [&](Index block, int) {
            if (!blocks[block]) blocks[block] = std::make_unique<Worker>(*this);
            const Index steps = partition.stepsPerRound(block);
            for (Index round = first; round < first + together && !control.isCancelled(); ++round) {
                const Index step = partition.stepAt(block, round * steps);
                blocks[block]->run(step, step + steps, control);
            }
        }));
        // A block's task lasts from its start in the first round to its end in the last.
        if (first == 0) whole = {part.workers, part.tasks};
        for (std::size_t task = 0; task < part.tasks.size(); ++task)
            whole.tasks[task].endNs = whole.totalNs + part.tasks[task].endNs;
        whole.totalNs += part.totalNs;
    }
    return whole;
}

Status LoopRunner::runSteps(Index first, Index end, RunControl& control) {
    control.beginWork(end - first);
    Worker(*this).run(first, end, control);
    return control.check();
}

StoragePtr LoopRunner::values() const {
    return std::make_shared<Storage>(node_->dtype(), node_->count(), target_, 0,
                                     Encoding{.hasLooseBools = hasLooseBools_});
}

StatementKernel LoopRunner::kernelOf(const Node& node) {
    const LoopNest& nest = node.nest();
    const auto isStrided = [](const Port& port) { return port.lookups.empty(); };
    return {node.as<recipe::Loop>()->statement.value,
            isStrided(nest.write) && std::ranges::all_of(nest.reads, isStrided)};
}

double LoopRunner::predictedSeconds(const Node& node) {
    constexpr double kNsPerNewLine = 2;
    const LoopNest& nest = node.nest();
    double ns = kernelOf(node).nsPerStep();
    const auto addCostOf = [&](const Port& port) {
        if (std::abs(port.layout.strides.back()) * sizeOf(port.dtype) >= kCacheLineBytes) ns += kNsPerNewLine;
    };
    std::ranges::for_each(nest.reads, addCostOf);
    if (!recipe::Loop::accumulates(node)) addCostOf(nest.write);
    const auto threads = std::min<Index>(LoopPartition(node, node.workers()).blocks(), defaultWorkers());
    return ns * 1e-9 * static_cast<double>(countOf(nest.extents)) / static_cast<double>(threads);
}

}  // namespace stridescope
