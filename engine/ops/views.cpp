#include "engine/ops/views.h"

#include <algorithm>
#include <cmath>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/node.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/relayout.h"

namespace stridescope::ops {
namespace {

/// Puts a view together, axis by axis.
class ViewBuilder {
public:
    explicit ViewBuilder(const Tensor& base)
        : base_(base), view_{base.node, base.dtype, {{}, {}, base.layout.offset}, base.fill, base.workers} {}

    void keep(int axis) { keep(axis, base_.shape()[axis], base_.layout.strides[axis]); }
    void keep(int axis, Index extent, Index stride) { push(base_.axes[axis], extent, stride); }
    void add(Index extent, Index stride) { push({kNewAxis}, extent, stride); }
    void moveAlong(int axis, Index cells) { view_.layout.offset += cells * base_.layout.strides[axis]; }

    void slice(int axis, const Slice& slice) {
        const Index extent = base_.shape()[axis];
        const Index step = std::max(slice.step.value_or(1), -kLargestIndex);
        const Index lowest = step > 0 ? 0 : -1;
        const auto bound = [&](std::optional<Index> given, bool isAtStart) {
            if (!given) return isAtStart ? lowest : extent + lowest;
            return std::clamp(*given < 0 ? *given + extent : *given, lowest, extent + lowest);
        };
        const Index start = bound(slice.start, step > 0);
        const Index distance = (bound(slice.stop, step < 0) - start) * (step > 0 ? 1 : -1);
        const Index count = distance > 0 ? ceilDivide(distance, std::abs(step)) : 0;
        if (count > 0) moveAlong(axis, start);
        // A step beyond the extent is never taken, and could overflow the stride.
        keep(axis, count, base_.layout.strides[axis] * (count > 0 && std::abs(step) <= extent ? step : 1));
    }

    Result<Tensor> finish() && {
        TRY(checkedCount(view_.shape()));
        identifyNewAxes(view_.axes);
        return std::move(view_);
    }

private:
    void push(AxisTag tag, Index extent, Index stride) {
        view_.axes.push_back(std::move(tag));
        view_.layout.shape.push_back(extent);
        view_.layout.strides.push_back(stride);
    }

    const Tensor& base_;
    Tensor view_;
};

/// An axis survives a reshape if it has the same extent, and the same count of cells after it.
std::vector<AxisTag> reshapedAxes(const Tensor& tensor, const Shape& shape) {
    const Strides before = Layout::rowMajor(tensor.shape()).strides;
    const Strides after = Layout::rowMajor(shape).strides;
    std::vector<AxisTag> axes(shape.size(), {kNewAxis});
    int old = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        for (int candidate = old; candidate < tensor.rank(); ++candidate) {
            if (before[candidate] != after[axis] || tensor.shape()[candidate] != shape[axis]) continue;
            axes[axis] = tensor.axes[candidate];
            old = candidate + 1;
            break;
        }
    }
    identifyNewAxes(axes);
    return axes;
}

}  // namespace

Result<std::vector<bool>> markedAxes(const std::vector<Index>& axes, Index rank) {
    std::vector<bool> marked(rank);
    for (const Index given : axes) {
        const int axis = TRY(checkedAxis(given, rank));
        if (marked[axis]) return fail(FailureKind::DuplicateAxis, "{} names axis {} twice.", tupleText(axes), axis);
        marked[axis] = true;
    }
    return marked;
}

Tensor permute(const Tensor& tensor, const Permutation& axes) {
    ViewBuilder view(tensor);
    for (const int axis : axes) view.keep(axis);
    return *std::move(view).finish();
}

Result<Permutation> swapping(Index first, Index second, int rank) {
    const int a = TRY(checkedAxis(first, rank));
    const int b = TRY(checkedAxis(second, rank));
    Permutation axes = identityPermutation(rank);
    std::swap(axes[a], axes[b]);
    return axes;
}

