#include <fmt/format.h>

#include <algorithm>

#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/write.h"
#include "engine/python/flips.h"
#include "engine/values/plain_values.h"

namespace stridescope::table {
namespace {

/// As in NumPy, naming one cell reads it: a later write does not change the result.
Result<Value> readOrTargeted(Call& call, const Tensor& cell) {
    if (call.context().isWriteTarget) return Value{cell};
    call.operation().operands.back() = {call.operation().label, cell};
    call.note("A copy of one cell, since every axis has an integer index.");
    return Value{ops::clone(cell)};
}

Result<Value> runIndex(Call& call) {
    const std::vector<ops::Subscript> subscripts = TRY(subscriptsOf(call.value("index")));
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
    const std::vector<ops::Subscript> subscripts = TRY(subscriptsOf(call.value("index")));
    if (subscripts.size() == 1 && std::holds_alternative<Index>(subscripts.front())) {
        return readOrTargeted(call, TRY(ops::cellAtFlat(x, std::get<Index>(subscripts.front()))));
    }
    const Result<Tensor> flat = ops::viewAs(x, {x.count()});
    if (!flat || !call.context().isWriteTarget) {
        return fail(FailureKind::InvalidArgument,
                    "x.flat takes one integer here. For a slice of the flat order, use x.flatten()[...].");
    }
    return valueOf(ops::index(*flat, subscripts));
}

Result<Value> runWrite(Call& call) {
    const Tensor values = TRY(call.tensor("values"));
    return valueOf(ops::write(*call.value("target").as<Tensor>(), values));
}

/// A term for each of the subscripts between the brackets.
std::vector<Term> subscriptTerms(Site& site) {
    const Term& index = site["index"];
    if (index.value.as<Sequence>() == nullptr) return {index};
    return index.items.empty() ? site.writer.literal(index.value).items : index.items;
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
    const Term sliced = takesAll && !flips.empty() ? x : x.then(fmt::format("[{}]", fmt::join(subscripts, ", ")));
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

Term emitIndex(Site& site) {
    const std::vector<Term> index = subscriptTerms(site);
    if (site.writer.isTorch() && !index.empty()) return copiedIfRead(site, torchIndexTerm(site["x"], index));
    return copiedIfRead(site, site["x"].then("[" + python::sequenceTerm(index).loose() + "]"));
}

Term emitFlatIndex(Site& site) {
    const std::vector<Term> index = subscriptTerms(site);
    if (index.empty()) return emitIndex(site);
    const Term& x = site["x"];
    const Term& position = index.front();
    if (!site.writer.isTorch()) return x.then(".flat[" + position.text + "]");
    if (position.number() == nullptr) return x.then(".view(-1)[" + position.text + "]");
    const Index flat = position.number()->toInteger();
    const Coordinate cell = coordinateOf(flat < 0 ? flat + x.tensor()->count() : flat, x.tensor()->shape());
    return copiedIfRead(site, x.then("[" + python::looseIntegers(cell) + "]"));
}

/// Emits the right side of a write, in a form that the library stores as we do.
Term emitWrittenValues(Site& site) {
    Writer& writer = site.writer;
    const Tensor& target = site.result();
    Term values = site["values"];
    if (const Scalar* number = values.number()) {
        const Scalar stored = number->as(target.dtype);
        const bool isChanged = stored.isInfinite() || (isFloat(number->dtype()) && !isFloat(target.dtype));
        return isChanged ? python::numberTerm(stored) : values;
    }
    if (values.tensor() == nullptr) return writer.isTorch() ? writer.asTensor(values, target.dtype) : values;
    const Tensor& given = *site["values"].tensor();
    // The right side is read whole before the first cell changes, which PyTorch does not see to.
    if (writer.isTorch() && given.storageId() == target.storageId()) values = writer.copy(values);
    // NumPy would take a single cell for a Python number, and refuse one that does not fit.
    if (!writer.isTorch() && given.rank() == 0 && isInteger(target.dtype))
        values = writer.asTensor(values, target.dtype);
    if (given.rank() <= target.rank()) return values;
    return values.method("reshape", python::looseIntegers({given.shape().end() - target.rank(), given.shape().end()}));
}

}  // namespace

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
    static const Function kWrite(FunctionGroup::Copy, "write(target, values)", {}, {}, runWrite, emitWrittenValues);
    return kWrite;
}

}  // namespace stridescope::table
