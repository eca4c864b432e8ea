#include "engine/functions/table/index_emitters.h"
#include "engine/functions/table/subscripts.h"
#include "engine/ops/views.h"
#include "engine/python/flips.h"
#include "engine/traversal/relayout.h"
#include "engine/values/plain_values.h"

#include <fmt/format.h>

#include <algorithm>

namespace stridescope::table {

namespace {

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

/// How many axes of x an item of an index takes. An ellipsis counts as none.
Index axesTakenBy(const Site& site, const Value& item) {
    if (item.as<None>() != nullptr || item.as<Ellipsis>() != nullptr) return 0;
    const Result<Tensor> given = item.as<Sequence>() != nullptr ? tensorOf(item, std::nullopt, 1)
                                 : item.as<Tensor>() != nullptr ? *item.as<Tensor>()
                                                                : Tensor();
    const bool isMask =
        given && (given->dtype == DType::Bool || (given->dtype == DType::UInt8 && site.call.library == Dialect::Torch));
    return isMask ? given->rank() : 1;
}

/// PyTorch applies the integers of an index first, while to NumPy they are indices too, and count for where the picked
/// axes go. Rewrites an index for the library whose rule it did not follow, and returns whether it can.
bool translatePlaces(Site& site, std::vector<Term>& index) {
    const auto isInteger = [](const Term& item) {
        return item.number() != nullptr || (item.tensor() != nullptr && item.tensor()->rank() == 0);
    };
    const auto isPicked = [&](const Term& item) { return picks(item.value) && !isInteger(item); };
    const auto isEllipsis = [](const Term& item) { return item.value.as<Ellipsis>() != nullptr; };
    const auto isSlice = [&](const Term& item) { return !isInteger(item) && !isPicked(item); };
    if (std::ranges::none_of(index, isSlice) || std::ranges::none_of(index, isPicked)) return true;
    Index unnamed = site["x"].tensor()->rank();
    for (const Term& item : index) unnamed -= axesTakenBy(site, item.value);

    if (site.writer.isTorch()) {
        for (Term& item : index) {
            if (isInteger(item)) item = item.tensor() != nullptr ? item.then("[None]") : Term{"[" + item.text + "]"};
        }
        return unnamed > 0 || std::none_of(index.begin() + 1, index.end() - 1, isEllipsis);
    }
    if (unnamed == 0) std::erase_if(index, isEllipsis);
    if (std::ranges::none_of(index, isInteger)) return true;
    std::vector<std::string> first;
    for (const Term& item : index) {
        if (isInteger(item) || isEllipsis(item)) {
            first.push_back(item.tensor() != nullptr ? item.method("item").text : item.text);
        } else {
            first.insert(first.end(), axesTakenBy(site, item.value), ":");
        }
    }
    site["x"] = site["x"].then(fmt::format("[{}]", fmt::join(first, ", ")));
    std::erase_if(index, isInteger);
    return true;
}

/// Emits an index that picks cells, unless the library would put their axes elsewhere.
std::optional<Term> emitPicked(Site& site) {
    std::vector<Term> index = subscriptTerms(site);
    const auto has = [&](const auto& test) { return std::ranges::any_of(index, test, &Term::value); };
    if (site.writer.isTorch() && has([](const Value& item) {
            return item.as<SliceValue>() != nullptr && item.as<SliceValue>()->step.value_or(1) < 0;
        }))
        return site.decline("PyTorch has no negative steps.");
    if (site.writer.isTorch() != (site.call.library == Dialect::Torch) && !translatePlaces(site, index))
        return site.decline("NumPy and PyTorch order the axes differently where an empty ... stands between indices.");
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
    if (writer.isTorch() && target.dtype == DType::Float8E4M3) values = writer.asTensor(values, target.dtype);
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

}  // namespace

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

}  // namespace stridescope::table
