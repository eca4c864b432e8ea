#include "engine/functions/table/subscripts.h"
#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/generated.h"
#include "engine/traversal/broadcast.h"
#include "engine/values/plain_values.h"

#include <algorithm>

namespace stridescope::table {

namespace {

Result<ops::Subscript> plainSubscript(Call& call, const Value& item) {
    const auto* slice = item.as<SliceValue>();
    if (call.library() == Dialect::Torch && slice != nullptr && slice->step.value_or(1) < 0)
        return call.at("index",
                       fail(FailureKind::InvalidArgument, "PyTorch has no negative steps. Use flip, which copies."));
    return subscriptOf(TRY(call.context().plain({item})).value);
}

/// Reads an index that picks cells, by NumPy's rules. The index tensors broadcast against each other. Their axes stand
/// in the place of those that they index if those are neighbours, and else in front.
class PickingReader {
public:
    PickingReader(Call& call, const Tensor& x) : call_(call), x_(x) {}

    /// Lists the index tensors as the operands of the call.
    Result<ops::Picking> read() && {
        const std::span<const Value> items = itemsOf(call_.value("index"));
        TRY(checkLimit("indices", std::ssize(items), 2 * limits::kRank));
        std::vector<std::optional<Argument>> tensors;
        Index unnamed = x_.rank();
        for (const Value& item : items) {
            const std::optional<Argument>& tensor =
                tensors.emplace_back(picks(item) ? std::optional(TRY(indexTensor(tensors.size()))) : std::nullopt);
            unnamed -= tensor && isMask(*tensor) ? tensor->value.as<Tensor>()->rank()
                       : item.as<None>() != nullptr || item.as<Ellipsis>() != nullptr ? 0
                                                                                      : 1;
        }
        if (unnamed < 0)
            return fail(FailureKind::CoordinateRankMismatch, "The shape {} has {}, but got indices for {}.",
                        tupleText(x_.shape()), countText(x_.rank(), "axis", "axes"), x_.rank() - unnamed);
        for (std::size_t k = 0; k < items.size(); ++k)
            TRY(tensors[k] ? addPicked(*tensors[k]) : addPlain(items[k], static_cast<int>(unnamed)));
        return finish();
    }

private:
    bool isMask(const Argument& tensor) const {
        const DType dtype = tensor.value.as<Tensor>()->dtype;
        return dtype == DType::Bool || (dtype == DType::UInt8 && call_.library() == Dialect::Torch);
    }

    /// Returns an item of the index as a dense tensor.
    Result<Argument> indexTensor(std::size_t position) {
        const Value& whole = call_.value("index");
        const bool isAlone = itemsOf(whole).data() == &whole;
        const Value item = itemsOf(whole)[position];
        if (isAlone && item.as<Sequence>() != nullptr && item.as<Sequence>()->depth > 1) {
            if (call_.library() == Dialect::Torch)
                return fail(FailureKind::InvalidArgument,
                            "PyTorch takes a list of lists for several indices. Make it a tensor, or a tuple.");
            call_.noteDifference("A list of lists is one index here. PyTorch would take each list for one axis.");
        }
        const std::string text = isAlone ? "index" : fmt::format("index[{}]", position);
        const auto* tensor = item.as<Tensor>();
        Argument made =
            TRY(call_.evaluate(tensor == nullptr ? fmt::format("tensor({0}, None if len({0}) else int64)", text)
                               : tensor->plan()  ? "gather(" + text + ")"
                                                 : text));
        const Derivation* listed = call_.argument("index").derivation.get();
        const Derivation* part =
            isAlone || listed->kind != Derivation::Kind::Sequence ? nullptr : listed->parts[position].get();
        if (!isAlone || tensor == nullptr)
            made.label = tensor == nullptr                                         ? item.text()
                         : part != nullptr && part->kind == Derivation::Kind::Name ? part->text
                                                                                   : fmt::format("index {}", position);
        if (tensor == nullptr) call_.context().operations.back().label = made.label;
        return made;
    }

    /// Notes that an item is picked or, if not, that it parts the picked ones before it from any after it.
    void notePlace(bool isPicked) {
        if (isPicked && !place_) place_ = viewAxis_;
        if (isPicked && isParted_) place_ = 0;
        isParted_ |= !isPicked && place_;
    }

