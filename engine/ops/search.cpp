#include "engine/ops/search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "engine/kernels/masks.h"
#include "engine/ops/materialize.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// What a thread searches or sorts at a time.
constexpr Index kSearchedCells = 1 << 16;

/// A cell's place in the order, and its position. The position decides ties.
using SortEntry = std::pair<std::uint64_t, Index>;

/// Takes the bits of a float64 to an integer with the same order. All NaNs are equal and largest, and so are both
/// zeros.
std::uint64_t sortKeyOf(double value) {
    if (std::isnan(value)) return std::numeric_limits<std::uint64_t>::max();
    const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
    return static_cast<std::uint64_t>(bits < 0 ? ~bits : bits ^ std::numeric_limits<std::int64_t>::min());
}

class Sorter {
public:
    /// `rows` has the sorted axis last. `target` is the result under the same permutation.
    Sorter(HeldTensor rows, bool isDescending, Layout target, Index* output, RunControl& control)
        : rows_(std::move(rows)),
          length_(rows_.tensor.shape().back()),
          isDescending_(isDescending),
          target_(std::move(target)),
          output_(output),
          control_(control) {}

    Status run() const {
        const Index rows = rows_.tensor.count() / length_;
        control_.beginWork(rows_.tensor.count());
        if (length_ > kSearchedCells) {
            for (Index row = 0; row < rows; ++row) TRY(sortLongRow(row));
            return {};
        }
        const Index rowsPerTask = kSearchedCells / length_;
        return forEachTask(ceilDivide(rows, rowsPerTask), [&](Index task) {
            BlockReader reader = rows_.reader();
            std::vector<SortEntry> entries(length_);
            for (Index row = task * rowsPerTask; row < std::min(rows, (task + 1) * rowsPerTask); ++row) {
                sort(reader, row, 0, entries);
                write(row, entries.data());
            }
        });
    }

private:
    Status forEachTask(Index count, const std::function<void(Index)>& work) const {
        TRY(runTasks(count, rows_.tensor.workers, control_, [&](Index task, int) { work(task); }));
        return {};
    }

    /// Reads a part of a row, and sorts as much of it as can reach the result.
    void sort(BlockReader& reader, Index row, Index first, std::span<SortEntry> entries) const {
        const DType dtype = rows_.tensor.dtype;
        const DType wide = isFloat(dtype) ? DType::Float64 : dtype == DType::UInt64 ? dtype : DType::Int64;
        const Index count = std::ssize(entries);
        const void* cells = reader.readAs(wide, row * length_ + first, count);
        const std::uint64_t sign = wide == DType::Int64 ? std::uint64_t{1} << 63 : 0;
        for (Index k = 0; k < count; ++k) {
            const std::uint64_t key = isFloat(wide) ? sortKeyOf(static_cast<const double*>(cells)[k])
                                                    : static_cast<const std::uint64_t*>(cells)[k] ^ sign;
            entries[k] = {isDescending_ ? ~key : key, first + k};
        }
        const auto kept = entries.begin() + std::min(count, target_.shape.back());
        std::ranges::nth_element(entries, kept);
        std::sort(entries.begin(), kept);
        control_.advance(count);
    }

    /// Sorts the parts of a row side by side, and merges them in rounds.
    Status sortLongRow(Index row) const {
        const auto buffer = TRY(ResultBuffer::allocate(saturatedProduct(length_, 2 * sizeof(SortEntry))));
        auto* from = reinterpret_cast<SortEntry*>(buffer->data());
        SortEntry* to = from + length_;
        TRY(forEachTask(ceilDivide(length_, kSearchedCells), [&](Index part) {
            BlockReader reader = rows_.reader();
            const Index first = part * kSearchedCells;
            sort(reader, row, first, {from + first, from + std::min(length_, first + kSearchedCells)});
        }));
        for (Index size = kSearchedCells; size < length_; size *= 2, std::swap(from, to)) {
            const Index sorted = std::min(size, target_.shape.back());
            TRY(forEachTask(ceilDivide(length_, 2 * size), [&](Index pair) {
                const auto at = [&](Index offset) { return from + std::min(length_, 2 * size * pair + offset); };
                std::merge(at(0), at(sorted), at(size), at(size + sorted), to + 2 * size * pair);
            }));
        }
        write(row, from);
        return {};
    }

    void write(Index row, const SortEntry* entries) const {
        const Index kept = target_.shape.back();
        Index* const first = output_ + target_.addressAt(row * kept);
        for (Index k = 0; k < kept; ++k) first[k * target_.strides.back()] = entries[k].second;
    }

    HeldTensor rows_;
    Index length_;
    bool isDescending_;
    Layout target_;
    Index* output_;
    RunControl& control_;
};

/// The result has the `indices`, or else the coordinates of the `hits`.
Tensor foundIn(const Tensor& tensor, const Layout& layout, Port read, const BufferPtr& indices,
               std::shared_ptr<const Hits> hits = nullptr) {
    Node::Description description{
        std::make_unique<recipe::Search>(std::move(hits)),
        {layout.shape, {std::move(read)}, Port::broadcast(layout, DType::Int64, layout.shape)},
        {tensor},
        tensor.workers};
    description.order = layout.axisOrder();
    return Tensor::over(std::make_shared<Node>(
        std::move(description), indices ? std::make_shared<Storage>(DType::Int64, layout.count(), indices) : nullptr));
}

