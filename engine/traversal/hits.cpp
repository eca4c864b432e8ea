#include "engine/traversal/hits.h"

#include <algorithm>
#include <bit>

namespace stridescope {

Hits::Hits(Shape shape, BufferPtr bits, BufferPtr before)
    : shape_(std::move(shape)),
      bits_(std::move(bits)),
      counts_(std::move(before)),
      before_(reinterpret_cast<const Index*>(counts_->bytes().data()), counts_->bytes().size() / sizeof(Index)) {}

Index Hits::flatOf(Index hit) const {
    if (hit == count()) return countOf(shape_);
    const Index group = std::ranges::upper_bound(before_, hit) - before_.begin() - 1;
    const std::uint64_t* word = words() + group * (kGroupCells / kWordBits);
    Index skipped = hit - before_[group];
    for (; skipped >= std::popcount(*word); ++word) skipped -= std::popcount(*word);
    std::uint64_t rest = *word;
    for (; skipped > 0; --skipped) rest &= rest - 1;
    return (word - words()) * kWordBits + std::countr_zero(rest);
}

// It divides only when a hit has left the range of flat indices within which the position follows from the last one.
void Hits::positionsFrom(Index first, int axis, std::span<Index> positions) const {
    if (positions.empty()) return;
    const Index inner = countOf({shape_.begin() + axis + 1, shape_.end()});
    const Index start = flatOf(first);
    const std::uint64_t* const bits = words();
    Index word = start / kWordBits;
    std::uint64_t rest = bits[word] & ~std::uint64_t{0} << start % kWordBits;
    Index rangeEnd = 0;
    Index shared = 0;
    for (Index& position : positions) {
        while (rest == 0) rest = bits[++word];
        const Index flat = word * kWordBits + std::countr_zero(rest);
        rest &= rest - 1;
        if (flat >= rangeEnd) {
            const Index range = inner == 1 ? shape_[axis] : inner;
            rangeEnd = (flat / range + 1) * range;
            shared = inner == 1 ? rangeEnd - range : flat / inner % shape_[axis];
        }
        position = inner == 1 ? flat - shared : shared;
    }
}

}  // namespace stridescope