Result<Permutation> moving(const std::vector<Index>& sources, const std::vector<Index>& destinations, int rank) {
    if (sources.size() != destinations.size()) {
        return fail(FailureKind::AxesLengthMismatch, "{} and {} must list as many axes.", tupleText(sources),
                    tupleText(destinations));
    }
    const std::vector<bool> moved = TRY(markedAxes(sources, rank));
    const std::vector<bool> taken = TRY(markedAxes(destinations, rank));
    Permutation axes(rank);
    for (std::size_t k = 0; k < sources.size(); ++k)
        axes[*checkedAxis(destinations[k], rank)] = *checkedAxis(sources[k], rank);
    for (int place = 0, next = 0; place < rank; ++place) {
        if (taken[place]) continue;
        while (moved[next]) ++next;
        axes[place] = next++;
    }
    return axes;
}

Permutation reversing(int rank) {
    Permutation axes = identityPermutation(rank);
    std::ranges::reverse(axes);
    return axes;
}

Result<Tensor> index(const Tensor& tensor, const std::vector<Subscript>& subscripts) {
    const auto countOfKind = [&](std::size_t kind) { return std::ranges::count(subscripts, kind, &Subscript::index); };
    const Index ellipses = countOfKind(Subscript(OtherAxes()).index());
    const Index named = std::ssize(subscripts) - ellipses - countOfKind(Subscript(NewAxis()).index());
    if (ellipses > 1) return fail(FailureKind::InvalidArgument, "An index can hold only one '...'.");

    ViewBuilder view(tensor);
    int axis = 0;
    for (const Subscript& subscript : subscripts) {
        if (std::holds_alternative<NewAxis>(subscript)) {
            view.add(1, 0);
        } else if (std::holds_alternative<OtherAxes>(subscript)) {
            for (Index left = tensor.rank() - named; left > 0; --left) view.keep(axis++);
        } else if (axis == tensor.rank()) {
            return fail(FailureKind::CoordinateRankMismatch, "The shape {} has {}, but got {}.",
                        tupleText(tensor.shape()), countText(tensor.rank(), "axis", "axes"),
                        countText(named, "index", "indices"));
        } else if (const auto* slice = std::get_if<Slice>(&subscript)) {
            if (slice->step == 0) return fail(FailureKind::InvalidArgument, "The step of a slice cannot be 0.");
            view.slice(axis++, *slice);
        } else {
            const Index given = std::get<Index>(subscript);
            const Index extent = tensor.shape()[axis];
            if (given < -extent || given >= extent) {
                return fail(FailureKind::CoordinateOutOfBounds, "Index {} is outside axis {}, whose extent is {}.",
                            given, axis, extent);
            }
            view.moveAlong(axis++, given < 0 ? given + extent : given);
        }
    }
    while (axis < tensor.rank()) view.keep(axis++);
    return std::move(view).finish();
}

Result<Tensor> cellAtFlat(const Tensor& tensor, Index flat) {
    const Index count = tensor.count();
    if (flat < -count || flat >= count) {
        return fail(FailureKind::IndexOutOfBounds, "The flat index {} is out of bounds for a tensor of {}.", flat,
                    countText(count, "element"));
    }
    const Coordinate coordinate = coordinateOf(flat < 0 ? flat + count : flat, tensor.shape());
    return index(tensor, {coordinate.begin(), coordinate.end()});
}

Result<Tensor> flip(const Tensor& tensor, const std::vector<Index>& axes) {
    const std::vector<bool> flipped = TRY(markedAxes(axes, tensor.rank()));
    ViewBuilder view(tensor);
    for (int axis = 0; axis < tensor.rank(); ++axis) view.slice(axis, {.step = flipped[axis] ? -1 : 1});
    return std::move(view).finish();
}

