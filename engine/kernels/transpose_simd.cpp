#include <algorithm>
#include <bit>

#include "engine/kernels/cells.h"
#include "engine/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/transpose_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

/// The arguments of `transpose`. Passed by value, so that no store can be taken to change them.
struct Tile {
    const void* in;
    const Index* columnOffsets;
    Index rows;
    Index columns;
    void* out;
    Index pitch;
};

/// Shuffles work within blocks of 16 bytes. A row of a square is two of them, or one for bytes, whose 32 columns
/// would outnumber the registers and the ways of the cache.
constexpr int sideFor(int size) {
    if (size == 16) return 4;
    if (HWY_TARGET == HWY_SCALAR) return 1;
    return size == 1 ? 16 : HWY_MIN(HWY_MAX_BYTES, 32) / size;
}

template <int kSize>
void transposeCells(Tile tile, Index firstColumn, Index endColumn) {
    auto* out = static_cast<RawCell<kSize>*>(tile.out);
    for (Index column = firstColumn; column < endColumn; ++column) {
        const auto* source = static_cast<const RawCell<kSize>*>(tile.in) + tile.columnOffsets[column];
        for (Index row = 0; row < tile.rows; ++row) out[row * tile.pitch + column] = source[row];
    }
}

#if HWY_TARGET != HWY_SCALAR
template <typename T>
constexpr int kBlockLanes = 16 / sizeof(T);

/// Turns `kRows` rows of `kSide` columns: one square, or two that share registers, side by side or one above the
/// other. Each round is a perfect shuffle of the registers' lanes.
template <typename T, int kSide, int kRows>
HWY_INLINE void turnBlocks(const std::array<const T*, kSide>& columns, Index row, T* out, Index pitch) {
    constexpr int kCount = std::min(kSide, kRows);
    const hn::FixedTag<T, std::max(kSide, kRows)> tag;
    const hn::FixedTag<T, kCount> block;
    std::array<hn::Vec<decltype(tag)>, kCount> vectors;
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) {
        if constexpr (kSide == kCount) {
            vectors[i] = hn::LoadU(tag, columns[i] + row);
        } else {
            vectors[i] =
                hn::Combine(tag, hn::LoadU(block, columns[i + kCount] + row), hn::LoadU(block, columns[i] + row));
        }
    }
    constexpr int kRounds = std::countr_zero(unsigned{kCount});
