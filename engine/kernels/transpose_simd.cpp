#include <algorithm>
#include <bit>

#include "engine/kernels/cells.h"
#include "engine/kernels/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/transpose_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

// A Transposition is passed by value, so that no store can be taken to change it.

template <typename T>
HWY_INLINE const T* columnOf(const Transposition& tile, Index column) {
    return reinterpret_cast<const T*>(tile.in + tile.columnOffsets[column]);
}

template <typename T>
HWY_INLINE T* rowOf(const Transposition& tile, Index row) {
    return reinterpret_cast<T*>(tile.out + row * tile.pitch);
}

/// Shuffles work within blocks of 16 bytes. A row of a square is two of them, or one for bytes, whose 32 columns
/// would outnumber the registers and the ways of the cache.
constexpr int sideFor(int size) {
    if (size == 16) return 4;
    if (HWY_TARGET == HWY_SCALAR) return 1;
    return size == 1 ? 16 : HWY_MIN(HWY_MAX_BYTES, 32) / size;
}

template <int kSize>
void transposeCells(Transposition tile, Index firstColumn, Index endColumn, Lookahead& ahead) {
    for (Index column = firstColumn; column < endColumn; ++column) {
        ahead.keepPaceWith(tile.rows * kSize);
        const auto* source = columnOf<RawCell<kSize>>(tile, column);
        for (Index row = 0; row < tile.rows; ++row) rowOf<RawCell<kSize>>(tile, row)[column] = source[row];
    }
}

#if HWY_TARGET != HWY_SCALAR
template <typename T>
constexpr int kBlockLanes = 16 / sizeof(T);

/// Transposes `kRows` rows of `kSide` columns: one square, or two that share registers, side by side or one above the
/// other. Each round is a perfect shuffle of the registers' lanes.
template <typename T, int kSide, int kRows>
HWY_INLINE void transposeBlocks(const std::array<const T*, kSide>& columns, Index row, std::byte* out, Index pitch) {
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
    const auto rowAt = [&](int i) { return reinterpret_cast<T*>(out + i * pitch); };
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) {
        if constexpr (kRows == kCount) {
            hn::StoreU(vectors[i], tag, rowAt(i));
        } else {
            hn::StoreU(hn::LowerHalf(block, vectors[i]), block, rowAt(i));
            hn::StoreU(hn::UpperHalf(block, vectors[i]), block, rowAt(i + kCount));
        }
    }
}
#endif

/// At a ragged edge the last square overlaps the one before it.
template <typename T, int kSide, int kRows>
void transposeSquares(Transposition tile, Lookahead& ahead) {
    for (Index group = 0; group < tile.columns; group += kSide) {
        const Index first = std::min(group, tile.columns - kSide);
        std::array<const T*, kSide> columns;
#pragma GCC unroll 16
        for (int i = 0; i < kSide; ++i) columns[i] = columnOf<T>(tile, first + i);
        for (Index step = 0; step < tile.rows; step += kRows) {
            const Index row = std::min(step, tile.rows - kRows);
            ahead.keepPaceWith(Index{kSide} * kRows * sizeof(T));
            if constexpr (kRows == 1) {
#pragma GCC unroll 4
                for (int i = 0; i < kSide; ++i) rowOf<T>(tile, row)[first + i] = columns[i][row];
            } else {
#if HWY_TARGET != HWY_SCALAR
                transposeBlocks<T, kSide, kRows>(columns, row, tile.out + row * tile.pitch + first * sizeof(T),
                                                 tile.pitch);
#endif
            }
        }
    }
}

#if HWY_TARGET != HWY_SCALAR
/// The largest squares that fit a narrow tile.
template <typename T, int kSide>
void transposeSmallSquares(Transposition tile, Lookahead& ahead) {
    if constexpr (kSide < 2) {
        transposeCells<sizeof(T)>(tile, 0, tile.columns, ahead);
    } else if (std::min(tile.rows, tile.columns) >= kSide) {
        transposeSquares<T, kSide, kSide>(tile, ahead);
    } else {
        transposeSmallSquares<T, kSide / 2>(tile, ahead);
    }
}