    Status addPlain(const Value& item, int unnamed) {
        const ops::Subscript& subscript = subscripts_.emplace_back(TRY(plainSubscript(call_, item)));
        const bool isInteger = std::holds_alternative<Index>(subscript);
        const int axes = item.as<Ellipsis>() != nullptr ? unnamed : 1;
        // To NumPy an integer is one more index, while PyTorch applies it first.
        if (call_.library() != Dialect::Torch || (!isInteger && axes > 0)) notePlace(isInteger);
        ownAxis_ += item.as<None>() != nullptr ? 0 : axes;
        viewAxis_ += isInteger ? 0 : axes;
        return {};
    }

    Status addPicked(const Argument& given) {
        notePlace(true);
        const Tensor& tensor = *given.value.as<Tensor>();
        if (tensor.dtype == DType::UInt8)
            call_.noteDifference("A uint8 tensor holds indices here. PyTorch would take it for a mask.");
        if (!isMask(given)) return addIndices(given.label, tensor);
        if (tensor.rank() == 0) return fail(FailureKind::InvalidArgument, "A mask without axes is not offered.");
        for (int axis = 0; axis < tensor.rank(); ++axis) {
            if (tensor.shape()[axis] != x_.shape()[ownAxis_ + axis])
                return axesDisagree(x_.shape(), ownAxis_ + axis, tensor.shape(), axis);
        }
        TRY(call_.assign("mask", given));
        const Argument coordinates = TRY(call_.evaluate("hits = argwhere(mask)"));
        for (Index axis = 0; axis < tensor.rank(); ++axis)
            TRY(addIndices(tensor.rank() == 1 ? "hits" : fmt::format("hits[:, {}]", axis),
                           TRY(ops::index(*coordinates.value.as<Tensor>(), {ops::Slice(), axis}))));
        return {};
    }

    Status addIndices(std::string label, const Tensor& tensor) {
        picked_ = TRY(broadcastShapes(picked_, tensor.shape()));
        subscripts_.emplace_back(ops::Slice());
        picking_.indices.push_back({tensor, viewAxis_++, 0, ownAxis_++});
        call_.operation().operands.push_back({std::move(label), tensor});
        return {};
    }

    Result<ops::Picking> finish() {
        const Tensor& view = picking_.tensor = TRY(ops::index(x_, subscripts_));
        for (int axis = 0; axis < view.rank(); ++axis) {
            if (std::ranges::count(picking_.indices, axis, &ops::Picking::Indices::axis) > 0) continue;
            picking_.axes.push_back(axis);
            picking_.extents.push_back(view.shape()[axis]);
        }
        picking_.axes.insert(picking_.axes.begin() + *place_, picked_.size(), Port::kNoAxis);
        picking_.extents.insert(picking_.extents.begin() + *place_, picked_.begin(), picked_.end());
        for (ops::Picking::Indices& indices : picking_.indices)
            indices.lastLoop = *place_ + static_cast<int>(picked_.size()) - 1;
        return std::move(picking_);
    }

    Call& call_;
    const Tensor& x_;
    ops::Picking picking_;
    /// Take the view in which the picked axes are still whole.
    std::vector<ops::Subscript> subscripts_;
    /// The next axis, of x and of that view.
    int ownAxis_ = 0;
    int viewAxis_ = 0;
    /// The shape of the indices, and where its axes go.
    Shape picked_;
    std::optional<int> place_;
    bool isParted_ = false;
};

}  // namespace

std::span<const Value> itemsOf(const Value& index) {
    const auto* tuple = index.as<Sequence>();
    return tuple != nullptr && !tuple->isList ? index.itemsOrSelf() : std::span(&index, 1);
}

bool picks(const Value& item) {
    const auto* tensor = item.as<Tensor>();
    if (tensor == nullptr) return item.as<Sequence>() != nullptr;
    return tensor->rank() > 0 || !isInteger(tensor->dtype) || (item.library == Dialect::NumPy && !item.isNumPyScalar());
}

bool picksCells(const Value& index) {
    return std::ranges::any_of(itemsOf(index), picks);
}

Result<std::vector<ops::Subscript>> plainSubscripts(Call& call) {
    std::vector<ops::Subscript> subscripts;
    for (const Value& item : itemsOf(call.value("index"))) subscripts.push_back(TRY(plainSubscript(call, item)));
    return subscripts;
}

Result<ops::Picking> pickingOf(Call& call, const Tensor& x) {
    return PickingReader(call, x).read();
}

Result<Tensor> lookedUp(Call& call, const ops::Picking& picking, const Permutation& order) {
    return call.isRehearsal() ? ops::full(picking.extents, Scalar::zero(picking.tensor.dtype), 1, order)
                              : ops::lookUp(picking, call.context().control, order);
}

}  // namespace stridescope::table
