#include "engine/ops/search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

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

Tensor foundIn(const Tensor& tensor, const Layout& layout, Port read, const BufferPtr& indices) {
    Node::Description description{
        std::make_unique<recipe::Search>(),
        {layout.shape, {std::move(read)}, Port::broadcast(layout, DType::Int64, layout.shape)},
        {tensor},
        tensor.workers};
    description.order = layout.axisOrder();
    return Tensor::over(std::make_shared<Node>(std::move(description),
                                               std::make_shared<Storage>(DType::Int64, layout.count(), indices)));
}

}  // namespace

Pass recipe::Search::plan(const Node& node) const {
    return Pass::copying(node);
}

Result<StoragePtr> recipe::Search::run(Run& run) const {
    return run.node.stored();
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
    const HeldTensor held = TRY(hold(tensor, control));
    const Index count = tensor.count();
    const int rank = tensor.rank();
    const auto forEachPart = [&](const std::function<void(Index, std::span<const bool>)>& visit) {
        control.beginWork(count);
        return runTasks(ceilDivide(count, kSearchedCells), tensor.workers, control, [&](Index part, int) {
            const Index cells = std::min(kSearchedCells, count - part * kSearchedCells);
            BlockReader reader = held.reader();
            visit(part, {static_cast<const bool*>(reader.readAs(DType::Bool, part * kSearchedCells, cells)),
                         static_cast<std::size_t>(cells)});
            control.advance(cells);
        });
    };
    TRY(memory::checkFits(count / kSearchedCells * Index{sizeof(Index) + sizeof(TaskTiming)}));
    std::vector<Index> before(ceilDivide(count, kSearchedCells) + 1);
    TRY(forEachPart(
        [&](Index part, std::span<const bool> cells) { before[part + 1] = std::ranges::count(cells, true); }));
    std::partial_sum(before.begin(), before.end(), before.begin());

    const Shape shape{before.back(), rank};
    const Layout layout = Layout::dense(shape, isColumnMajor ? Permutation{1, 0} : Permutation{0, 1});
    const auto buffer = TRY(ResultBuffer::allocate(saturatedProduct(layout.count(), sizeof(Index))));
    TRY(forEachPart([&](Index part, std::span<const bool> cells) {
        Coordinate cell = coordinateOf(part * kSearchedCells, tensor.shape());
        Index row = before[part];
        for (const bool isFound : cells) {
            // A mapped file can change between the two passes.
            for (int axis = 0; isFound && row < before[part + 1] && axis < rank; ++axis)
                reinterpret_cast<Index*>(buffer->data())[row * layout.strides[0] + axis * layout.strides[1]] =
                    cell[axis];
            row += isFound ? 1 : 0;
            for (int axis = rank - 1; axis >= 0 && ++cell[axis] == tensor.shape()[axis]; --axis) cell[axis] = 0;
        }
    }));
    TRY(held.storage->checkIntact());
    Port read = Port::along(tensor.layout, tensor.dtype, shape, {Port::kNoAxis, Port::kNoAxis});
    for (int axis = 0; axis < rank; ++axis)
        read.lookups.push_back(
            {axis, tensor.layout.strides[axis], buffer, {shape, {layout.strides[0], 0}, axis * layout.strides[1]}});
    return foundIn(tensor, layout, std::move(read), buffer);
}

}  // namespace stridescope
