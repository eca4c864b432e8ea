#include "engine/ops/reduction.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/core/text.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/kernels/folds.h"
#include "engine/kernels/scatter.h"
#include "engine/ops/run.h"
#include "engine/traversal/result_order.h"

namespace stridescope {
namespace {

/// Neighbouring results that are computed together, and how far they have got.
struct RunningResults {
    /// Results are numbered in the order of the loop.
    Index first = 0;
    Index count = 0;
    Index steps = 0;
    /// In the pass's dtype.
    std::vector<std::byte> totals;
    /// If positions are wanted: the step of each total.
    std::vector<Index> positions;
};

/// Takes the blocks of one chunk to finished results, which it writes. It keeps those that other chunks have steps of.
class ChunkFolder {
public:
    ChunkFolder(const Run& run, std::byte* output)
        : formula_(run.node.recipe().formula()),
          loop_(run.record.loop),
          type_(run.record.pass.dtype),
          resultType_(run.node.dtype()),
          identity_(kernels::identityOf(*formula_.combiner, type_)),
          output_(output),
          results_(loop_.walkOfResults()) {}

    void add(Index position, Index count, const std::byte* values) {
        const Index length = loop_.foldLength();
        const Index width = loop_.foldWidth();
        const Index first = loop_.resultAt(position);
        if (width > 1) {
            const Index columns = std::min(loop_.tileColumns(), width - position % width);
            return addRows(first, columns, position / width % length, count / columns, values);
        }
        if (length < kLanes && !formula_.findsPosition) {
            start(first, count / length, 1, 0);
            kernels::foldRows(*formula_.combiner, type_, values, running_.count, length, running_.totals.data());
            return finish(running_);
        }
        for (Index done = 0; done < count; done += length)
            addRows(first + done / length, 1, position % length, std::min(count, length),
                    values + done * sizeOf(type_));
    }

    std::vector<RunningResults> unfinished() && {
        if (running_.steps > 0) close();
        return std::move(unfinished_);
    }

    /// Adds the steps of a later chunk to the same results.
    void merge(RunningResults& whole, const RunningResults& later) const {
        if (!formula_.findsPosition)
            return kernels::foldColumns(*formula_.combiner, type_, later.totals.data(), 1, whole.count,
                                        whole.totals.data());
        for (Index k = 0; k < whole.count; ++k) {
            const Index byte = k * sizeOf(type_);
            kernels::findExtremes(*formula_.combiner, type_, &later.totals[byte], 1, 1, later.positions[k],
                                  &whole.totals[byte], &whole.positions[k]);
        }
    }

    /// Queues results that have all their steps, to be written with their neighbours.
    void finish(const RunningResults& results) {
        if (results.first != firstQueued_ + queued_) flush();
        if (queued_ == 0) firstQueued_ = results.first;
        const auto* cells = formula_.findsPosition ? reinterpret_cast<const std::byte*>(results.positions.data())
                                                   : results.totals.data();
        queue_.insert(queue_.end(), cells, cells + results.count * sizeOf(queuedType()));
        queued_ += results.count;
    }

    void flush() {
        if (queued_ == 0) return;
        for (Index k = 0; formula_.dividesByCount && k < queued_; ++k)
            reinterpret_cast<double*>(queue_.data())[k] /= static_cast<double>(loop_.foldLength());
        const int size = sizeOf(resultType_);
        kernels::cast(queuedType(), resultType_, queue_.data(), cast_.reserve(queued_ * size), queued_);
        scatterSteps(cast_.data(), size, output_, results_, firstQueued_, std::exchange(queued_, 0));
        queue_.clear();
    }

private:
    /// Few results side by side are each split into several totals, so that together they fill some vectors.
    static constexpr Index kLanes = 64;

    DType queuedType() const { return formula_.findsPosition ? DType::Int64 : type_; }

    void start(Index first, Index count, Index splits, Index step) {
        running_.first = first;
        running_.count = count;
        splits_ = splits;
        running_.totals.resize(count * splits * sizeOf(type_));
        kernels::fill(sizeOf(type_), identity_.data(), running_.totals.data(), count * splits);
        if (formula_.findsPosition) running_.positions.assign(count, step);
    }

    /// Adds `rows` steps, from `step` on, to each of `count` results.
    void addRows(Index first, Index count, Index step, Index rows, const std::byte* values) {
        const kernels::Op combiner = *formula_.combiner;
        if (running_.steps == 0) {
            const Index splits =
                std::min(kLanes / count, static_cast<Index>(std::bit_floor<std::uint64_t>(loop_.foldLength() / 4)));
            start(first, count, formula_.findsPosition ? 1 : std::max<Index>(splits, 1), step);
        }
        std::byte* const totals = running_.totals.data();
        if (formula_.findsPosition) {
            kernels::findExtremes(combiner, type_, values, rows, count, step, totals, running_.positions.data());
        } else {
            const Index rest = rows % splits_;
            kernels::foldColumns(combiner, type_, values, rows / splits_, splits_ * count, totals);
            if (rest > 0)
                kernels::foldColumns(combiner, type_, values + (rows - rest) * count * sizeOf(type_), 1, rest * count,
                                     totals);
        }
        running_.steps += rows;
        if (step + rows == loop_.foldLength()) close();
    }

    void close() {
        std::byte* const totals = running_.totals.data();
        const std::byte* const others = totals + running_.count * sizeOf(type_);
        if (running_.count == 1) {
            kernels::foldRows(*formula_.combiner, type_, others, 1, splits_ - 1, totals);
        } else {
            kernels::foldColumns(*formula_.combiner, type_, others, splits_ - 1, running_.count, totals);
        }
        if (std::exchange(running_.steps, 0) == loop_.foldLength()) return finish(running_);
        unfinished_.push_back(running_);
    }