Result<Tensor> squeeze(const Tensor& tensor, const std::vector<Index>& axes) {
    const std::vector<bool> dropped = TRY(markedAxes(axes, tensor.rank()));
    ViewBuilder view(tensor);
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        if (!dropped[axis]) {
            view.keep(axis);
        } else if (tensor.shape()[axis] != 1) {
            return fail(FailureKind::InvalidArgument,
                        "Axis {} has extent {}; only an axis of extent 1 can be squeezed out.", axis,
                        tensor.shape()[axis]);
        }
    }
    return std::move(view).finish();
}

Result<Tensor> unsqueeze(const Tensor& tensor, const std::vector<Index>& axes) {
    TRY(checkRank(tensor.rank() + std::ssize(axes)));
    ViewBuilder view(tensor);
    int old = 0;
    for (const bool isNew : TRY(markedAxes(axes, tensor.rank() + std::ssize(axes)))) {
        if (isNew) {
            view.add(1, old < tensor.rank() ? tensor.shape()[old] * tensor.layout.strides[old] : 1);
        } else {
            view.keep(old++);
        }
    }
    return std::move(view).finish();
}

Tensor narrow(const Tensor& tensor, int axis, Index first, Index end) {
    std::vector<Subscript> subscripts(axis, Slice());
    subscripts.emplace_back(Slice{first, end});
    return *index(tensor, subscripts);
}

Result<Tensor> broadcastTo(const Tensor& tensor, Shape shape) {
    const Index added = std::ssize(shape) - tensor.rank();
    for (int axis = 0; added >= 0 && axis < tensor.rank(); ++axis) {
        if (shape[added + axis] == -1) shape[added + axis] = tensor.shape()[axis];
    }
    TRY(checkedCount(shape));
    TRY(checkBroadcastsTo(tensor.shape(), shape));
    Tensor view = tensor;
    view.layout = broadcastLayout(tensor.layout, shape);
    view.axes.insert(view.axes.begin(), added, {kNewAxis});
    identifyNewAxes(view.axes);
    return view;
}

Result<Tensor> diagonal(const Tensor& tensor, Index offset, Index firstAxis, Index secondAxis) {
    const std::vector<bool> used = TRY(markedAxes({firstAxis, secondAxis}, tensor.rank()));
    int shifted = *checkedAxis(secondAxis, tensor.rank());
    int other = *checkedAxis(firstAxis, tensor.rank());
    if (offset < 0) std::swap(shifted, other);
    const Index shift = std::abs(std::max(offset, -kLargestIndex));
    const Index length = std::clamp<Index>(tensor.shape()[shifted] - shift, 0, tensor.shape()[other]);

    ViewBuilder view(tensor);
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        if (!used[axis]) view.keep(axis);
    }
    if (length > 0) view.moveAlong(shifted, shift);
    view.add(length, tensor.layout.strides[shifted] + tensor.layout.strides[other]);
    return std::move(view).finish();
}

Result<Tensor> unfold(const Tensor& tensor, Index axis, Index size, Index step) {
    const int unfolded = TRY(checkedAxis(axis, tensor.rank()));
    const Index extent = tensor.shape()[unfolded];
    if (step < 1) return fail(FailureKind::InvalidArgument, "The step is {}; it must be 1 or more.", step);
    if (size < 0 || size > extent) {
        return fail(FailureKind::InvalidArgument, "A window of {} does not fit axis {}, whose extent is {}.", size,
                    unfolded, extent);
    }
    const Index stride = tensor.layout.strides[unfolded];
    ViewBuilder view(tensor);
    for (int old = 0; old < tensor.rank(); ++old) {
        if (old == unfolded) {
            view.keep(old, std::min(extent - size, kLargestIndex - 1) / step + 1, stride * std::min(step, extent));
        } else {
            view.keep(old);
        }
    }
    view.add(size, stride);
    return std::move(view).finish();
}

