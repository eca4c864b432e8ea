#include <array>
#include <bit>

#include "engine/kernels/cells.h"
#include "engine/kernels/masks.h"
#include "engine/traversal/hits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/masks_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

constexpr Index kWordBits = Hits::kWordBits;
using WordBytes = std::array<std::uint8_t, 8>;

HWY_INLINE std::uint64_t wordOf(const std::uint8_t* cells) {
    const Tag<std::uint8_t> tag;
    std::uint64_t word = 0;
#pragma GCC unroll 4
    for (Index k = 0; k < kWordBits; k += kLanes<std::uint8_t>) {
        WordBytes bits{};
        hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, cells + k), splat<std::uint8_t>(1)), bits.data());
        word |= std::bit_cast<std::uint64_t>(bits) << k;
    }
    return word;
}

/// For each pattern of a vector's bits, the lanes that are set, first. Highway's own compressing store builds such a
/// table anew for each vector, except on AVX-512.
template <typename T>
constexpr auto kSetLanes = [] {
    std::array<std::array<T, kLanes<T>>, 1 << kLanes<T>> table{};
    for (std::size_t pattern = 0; pattern < table.size(); ++pattern) {
        for (std::size_t rest = pattern, k = 0; rest != 0; rest &= rest - 1)
            table[pattern][k++] = std::countr_zero(rest);
    }
    return table;
}();

/// Stores the cells of a whole word whose bits are set, and then some more.
template <typename T>
HWY_INLINE void compressWord(const T* cells, std::uint64_t word, T* out) {
    const Tag<T> tag;
#pragma GCC unroll 8
    for (Index k = 0; k < kWordBits; k += kLanes<T>) {
        const std::uint64_t pattern = word >> k & ((1U << kLanes<T>)-1);
        const auto vector = hn::LoadU(tag, cells + k);
        if constexpr (HWY_TARGET <= HWY_AVX3) {
            const auto bits = std::bit_cast<WordBytes>(pattern);
            hn::StoreU(hn::CompressBits(vector, bits.data()), tag, out);
        } else {
            hn::StoreU(hn::TableLookupLanes(vector, hn::SetTableIndices(tag, kSetLanes<T>[pattern].data())), tag, out);
        }
        out += hwy::PopCount(pattern);
    }
}

template <int kSize>
HWY_NOINLINE void compressCells(const RawCell<kSize>* cells, const std::uint64_t* words, Index first, Index end,
                                RawCell<kSize>* out) {
    for (Index start = first - first % kWordBits; start < end; start += kWordBits) {
        std::uint64_t word = words[start / kWordBits];
        if (start < first) word &= ~std::uint64_t{0} << (first - start);
        const bool isWhole = start + kWordBits <= end;
        if (!isWhole) word &= (std::uint64_t{1} << (end - start)) - 1;
        if constexpr ((kSize == 4 || kSize == 8) && HWY_TARGET != HWY_SCALAR) {
            using T = hwy::UnsignedFromSize<kSize>;
            if (const auto hits = static_cast<Index>(hwy::PopCount(word)); isWhole && hits * kLanes<T> >= kWordBits) {
                compressWord(reinterpret_cast<const T*>(cells + start), word, reinterpret_cast<T*>(out));
                out += hits;
                continue;
            }
        }
        for (; word != 0; word &= word - 1) *out++ = cells[start + std::countr_zero(word)];
    }
}

}  // namespace

Index packBitsOnTarget(const bool* cells, Index count, std::uint64_t* words) {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(cells);
    Index hits = 0;
    for (Index first = 0; first < count; first += kWordBits) {
        std::uint64_t word = 0;
        if (first + kWordBits <= count) {
            word = wordOf(bytes + first);
        } else {
            for (Index k = first; k < count; ++k) word |= std::uint64_t{bytes[k]} << (k - first);
        }
        *words++ = word;
        hits += static_cast<Index>(hwy::PopCount(word));
    }
    return hits;
}

void compressOnTarget(int size, const std::byte* cells, const std::uint64_t* words, Index first, Index end,
                      std::byte* out) {
    withCellSize(size, [=](auto cellSize) {
        using Cell = RawCell<cellSize>;
        compressCells<cellSize>(reinterpret_cast<const Cell*>(cells), words, first, end, reinterpret_cast<Cell*>(out));
    });
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(packBitsOnTarget);
HWY_EXPORT(compressOnTarget);

Index packBits(const bool* cells, Index count, std::uint64_t* words) {
    return HWY_DYNAMIC_DISPATCH(packBitsOnTarget)(cells, count, words);
}

void compress(int size, const std::byte* cells, const std::uint64_t* words, Index first, Index end, std::byte* out) {
    HWY_DYNAMIC_DISPATCH(compressOnTarget)(size, cells, words, first, end, out);
}

}  // namespace stridescope::kernels
#endif