    Formula formula_;
    const LoopPlan& loop_;
    DType type_;
    DType resultType_;
    Scalar identity_;
    std::byte* output_;
    /// Takes the number of a result to its address.
    Layout results_;

    RunningResults running_;
    Index splits_ = 1;
    std::vector<RunningResults> unfinished_;
    std::vector<std::byte> queue_;
    Index firstQueued_ = 0;
    Index queued_ = 0;
    Scratch cast_;
};

}  // namespace

Result<StoragePtr> recipe::Reduction::run(Run& run) const {
    RunRecord& record = run.record;
    const Node& node = run.node;
    auto buffer = TRY(ResultBuffer::allocate(node.bytes()));
    ChunkedReducer reducer(record.loop = record.pass.loop());
    ChunkFolder seams(run, buffer->data());
    const std::vector<RunningResults> shared = TRY(reducer.reduce(
        run.workers, run.control,
        [&](ChunkBlocks& blocks) {
            BlockComputer computer(run);
            ChunkFolder folder(run, buffer->data());
            while (blocks.next()) {
                folder.add(blocks.first(), blocks.count(), computer.valuesAt(blocks.first(), blocks.count()));
                folder.flush();
            }
            return std::move(folder).unfinished();
        },
        [&](std::vector<RunningResults>& whole, const std::vector<RunningResults>& later) {
            for (const RunningResults& results : later) {
                if (!whole.empty() && whole.back().first == results.first) {
                    seams.merge(whole.back(), results);
                } else {
                    whole.push_back(results);
                }
            }
        }));
    for (const RunningResults& results : shared) seams.finish(results);
    seams.flush();
    if (record.loop.count() == 0) {
        const Scalar ofNothing =
            formula().finish(kernels::identityOf(*formula().combiner, record.pass.dtype), 0).as(node.dtype());
        kernels::fill(sizeOf(node.dtype()), ofNothing.data(), buffer->data(), node.count());
    }
    record.partition = reducer.partition();
    record.timeline = reducer.timeline();
    return std::make_shared<Storage>(node.dtype(), node.count(), std::move(buffer));
}

ops::ReductionRule ops::ruleOf(ReductionKind kind, DType dtype, Dialect typing) {
    using enum kernels::Op;
    const DType own = promoted(dtype, dtype);
    const bool staysUnsigned = kindOf(own) == DTypeKind::Unsigned && typing != Dialect::Torch;
    const DType wide = isFloat(own) ? DType::Float64 : staysUnsigned ? DType::UInt64 : DType::Int64;
    const DType truth = typing == Dialect::Torch && own == DType::UInt8 ? own : DType::Bool;
    switch (kind) {
        case ReductionKind::Min: return {{own, {}, Minimum}, own, false};
        case ReductionKind::Max: return {{own, {}, Maximum}, own, false};
        case ReductionKind::ArgMin: return {{own, {}, Minimum, false, true}, DType::Int64, false};
        case ReductionKind::ArgMax: return {{own, {}, Maximum, false, true}, DType::Int64, false};
        case ReductionKind::Sum: return {{wide, {}, Add}, isFloat(own) ? own : wide};
        case ReductionKind::Mean: return {{DType::Float64, {}, Add, true}, isFloat(own) ? own : DType::Float64};
        case ReductionKind::Product: return {{wide, {}, Multiply}, isFloat(own) ? own : wide};
        case ReductionKind::Any: return {{DType::Bool, {}, Or}, truth};
        case ReductionKind::All: return {{DType::Bool, {}, And}, truth};
    }
    __builtin_unreachable();
}

Result<Tensor> ops::reduce(ReductionKind kind, const Tensor& tensor, const ReductionOptions& options) {
    if (isComplex(tensor.dtype) || isComplex(options.resultType.value_or(tensor.dtype)))
        return fail(FailureKind::TypeMismatch,
                    "Complex numbers cannot be reduced. Take abs, real or imag of them first.");
    const ReductionRule rule = ruleOf(kind, tensor.dtype, options.rules.typing);
    const Shape& extents = tensor.shape();
    const std::vector<int> folded = options.axes.value_or(identityPermutation(tensor.rank()));
    if (!rule.takesNothing && countOf(permuted(extents, folded)) == 0) {
        return fail(FailureKind::InvalidArgument, "A tensor of shape {} has no cells to choose from{}.",
                    tupleText(extents), std::ssize(folded) < tensor.rank() ? " along these axes" : "");
    }
    Shape shape;
    std::vector<AxisTag> tags;
    std::vector<int> ownAxes(tensor.rank(), Port::kNoAxis);
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const bool isFolded = std::ranges::count(folded, axis) > 0;
        if (isFolded && !options.keepsAxes) continue;
        ownAxes[axis] = static_cast<int>(shape.size());
        shape.push_back(isFolded ? 1 : extents[axis]);
        tags.push_back(tensor.axes[axis]);
    }
    // NumPy keeps the order of the axes that are left. PyTorch does not, and nor does NumPy for positions.
    Permutation order;
    if (options.rules.layout == Dialect::NumPy && !rule.formula.findsPosition) {
        order = permuted(ownAxes, orderOfResult(Dialect::NumPy, {&tensor.layout, 1}));
        std::erase(order, Port::kNoAxis);
    }
    LoopNest nest{
        .extents = extents,
        .reads = {Port::broadcast(tensor.layout, tensor.dtype, extents)},
        .write = Port::along(Layout::rowMajor(shape), options.resultType.value_or(rule.resultType), extents, ownAxes),
        .folded = folded};
    Tensor result =
        filled({std::make_unique<recipe::Reduction>(rule.formula), std::move(nest), {tensor}, tensor.workers}, order);
    result.axes = std::move(tags);
    return result;
}

}  // namespace stridescope