/// Packs the cells that are not zero into bits, and counts them, in one parallel pass.
Result<std::shared_ptr<const Hits>> hitsOf(const Tensor& tensor, RunControl& control) {
    const HeldTensor held = TRY(hold(tensor, control));
    const Index count = tensor.count();
    const Index groups = ceilDivide(count, Hits::kGroupCells);
    const auto bits = TRY(ResultBuffer::allocate(groups * (Hits::kGroupCells / 8)));
    const auto counts = TRY(ResultBuffer::allocate((groups + 1) * Index{sizeof(Index)}));
    auto* const words = reinterpret_cast<std::uint64_t*>(bits->data());
    auto* const before = reinterpret_cast<Index*>(counts->data());
    control.beginWork(count);
    TRY(runTasks(ceilDivide(count, kSearchedCells), tensor.workers, control, [&](Index part, int) {
        const Index first = part * kSearchedCells;
        const Index cells = std::min(kSearchedCells, count - first);
        BlockReader reader = held.reader();
        const auto* const mask = static_cast<const bool*>(reader.readAs(DType::Bool, first, cells));
        for (Index done = 0; done < cells; done += Hits::kGroupCells) {
            before[(first + done) / Hits::kGroupCells + 1] = kernels::packBits(
                mask + done, std::min(Hits::kGroupCells, cells - done), words + (first + done) / Hits::kWordBits);
        }
        control.advance(cells);
    }));
    TRY(held.storage->checkIntact());
    before[0] = 0;
    std::partial_sum(before, before + groups + 1, before);
    return std::make_shared<const Hits>(tensor.shape(), bits, counts);
}

}  // namespace

Pass recipe::Search::plan(const Node& node) const {
    Pass pass = Pass::copying(node);
    pass.inputs.clear();
    return pass;
}

Result<StoragePtr> recipe::Search::run(Run& run) const {
    constexpr Index kTaskHits = kSearchedCells / 8;
    if (!hits) return run.node.stored();
    const auto buffer = TRY(ResultBuffer::allocate(run.node.bytes()));
    const Layout layout = run.node.layout();
    run.control.beginWork(hits->count());
    TRY(runTasks(ceilDivide(hits->count(), kTaskHits), run.workers, run.control, [&](Index task, int) {
        const Index first = task * kTaskHits;
        std::vector<Index> positions(std::min(kTaskHits, hits->count() - first));
        for (int axis = 0; axis < layout.shape[1]; ++axis) {
            hits->positionsFrom(first, axis, positions);
            kernels::scatter(sizeof(Index), positions.data(),
                             buffer->data() + layout.addressOf({first, axis}) * sizeof(Index), layout.strides[0],
                             std::ssize(positions));
        }
        run.control.advance(std::ssize(positions));
    }));
    return std::make_shared<Storage>(DType::Int64, run.node.count(), buffer);
}

std::optional<Scalar> recipe::Search::cellAt(const Node& node, Index address, CellEvaluator& /*cells*/) const {
    if (!hits) return std::nullopt;
    const Coordinate cell = node.coordinateAt(address);
    return Scalar(node.nest().reads.front().lookups[cell[1]].indexAt(cell));
}

Status recipe::Search::addInputs(const Node& /*node*/, const Coordinate& cell, InputCollector& inputs) const {
    inputs.add(0, cell, "index");
    return {};
}

Result<Tensor> ops::sortedPositions(const Tensor& tensor, const Sorting& sorting, RunControl& control) {
    if (isComplex(tensor.dtype))
        return fail(FailureKind::TypeMismatch, "Complex numbers have no order. Take abs, real or imag of them first.");
    const int axis = sorting.axis;
    Shape shape = tensor.shape();
    shape[axis] = sorting.kept.value_or(shape[axis]);
    std::vector<int> axes = identityPermutation(tensor.rank());
    const Layout layout = Layout::dense(shape, sorting.order.empty() ? axes : sorting.order);
    const auto buffer = TRY(ResultBuffer::allocate(saturatedProduct(layout.count(), sizeof(Index))));
    const HeldTensor held = TRY(hold(tensor, control));
    Permutation sortedLast = axes;
    std::rotate(sortedLast.begin() + axis, sortedLast.begin() + axis + 1, sortedLast.end());
    if (layout.count() > 0) {
        TRY(Sorter(held.withLayout(permuted(tensor.layout, sortedLast)), sorting.isDescending,
                   permuted(layout, sortedLast), reinterpret_cast<Index*>(buffer->data()), control)
                .run());
    }
    TRY(held.storage->checkIntact());
    axes[axis] = Port::kNoAxis;
    Port read = Port::along(tensor.layout, tensor.dtype, shape, std::move(axes));
    read.lookups.push_back({axis, tensor.layout.strides[axis], buffer, layout});
    Tensor result = foundIn(tensor, layout, std::move(read), buffer);
    result.axes = tensor.axes;
    return result;
}

Result<Tensor> ops::nonzeroCoordinates(const Tensor& tensor, bool isColumnMajor, RunControl& control) {
    const std::shared_ptr<const Hits> hits = TRY(hitsOf(tensor, control));
    const Shape shape{hits->count(), tensor.rank()};
    Port read = Port::along(tensor.layout, tensor.dtype, shape, {Port::kNoAxis, Port::kNoAxis});
    for (int axis = 0; axis < tensor.rank(); ++axis)
        read.lookups.push_back(
            {axis, tensor.layout.strides[axis], nullptr, {shape, {1, 0}}, Lookup::kNoPort, hits, axis});
    return foundIn(tensor, Layout::dense(shape, isColumnMajor ? Permutation{1, 0} : Permutation{0, 1}), std::move(read),
                   nullptr, hits);
}

}  // namespace stridescope
