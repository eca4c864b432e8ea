#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/lookup.h"
#include "engine/ops/write.h"
#include "engine/python/flips.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/relayout.h"
#include "engine/traversal/result_order.h"
#include "engine/values/plain_values.h"

namespace stridescope::table {
namespace {

/// The items between the brackets.
std::span<const Value> itemsOf(const Value& index) {
    const auto* tuple = index.as<Sequence>();
    return tuple != nullptr && !tuple->isList ? index.itemsOrSelf() : std::span(&index, 1);
}

/// A tensor of one integer, without axes, counts as that integer. NumPy counts only its scalars so.
bool picks(const Value& item) {
    const auto* tensor = item.as<Tensor>();
    if (tensor == nullptr) return item.as<Sequence>() != nullptr;
    return tensor->rank() > 0 || !isInteger(tensor->dtype) || (item.library == Dialect::NumPy && !item.isNumPyScalar);
}

Result<ops::Subscript> plainSubscript(Call& call, const Value& item) {
    const auto* slice = item.as<SliceValue>();
    if (call.library() == Dialect::Torch && slice != nullptr && slice->step.value_or(1) < 0)
        return call.at("index",
                       fail(FailureKind::InvalidArgument, "PyTorch has no negative steps. Use flip, which copies."));
    return subscriptOf(TRY(call.context().plain({item})).value);
}

Result<std::vector<ops::Subscript>> plainSubscripts(Call& call) {
    std::vector<ops::Subscript> subscripts;
    for (const Value& item : itemsOf(call.value("index"))) subscripts.push_back(TRY(plainSubscript(call, item)));
    return subscripts;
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
        if (isAlone && call_.library() == Dialect::Torch && item.as<Sequence>() != nullptr &&
            item.as<Sequence>()->depth > 1)
            return fail(FailureKind::InvalidArgument,
                        "PyTorch takes a list of lists for several indices. Make it a tensor, or a tuple.");
        const std::string text = isAlone ? "index" : fmt::format("index[{}]", position);
        const auto* tensor = item.as<Tensor>();
        Argument made =
            TRY(call_.evaluate(tensor == nullptr ? fmt::format("tensor({0}, None if len({0}) else int64)", text)
                               : tensor->plan()  ? "gather(" + text + ")"
                                                 : text));
        const Derivation* listed = call_.argument("index").derivation.get();
        const Derivation* part =
            isAlone || listed->kind != Derivation::Kind::Sequence ? nullptr : listed->parts[position].get();
        if (!isAlone)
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
        if (!isMask(given)) return addIndices(given.label, tensor);
        if (tensor.rank() == 0) return fail(FailureKind::InvalidArgument, "A mask without axes is not offered.");
        for (int axis = 0; axis < tensor.rank(); ++axis) {
            if (tensor.shape()[axis] != x_.shape()[ownAxis_ + axis])
                return axesDisagree(x_.shape(), ownAxis_ + axis, tensor.shape(), axis);
        }
        TRY(call_.assign("mask", given));
        const Argument coordinates = TRY(call_.evaluate("argwhere(mask)"));
        for (Index axis = 0; axis < tensor.rank(); ++axis)
            TRY(addIndices(fmt::format("{}[:, {}]", coordinates.label, axis),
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

/// PyTorch orders the result's axes as it does for pointwise operands: the source, and then the indices.
Permutation torchOrderOf(const ops::Picking& picking) {
    std::vector<Layout> layouts{
        Port::along(picking.tensor.layout, picking.tensor.dtype, picking.extents, picking.axes).layout};
    for (const ops::Picking::Indices& indices : picking.indices) {
        std::vector<int> axes(picking.extents.size(), Port::kNoAxis);
        std::iota(axes.begin() + indices.lastLoop + 1 - indices.tensor.rank(), axes.begin() + indices.lastLoop + 1, 0);
        layouts.push_back(Port::along(indices.tensor.layout, DType::Int64, picking.extents, axes).layout);
    }
    return orderOfResult(Dialect::Torch, layouts);
}

Result<Value> runLookup(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const ops::Picking picking = TRY(PickingReader(call, x).read());
    TRY(call.tensor("x"));
    call.operation().operands.back().tensor = picking.tensor;
    call.note("A copy: indices in a list, a tensor or a mask have no stride.");
    const bool isTorch = call.rules().layout == Dialect::Torch;
    if (!isTorch) noteFreeStrides(call);
    return Value{
        .content = TRY(ops::lookUp(picking, call.context().control, isTorch ? torchOrderOf(picking) : Permutation())),
        .isNumPyScalar = picking.extents.empty() && call.library() == Dialect::NumPy};
}

/// As in NumPy, naming one cell reads it: a later write does not change the result. In PyTorch it is a view.
Result<Value> readOrTargeted(Call& call, const Tensor& cell) {
    if (call.context().isWriteTarget || (call.library() == Dialect::Torch && !cell.plan())) return Value{cell};
    call.operation().operands.back() = {call.operation().label, cell};
    call.note("A copy of one cell, since every axis has an integer index. In PyTorch it would be a view.");
    return Value{.content = ops::clone(cell), .isNumPyScalar = call.library() == Dialect::NumPy};
}

Result<Value> runIndex(Call& call) {
    if (picksCells(call.value("index"))) return runLookup(call);
    const std::vector<ops::Subscript> subscripts = TRY(plainSubscripts(call));
    const bool allIntegers =
        std::ranges::all_of(subscripts, [](const ops::Subscript& one) { return std::holds_alternative<Index>(one); });
    const bool isOneCell = allIntegers && std::ssize(subscripts) >= call.value("x").as<Tensor>()->rank();
    const Tensor view = TRY(ops::index(TRY(isOneCell ? call.tensor("x") : call.dense("x")), subscripts));
    if (isOneCell) return readOrTargeted(call, view);
    call.note("A view: an index moves the offset, and a step multiplies the stride.");
    return Value{view};
}

Result<Value> runFlatIndex(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    const bool isPlain = !picksCells(call.value("index"));
    const std::vector<ops::Subscript> subscripts = isPlain ? TRY(plainSubscripts(call)) : std::vector<ops::Subscript>();
    if (subscripts.size() == 1 && std::holds_alternative<Index>(subscripts.front())) {
        TRY(call.set("index", {Scalar(std::get<Index>(subscripts.front()))}));
        return readOrTargeted(call, TRY(ops::cellAtFlat(x, std::get<Index>(subscripts.front()))));
    }
    const Result<Tensor> flat = ops::viewAs(x, {x.count()});
    if (!flat || !isPlain || !call.context().isWriteTarget) {
        return fail(FailureKind::InvalidArgument,
                    "x.flat takes one integer here. For more of the flat order, use x.flatten()[...].");
    }
    return valueOf(ops::index(*flat, subscripts));
}

/// Returns the right side of a write. Lists go straight into the target's dtype, so that no digit is lost on the way.
Result<Tensor> writtenValues(Call& call) {
    if (call.value("values").as<Sequence>() != nullptr) TRY(call.replace("values", "tensor(values, x.dtype)"));
    return call.tensor("values");
}

Result<Value> runWrite(Call& call) {
    return valueOf(ops::write(*call.value("x").as<Tensor>(), TRY(writtenValues(call))));
}

Result<Value> runPut(Call& call) {
    const Tensor x = *call.value("x").as<Tensor>();
    // If a mask gets the same values for all its cells, that is a select over the whole of x, and needs no indices.
    const auto* mask = call.value("index").as<Tensor>();
    const auto* values = call.value("values").as<Tensor>();
    if (mask != nullptr && mask->dtype == DType::Bool && mask->rank() <= x.rank() &&
        std::ranges::equal(mask->shape(), std::span(x.shape()).first(mask->rank())) &&
        (values != nullptr ? values->count() == 1 || values->rank() <= x.rank() - mask->rank()
                           : call.value("values").as<Scalar>() != nullptr)) {
        return call.expand(fmt::format(
            "x[...] = masked_fill(x, index{}, values); x",
            mask->rank() == x.rank() ? "" : fmt::format("[(...,) + (None,) * {}]", x.rank() - mask->rank())));
    }
    const ops::Picking picking = TRY(PickingReader(call, x).read());
    return valueOf(ops::write(picking, TRY(writtenValues(call)), call.context().control));
}

/// A term for each of the subscripts between the brackets.
std::vector<Term> subscriptTerms(Site& site) {
    const Term& index = site["index"];
    const auto* tuple = index.value.as<Sequence>();
    if (tuple == nullptr || tuple->isList) return {index};
    std::vector<Term> terms = index.items;
    for (std::size_t k = terms.size(); k < tuple->items->size(); ++k) {
        const Value& item = (*tuple->items)[k];
        terms.push_back(item.as<Tensor>() != nullptr ? python::standingFor(index.then(fmt::format("[{}]", k)), item)
                                                     : site.writer.literal(item));
    }
    return terms;
}

Term subscripted(const Term& x, std::string_view index) {
    Term term = x.then(fmt::format("[{}]", index));
    term.isSubscript = true;
    return term;
}

/// The subscript that takes the same cells of an axis as a slice with a negative step, but forwards.
std::string forwardSlice(const Layout& chosen, Index extent) {
    if (chosen.count() == extent) return ":";
    if (chosen.count() == 0) return ":0";
    const std::string bounds = fmt::format("{}:{}", chosen.reach().lowest, chosen.offset + 1);
    const Index step = -chosen.strides.front();
    return chosen.count() > 1 && step != 1 ? fmt::format("{}:{}", bounds, step) : bounds;
}

/// PyTorch slices forwards only, so it takes the same cells in that order and flips them.
Term torchIndexTerm(const Term& x, std::span<const Term> index) {
    const Layout& layout = x.tensor()->layout;
    const auto takesAxis = [](const Term& term) { return !term.value.as<None>() && !term.value.as<Ellipsis>(); };
    std::vector<std::string> subscripts;
    std::vector<Index> flips;
    Index from = 0;
    Index to = 0;
    for (const Term& term : index) {
        subscripts.push_back(term.text);
        const auto* slice = term.value.as<SliceValue>();
        if (slice != nullptr && slice->step.value_or(1) < 0) {
            const Layout chosen = *positionsOf(layout.shape[from], term.value);
            subscripts.back() = forwardSlice(chosen, layout.shape[from]);
            // A flip that moves no cell would only make a copy of the view.
            if (chosen.count() > 1 && layout.strides[from] != 0) flips.push_back(to);
        }
        const Index skipped = term.value.as<Ellipsis>() ? layout.rank() - std::ranges::count_if(index, takesAxis) : 0;
        from += takesAxis(term) ? 1 : skipped;
        to += slice != nullptr || term.value.as<None>() ? 1 : skipped;
    }
    const bool takesAll =
        std::ranges::all_of(subscripts, [](const std::string& text) { return text == ":" || text == "..."; });
    const Term sliced = takesAll && !flips.empty() ? x : subscripted(x, fmt::format("{}", fmt::join(subscripts, ", ")));
    return flips.empty() ? sliced : python::torchFlip(sliced, python::looseIntegers(flips), x.dtype());
}

/// Naming one cell reads it here and in NumPy, but gives a view in PyTorch, which is copied if a later line could see
/// that.
Term copiedIfRead(Site& site, const Term& indexed) {
    const python::Survey& survey = site.writer.survey();
    const Tensor& source = *site["x"].tensor();
    const Tensor& result = site.result();
    const bool isRead = result.rank() == 0 && source.storageId() != result.storageId();
    const bool isSeenLater = survey.isWritten(source) || survey.isWritten(result) || survey.showsLayout(result);
    return site.writer.isTorch() && isRead && isSeenLater ? site.writer.copy(indexed) : indexed;
}

/// Emits an index that picks cells, unless the library would put their axes elsewhere.
std::optional<Term> emitPicked(Site& site) {
    std::vector<Term> index = subscriptTerms(site);
    const auto has = [&](const auto& test) { return std::ranges::any_of(index, test, &Term::value); };
    if (site.writer.isTorch() && has([](const Value& item) {
            return item.as<SliceValue>() != nullptr && item.as<SliceValue>()->step.value_or(1) < 0;
        }))
        return site.decline("PyTorch has no negative steps.");
    const bool hasSlices = has([](const Value& item) {
        return item.as<SliceValue>() != nullptr || item.as<None>() != nullptr || item.as<Ellipsis>() != nullptr;
    });
    if (site.writer.isTorch() != (site.call.library == Dialect::Torch) && hasSlices && has([](const Value& item) {
            return item.as<Scalar>() != nullptr || (item.as<Tensor>() != nullptr && !picks(item));
        }))
        return site.decline(
            "NumPy and PyTorch order the axes differently where an index has integers, slices and lists.");
    for (Term& item : index) {
        const bool isByteMask =
            item.tensor() != nullptr && item.dtype() == DType::UInt8 && site.call.library == Dialect::Torch;
        if (item.tensor() != nullptr && item.dtype() != DType::Bool)
            item = site.writer.asTensor(item, isByteMask ? DType::Bool : DType::Int64);
        if (site.writer.isTorch() && item.value.as<Sequence>() != nullptr && item.value.as<Sequence>()->depth > 1)
            item = site.writer.call("tensor", item.text);
    }
    const bool isOneTuple =
        index.size() == 1 && index.front().text.starts_with('(') && index.front().value.as<Sequence>() != nullptr;
    return subscripted(site["x"], python::sequenceTerm(index).loose() + (isOneTuple ? "," : ""));
}

std::optional<Term> emitIndex(Site& site) {
    if (picksCells(site["index"].value)) return emitPicked(site);
    std::vector<Term> index = subscriptTerms(site);
    if (site.writer.isTorch() && !index.empty()) return copiedIfRead(site, torchIndexTerm(site["x"], index));
    // Without "...", NumPy would read the one cell that PyTorch views.
    const bool hasEllipsis =
        std::ranges::any_of(index, [](const Term& term) { return term.value.as<Ellipsis>() != nullptr; });
    if (site.call.library == Dialect::Torch && site.result().rank() == 0 && !hasEllipsis &&
        site.writer.survey().isWritten(site.result()))
        index.push_back({"..."});
    return copiedIfRead(site, subscripted(site["x"], python::sequenceTerm(index).loose()));
}

std::optional<Term> emitFlatIndex(Site& site) {
    const std::vector<Term> index = subscriptTerms(site);
    if (index.empty()) return emitIndex(site);
    const Term& x = site["x"];
    const Term& position = index.front();
    if (!site.writer.isTorch()) return subscripted(x.then(".flat"), position.text);
    if (position.number() == nullptr)
        return torchIndexTerm(
            python::standingFor(x.then(".view(-1)"), {*ops::viewAs(*x.tensor(), {x.tensor()->count()})}), index);
    const Index flat = position.number()->toInteger();
    const Coordinate cell = coordinateOf(flat < 0 ? flat + x.tensor()->count() : flat, x.tensor()->shape());
    return copiedIfRead(site, subscripted(x, python::looseIntegers(cell)));
}

/// Emits the right side of a write, in a form that the library stores as we do.
Term storableValues(Site& site) {
    Writer& writer = site.writer;
    const Tensor& target = *site["x"].tensor();
    Term values = site["values"];
    if (const Scalar* number = values.number()) {
        const Scalar stored = number->as(target.dtype);
        const bool isChanged = stored.isInfinite() || (isFloat(number->dtype()) && !isFloat(target.dtype));
        return isChanged ? python::numberTerm(stored) : values;
    }
    const Tensor& given = *site["values"].tensor();
    // The right side is read whole before the first cell changes, which PyTorch does not see to.
    if (writer.isTorch() && given.storageId() == target.storageId()) values = writer.copy(values);
    // NumPy would take a single cell for a Python number, and refuse one that does not fit.
    if (!writer.isTorch() && given.rank() == 0 && isInteger(target.dtype))
        values = writer.asTensor(values, target.dtype);
    if (given.rank() <= target.rank() || site.call.function == &putFunction()) return values;
    return values.method("reshape", python::looseIntegers({given.shape().end() - target.rank(), given.shape().end()}));
}

/// Whether `target = target + other` may be written with `+=`. An operator in place takes no operand with more axes
/// than its target, and PyTorch's reads cells that it has already changed.
bool worksInPlace(Site& site, const Term& slot) {
    const Term& values = site["values"];
    const Tensor& target = *site["x"].tensor();
    if (values.operands.empty() || values.operands.front().text != slot.text || values.sign == "@" ||
        values.level == python::Level::Comparison || values.tensor() == nullptr)
        return false;
    const Tensor* other = values.operands.back().tensor();
    const bool overlaps = mayOverlap(target.layout) || (other != nullptr && other->storageId() == target.storageId());
    return ops::castsInPlace(values.dtype(), target.dtype) && !(site.writer.isTorch() && overlaps) &&
           (other == nullptr || other->rank() <= values.operands.front().tensor()->rank());
}

/// Emits the statement of a write to these cells.
std::optional<Term> assignment(Site& site, const Term& cells, const Term& values) {
    if (cells.isFlippedCopy || site["x"].isFlippedCopy)
        return site.decline("PyTorch's flip copies, so a write through it would be lost.");
    const bool isName = cells.text.find_first_of(".[(") == std::string::npos;
    const std::string slot = cells.isSubscript ? cells.text : cells.then("[...]").text;
    if (!worksInPlace(site, cells)) return Term{fmt::format("{} = {}", slot, values.text)};
    return Term{
        fmt::format("{} {}= {}", isName ? cells.text : slot, site["values"].sign, site["values"].operands.back().text)};
}

std::optional<Term> emitWrite(Site& site) {
    return assignment(site, site["x"], storableValues(site));
}

std::optional<Term> emitPut(Site& site) {
    const DType dtype = site["x"].dtype();
    if (site.writer.isTorch() && (isFloat8(dtype) || python::isWideUnsigned(dtype)))
        return site.decline(fmt::format("PyTorch does not write {} through a mask or indices.", nameOf(dtype)));
    const std::optional<Term> cells = emitPicked(site);
    Term values = storableValues(site);
    if (const Tensor* given = site["values"].tensor()) {
        if (site.writer.isTorch())
            values = site.writer.asTensor(python::standingFor(values, site["values"].value), dtype);
        if (given->count() == 1 && given->rank() > 0) values = values.method("reshape", "()");
    }
    return cells ? assignment(site, *cells, values) : std::nullopt;
}

}  // namespace

bool picksCells(const Value& index) {
    return std::ranges::any_of(itemsOf(index), picks);
}

const Function& putFunction() {
    static const Function kPut(FunctionGroup::Copy, "write(x, index, values)", {}, {}, runPut, emitPut);
    return kPut;
}

const Function& indexFunction() {
    static const Function kIndex(FunctionGroup::View, "index(x, index)", {}, {}, runIndex, layoutEmitter(emitIndex));
    return kIndex;
}

const Function& flatIndexFunction() {
    static const Function kFlat(FunctionGroup::View, "flat(x, index)", {}, {}, runFlatIndex,
                                layoutEmitter(emitFlatIndex));
    return kFlat;
}

const Function& writeFunction() {
    static const Function kWrite(FunctionGroup::Copy, "write(x, values)", {}, {}, runWrite, emitWrite);
    return kWrite;
}

}  // namespace stridescope::table