template <Index kSpacing, Index kCount>
HWY_INLINE bool areEvenlySpaced(const Index* offsets) {
    const Tag<Index> tag;
    static constexpr std::array<Index, 8> kSteps{
        0, kSpacing, 2 * kSpacing, 3 * kSpacing, 4 * kSpacing, 5 * kSpacing, 6 * kSpacing, 7 * kSpacing};
    auto expected = hn::LoadU(tag, kSteps.data());
    expected = hn::Add(expected, splat(offsets[0]));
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
void splitChannels(Transposition tile, Lookahead& ahead) {
    const Tag<T> tag;
    for (Index group = 0; group < tile.columns; group += kLanes<T>) {
        const Index first = std::min(group, tile.columns - kLanes<T>);
        if (!tile.isPacked && !areEvenlySpaced<kRows * sizeof(T), kLanes<T>>(tile.columnOffsets + first)) {
            transposeCells<sizeof(T)>(tile, first, first + kLanes<T>, ahead);
            continue;
        }
        ahead.keepPaceWith(kRows * kLanes<T> * sizeof(T));
        const T* pixels = columnOf<T>(tile, first);
        std::array<Vector<T>, kRows> planes;
        if constexpr (kRows == 2) hn::LoadInterleaved2(tag, pixels, planes[0], planes[1]);
        if constexpr (kRows == 3) hn::LoadInterleaved3(tag, pixels, planes[0], planes[1], planes[2]);
        if constexpr (kRows == 4) hn::LoadInterleaved4(tag, pixels, planes[0], planes[1], planes[2], planes[3]);
#pragma GCC unroll 4
        for (int row = 0; row < kRows; ++row) {
            hn::StoreU(planes[row], tag, rowOf<T>(tile, row) + first);
        }
    }
}

/// Planes to pixels.
template <typename T, int kColumns>
void mergeChannels(Transposition tile, Lookahead& ahead) {
    const Tag<T> tag;
    std::array<const T*, kColumns> planes;
    for (int i = 0; i < kColumns; ++i) planes[i] = columnOf<T>(tile, i);
    for (Index step = 0; step < tile.rows; step += kLanes<T>) {
        const Index row = std::min(step, tile.rows - kLanes<T>);
        const auto load = [&](int plane) HWY_ATTR { return hn::LoadU(tag, planes[plane] + row); };
        ahead.keepPaceWith(kColumns * kLanes<T> * sizeof(T));
        T* pixels = rowOf<T>(tile, row);
        if constexpr (kColumns == 2) hn::StoreInterleaved2(load(0), load(1), tag, pixels);
        if constexpr (kColumns == 3) hn::StoreInterleaved3(load(0), load(1), load(2), tag, pixels);
        if constexpr (kColumns == 4) hn::StoreInterleaved4(load(0), load(1), load(2), load(3), tag, pixels);
    }
}

template <typename T>
void transposeVectors(Transposition tile, Lookahead& ahead) {
    if (tile.pitch == tile.columns * tile.cellBytes && tile.rows >= kLanes<T>) {
        if (tile.columns == 2) return mergeChannels<T, 2>(tile, ahead);
        if (tile.columns == 3) return mergeChannels<T, 3>(tile, ahead);
        if (tile.columns == 4) return mergeChannels<T, 4>(tile, ahead);
    }
    if (tile.columns >= kLanes<T> && tile.columnOffsets[1] - tile.columnOffsets[0] == tile.rows * tile.cellBytes) {
        if (tile.rows == 2) return splitChannels<T, 2>(tile, ahead);
        if (tile.rows == 3) return splitChannels<T, 3>(tile, ahead);
        if (tile.rows == 4) return splitChannels<T, 4>(tile, ahead);
    }
    constexpr int kSide = sideFor(sizeof(T));
    constexpr int kRows = sizeof(T) == 1 ? HWY_MIN(HWY_MAX_BYTES, 32) : kBlockLanes<T>;
    if (tile.rows >= kRows && tile.columns >= kSide) return transposeSquares<T, kSide, kRows>(tile, ahead);
    transposeSmallSquares<T, kBlockLanes<T>>(tile, ahead);
}
#endif

template <int kSize>
void transposeTileOf(const Transposition& tile, Lookahead& ahead) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kSize <= 8) return transposeVectors<hwy::UnsignedFromSize<kSize>>(tile, ahead);
#endif
    if constexpr (kSize == 16) {
        if (tile.columns >= sideFor(kSize)) return transposeSquares<RawCell<kSize>, sideFor(kSize), 1>(tile, ahead);
    }
    transposeCells<kSize>(tile, 0, tile.columns, ahead);
}

}  // namespace

void transposeTile(const Transposition& tile, Lookahead& ahead) {
    withCellSize(static_cast<int>(tile.cellBytes), [&](auto cellSize) { transposeTileOf<cellSize>(tile, ahead); });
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

static bool isElementSize(Index bytes) {
    return bytes <= 16 && std::has_single_bit(static_cast<unsigned>(bytes));
}

void transpose(const Transposition& tile, Lookahead& ahead) {
    if (!isElementSize(tile.cellBytes)) return transposeRuns(tile, ahead);
    HWY_DYNAMIC_DISPATCH(transposeTile)(tile, ahead);
}

int transposeSide(Index cellBytes) {
    return isElementSize(cellBytes) ? HWY_DYNAMIC_DISPATCH(squareSide)(static_cast<int>(cellBytes)) : 1;
}

}  // namespace stridescope::kernels
#endif