Status checkAddresses(const Layout& layout) {
    double furthest = std::abs(static_cast<double>(layout.offset));
    for (int axis = 0; axis < layout.rank(); ++axis) {
        furthest += std::abs(static_cast<double>(layout.strides[axis])) *
                    static_cast<double>(std::max<Index>(layout.shape[axis] - 1, 1));
    }
    if (furthest <= 0x1p58) return {};
    return fail(FailureKind::InvalidArgument, "These strides reach {:.3g} elements away, and the limit is 2^58.",
                furthest);
}

Result<Tensor> asStrided(const Tensor& tensor, Layout layout) {
    if (layout.strides.size() != layout.shape.size()) {
        return fail(FailureKind::InvalidArgument, "The shape {} and the strides {} must have as many entries.",
                    tupleText(layout.shape), tupleText(layout.strides));
    }
    TRY(checkedCount(layout.shape));
    TRY(checkAddresses(layout));
    Tensor view = tensor;
    if (layout.rank() != tensor.rank()) view.axes = plainAxes(layout.rank());
    view.layout = std::move(layout);
    return view;
}

Result<Tensor> reinterpret(const Tensor& tensor, DType dtype) {
    if (tensor.node->bytes() == kLargestIndex)
        return fail(FailureKind::InvalidShape, "The storage counts more than 2^63 - 1 bytes.");
    Tensor view = tensor;
    view.dtype = dtype;
    const Index from = sizeOf(tensor.dtype);
    const Index to = sizeOf(dtype);
    view.fill = from == to ? Scalar(dtype, tensor.fill.data()) : Scalar::zero(dtype);
    if (from == to) return view;

    Layout& layout = view.layout;
    if (layout.rank() == 0 || (layout.strides.back() != 1 && layout.shape.back() != 1)) {
        return fail(FailureKind::NotViewable, "{} and {} differ in size, so the last axis must be contiguous.",
                    nameOf(tensor.dtype), nameOf(dtype));
    }
    bool divides = true;
    const auto rescale = [&](Index& cells) {
        divides &= cells * from % to == 0;
        cells = cells * from / to;
    };
    rescale(layout.shape.back());
    rescale(layout.offset);
    std::for_each(layout.strides.begin(), layout.strides.end() - 1, rescale);
    layout.strides.back() = 1;
    if (!divides) {
        return fail(FailureKind::NotViewable,
                    "The last extent, the other strides and the offset must all be multiples of {} to be seen as {}.",
                    to / from, nameOf(dtype));
    }
    TRY(checkedCount(layout.shape));
    return view;
}

Result<Shape> resolvedShape(Shape shape, Index count) {
    const std::string asked = tupleText(shape);
    if (std::ranges::count(shape, -1) > 1)
        return fail(FailureKind::InvalidShape, "Only one extent of {} can be -1.", asked);
    const auto open = std::ranges::find(shape, -1);
    if (open != shape.end()) *open = 1;
    const Index known = TRY(checkedCount(shape));
    if (open != shape.end() && known > 0 && count % known == 0) {
        *open = count / known;
    } else if (open != shape.end() || known != count) {
        return fail(FailureKind::InvalidShape, "{} cannot fill the shape {}.", countText(count, "element"), asked);
    }
    return shape;
}

Result<Tensor> viewAs(const Tensor& tensor, const Shape& shape) {
    std::variant<Layout, Unmergeable> reshaped = reshapedLayout(tensor.layout, shape);
    if (const auto* axes = std::get_if<Unmergeable>(&reshaped)) {
        const Strides& strides = tensor.layout.strides;
        return fail(FailureKind::NotViewable,
                    "Axes {0} and {1} cannot merge: the stride of axis {0} is {2}, not {3} × {4} = {5}.", axes->outer,
                    axes->inner, strides[axes->outer], tensor.shape()[axes->inner], strides[axes->inner],
                    tensor.shape()[axes->inner] * strides[axes->inner]);
    }
    return Tensor{tensor.node, tensor.dtype,   std::get<Layout>(std::move(reshaped)),
                  tensor.fill, tensor.workers, reshapedAxes(tensor, shape)};
}

}  // namespace stridescope::ops
