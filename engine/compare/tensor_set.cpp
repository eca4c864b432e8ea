#include "engine/compare/tensor_set.h"

#include <fmt/format.h>

#include "engine/core/text.h"

namespace stridescope {

TensorSet TensorSet::of(const io::TensorFilePtr& file, int workers) {
    TensorSet set;
    for (const io::Member& member : file->members()) {
        set.names.push_back(member.name);
        set.shapes.push_back(member.shape);
    }
    set.load = [=](std::size_t position, RunControl& control) { return file->load(position, workers, control); };
    return set;
}

TensorSet TensorSet::of(std::string name, Result<Tensor> tensor) {
    TensorSet set{{std::move(name)}, {tensor ? tensor->shape() : Shape()}};
    set.load = [only = std::move(tensor)](std::size_t, RunControl&) { return only; };
    return set;
}

Result<HeldTensor> TensorSet::hold(std::size_t position, RunControl& control) const {
    return hold(position, {}, control);
}

Result<HeldTensor> TensorSet::hold(std::size_t position, const PairedView& view, RunControl& control) const {
    return stridescope::hold(TRY(view.of(TRY(load(position, control)))), control);
}

std::string TensorSet::namesText(const std::vector<std::size_t>& positions) const {
    const Index named = positions.size() <= 4 ? std::ssize(positions) : 3;
    std::vector<std::string> items;
    for (const std::size_t position : std::span(positions).first(named)) items.push_back(names[position]);
    if (named < std::ssize(positions)) items.push_back(groupedText(std::ssize(positions) - named) + " more");
    return listText(items);
}

Result<std::array<HeldTensor, 2>> holdPair(const TensorSet& references, const TensorSet& suspects,
                                           const Pairing::Pair& pair, RunControl& control) {
    HeldTensor reference = TRY(references.hold(pair.reference, pair.referenceView, control));
    HeldTensor suspect = TRY(suspects.hold(pair.suspect, pair.suspectView, control));
    return std::array{std::move(reference), std::move(suspect)};
}

}  // namespace stridescope