#pragma GCC unroll 4
    for (int round = 0; round < kRounds; ++round) {
        decltype(vectors) shuffled;
#pragma GCC unroll 8
        for (int i = 0; i < kCount / 2; ++i) {
            shuffled[2 * i] = hn::InterleaveLower(tag, vectors[i], vectors[i + kCount / 2]);
            shuffled[2 * i + 1] = hn::InterleaveUpper(tag, vectors[i], vectors[i + kCount / 2]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < kCount; ++i) vectors[i] = shuffled[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) {
        if constexpr (kRows == kCount) {
            hn::StoreU(vectors[i], tag, out + i * pitch);
        } else {
            hn::StoreU(hn::LowerHalf(block, vectors[i]), block, out + i * pitch);
            hn::StoreU(hn::UpperHalf(block, vectors[i]), block, out + (i + kCount) * pitch);
        }
    }
}
#endif

/// At a ragged edge the last square overlaps the one before it.
template <typename T, int kSide, int kRows>
void transposeSquares(Tile tile) {
    constexpr Index kLineCells = 64 / sizeof(T);
    const auto* in = static_cast<const T*>(tile.in);
    for (Index group = 0; group < tile.columns; group += kSide) {
        const Index first = std::min(group, tile.columns - kSide);
        const Index* ahead = tile.columnOffsets + std::min(group + HWY_MAX(kSide, 8), tile.columns - kSide);
        std::array<const T*, kSide> columns;
#pragma GCC unroll 16
        for (int i = 0; i < kSide; ++i) columns[i] = in + tile.columnOffsets[first + i];
        for (Index step = 0; step < tile.rows; step += kRows) {
            const Index row = std::min(step, tile.rows - kRows);
            if (step % kLineCells == 0) {
#pragma GCC unroll 16
                for (int i = 0; i < kSide; ++i) __builtin_prefetch(in + ahead[i] + step, 0, 2);
            }
            T* out = static_cast<T*>(tile.out) + row * tile.pitch + first;
            if constexpr (kRows == 1) {
#pragma GCC unroll 4
                for (int i = 0; i < kSide; ++i) out[i] = columns[i][row];
            } else {
#if HWY_TARGET != HWY_SCALAR
                turnBlocks<T, kSide, kRows>(columns, row, out, tile.pitch);
#endif
            }
        }
    }
}

#if HWY_TARGET != HWY_SCALAR
/// The largest squares that fit a narrow tile.
template <typename T, int kSide>
void transposeSmallSquares(Tile tile) {
    if constexpr (kSide < 2) {
        transposeCells<sizeof(T)>(tile, 0, tile.columns);
    } else if (std::min(tile.rows, tile.columns) >= kSide) {
        transposeSquares<T, kSide, kSide>(tile);
    } else {
        transposeSmallSquares<T, kSide / 2>(tile);
    }
}

template <int kSpacing, Index kCount>
HWY_INLINE bool areEvenlySpaced(const Index* offsets) {
    const Tag<Index> tag;
    const auto counting = hn::Iota(tag, 0);
    auto expected = splat(offsets[0]);
#pragma GCC unroll 4
    for (int i = 0; i < kSpacing; ++i) expected = hn::Add(expected, counting);
    auto differences = hn::Zero(tag);
#pragma GCC unroll 8
    for (Index i = 0; i < kCount; i += kLanes<Index>) {
        differences = hn::Or(differences, hn::Xor(expected, hn::LoadU(tag, offsets + i)));
        expected = hn::Add(expected, splat(kSpacing * kLanes<Index>));
    }
    return hn::AllTrue(tag, hn::Eq(differences, hn::Zero(tag)));
}

/// Pixels to planes. Pixels that are not back to back, as at the edge of a crop, go one at a time.
template <typename T, int kRows>
void splitChannels(Tile tile) {
    const Tag<T> tag;
    for (Index group = 0; group < tile.columns; group += kLanes<T>) {
        const Index first = std::min(group, tile.columns - kLanes<T>);
        if (!areEvenlySpaced<kRows, kLanes<T>>(tile.columnOffsets + first)) {
            transposeCells<sizeof(T)>(tile, first, first + kLanes<T>);
            continue;
        }
        const T* pixels = static_cast<const T*>(tile.in) + tile.columnOffsets[first];
        std::array<Vector<T>, kRows> planes;
        if constexpr (kRows == 2) hn::LoadInterleaved2(tag, pixels, planes[0], planes[1]);
        if constexpr (kRows == 3) hn::LoadInterleaved3(tag, pixels, planes[0], planes[1], planes[2]);
        if constexpr (kRows == 4) hn::LoadInterleaved4(tag, pixels, planes[0], planes[1], planes[2], planes[3]);
#pragma GCC unroll 4
        for (int row = 0; row < kRows; ++row) {
            hn::StoreU(planes[row], tag, static_cast<T*>(tile.out) + row * tile.pitch + first);
        }
    }
}

/// Planes to pixels.
template <typename T, int kColumns>
void mergeChannels(Tile tile) {
    const Tag<T> tag;
    std::array<const T*, kColumns> planes;
    for (int i = 0; i < kColumns; ++i) planes[i] = static_cast<const T*>(tile.in) + tile.columnOffsets[i];
    for (Index step = 0; step < tile.rows; step += kLanes<T>) {
        const Index row = std::min(step, tile.rows - kLanes<T>);
        const auto load = [&](int plane) HWY_ATTR { return hn::LoadU(tag, planes[plane] + row); };
        T* pixels = static_cast<T*>(tile.out) + row * kColumns;
        if constexpr (kColumns == 2) hn::StoreInterleaved2(load(0), load(1), tag, pixels);
        if constexpr (kColumns == 3) hn::StoreInterleaved3(load(0), load(1), load(2), tag, pixels);
        if constexpr (kColumns == 4) hn::StoreInterleaved4(load(0), load(1), load(2), load(3), tag, pixels);
    }
}

template <typename T>
void transposeVectors(Tile tile) {
    if (tile.pitch == tile.columns && tile.rows >= kLanes<T>) {
        if (tile.columns == 2) return mergeChannels<T, 2>(tile);
        if (tile.columns == 3) return mergeChannels<T, 3>(tile);
        if (tile.columns == 4) return mergeChannels<T, 4>(tile);
    }
    if (tile.columns >= kLanes<T> && tile.columnOffsets[1] - tile.columnOffsets[0] == tile.rows) {
        if (tile.rows == 2) return splitChannels<T, 2>(tile);
        if (tile.rows == 3) return splitChannels<T, 3>(tile);
        if (tile.rows == 4) return splitChannels<T, 4>(tile);
    }
    constexpr int kSide = sideFor(sizeof(T));
    constexpr int kRows = sizeof(T) == 1 ? HWY_MIN(HWY_MAX_BYTES, 32) : kBlockLanes<T>;
    if (tile.rows >= kRows && tile.columns >= kSide) return transposeSquares<T, kSide, kRows>(tile);
    transposeSmallSquares<T, kBlockLanes<T>>(tile);
}
#endif

template <int kSize>
void transposeTileOf(const Tile& tile) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kSize <= 8) return transposeVectors<hwy::UnsignedFromSize<kSize>>(tile);
#endif
    if constexpr (kSize == 16) {
        if (tile.columns >= sideFor(kSize)) return transposeSquares<RawCell<kSize>, sideFor(kSize), 1>(tile);
    }
    transposeCells<kSize>(tile, 0, tile.columns);
}

}  // namespace

void transposeTile(int size, const void* in, const Index* columnOffsets, Index rows, Index columns, void* out,
                   Index pitch) {
    const Tile tile{in, columnOffsets, rows, columns, out, pitch};
    withCellSize(size, [&](auto cellSize) { transposeTileOf<cellSize>(tile); });
}

int squareSide(int size) {
    return sideFor(size);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(transposeTile);
HWY_EXPORT(squareSide);

void transpose(int size, const void* in, const Index* columnOffsets, Index rows, Index columns, void* out,
               Index pitch) {
    HWY_DYNAMIC_DISPATCH(transposeTile)(size, in, columnOffsets, rows, columns, out, pitch);
}

int transposeSide(int size) {
    return HWY_DYNAMIC_DISPATCH(squareSide)(size);
}

}  // namespace stridescope::kernels
#endif
