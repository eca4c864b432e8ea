#include "engine/cache/address_space.h"

#include <algorithm>

#include "engine/ops/node.h"

namespace stridescope {

Index AddressSpace::Region::bytesOf(int leaf) const {
    return plan ? saturatedProduct(plan->elementsOf(leaf), elementSize) : tensor.node->bytes();
}

Result<int> AddressSpace::add(const Tensor& tensor, const BandPlanPtr& alignedTo) {
    const auto same = std::ranges::find_if(regions_, [&](const Region& region) {
        return !region.isAlignedCopy && region.tensor.storageId() == tensor.storageId();
    });
    if (!alignedTo && same != regions_.end()) return static_cast<int>(same - regions_.begin());

    Region region{tensor, alignedTo ? alignedTo : tensor.node->plan(), alignedTo != nullptr,
                  sizeOf(alignedTo ? tensor.dtype : tensor.node->dtype())};
    for (int leaf = 0; leaf < (region.plan ? region.plan->leafCount() : 1); ++leaf) {
        const Index bytes = std::max<Index>(region.bytesOf(leaf), 1);
        if (bytes > kLargestIndex - alignment_ - end_)
            return fail(FailureKind::LimitExceeded,
                        "The storages together pass the 2^63 bytes that the model addresses.");
        region.bases.push_back(end_);
        end_ += roundUp(bytes, alignment_);
    }
    regions_.push_back(std::move(region));
    return static_cast<int>(regions_.size()) - 1;
}

AddressSpace::Piece AddressSpace::pieceAt(int region, Index byte) const {
    const Region& in = regions_[region];
    if (!in.plan) return {in.bases.front(), 0, kLargestIndex};
    const Index flat = byte / in.elementSize;
    const BandCell cell = in.plan->cellOf(flat);
    const Index plane = in.plan->leaves()[cell.leaf].rows * in.plan->geometry().width;
    const Index inPlane = cell.local % plane;
    return {in.bases[cell.leaf] + (cell.local - inPlane) * in.elementSize, (flat - inPlane) * in.elementSize,
            (flat - inPlane + plane) * in.elementSize};
}

AddressSpace::Place AddressSpace::placeOf(std::uint64_t address) const {
    const auto region =
        std::ranges::upper_bound(regions_, address, {}, [](const Region& of) { return of.bases.front(); }) - 1;
    const auto base = std::ranges::upper_bound(region->bases, address) - 1;
    return {static_cast<int>(region - regions_.begin()), static_cast<int>(base - region->bases.begin()),
            static_cast<Index>(address - *base)};
}

double AddressSpace::shareOf(const Place& place) const {
    const Region& in = regions_[place.region];
    const Index before = in.plan ? in.plan->firstStepOf(place.leaf) * in.elementSize : 0;
    const Index all = in.isAlignedCopy ? in.tensor.bytes() : in.tensor.node->bytes();
    return std::min(static_cast<double>(before + place.byte) / static_cast<double>(std::max<Index>(all, 1)), 1.0);
}

Index AddressSpace::storageByteOf(const Place& place) const {
    const Region& in = regions_[place.region];
    if (!in.plan) return place.byte;
    const Index flat = in.plan->flatIndexOf({place.leaf, place.byte / in.elementSize});
    return (in.isAlignedCopy ? in.tensor.layout.addressAt(flat) : flat) * in.elementSize + place.byte % in.elementSize;
}

std::optional<std::uint64_t> AddressSpace::addressOf(int region, Index storageByte) const {
    const Region& in = regions_[region];
    if (storageByte < 0 || storageByte >= in.tensor.node->bytes()) return std::nullopt;
    Index byte = storageByte;
    if (in.isAlignedCopy) {
        const std::vector<Coordinate> found = in.tensor.layout.coordinatesAt(storageByte / in.elementSize);
        if (found.empty()) return std::nullopt;
        byte = flatIndexOf(found.front(), in.tensor.shape()) * in.elementSize;
    }
    const Piece piece = pieceAt(region, byte);
    return piece.address + (byte - piece.first);
}

}  // namespace stridescope
