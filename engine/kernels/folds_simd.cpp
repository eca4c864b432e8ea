#include <algorithm>
#include <array>
#include <optional>

#include "engine/kernels/combiners.h"
#include "engine/kernels/folds.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/folds_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include <hwy/highway.h>

#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

/// The lanes that are combined side by side, so that none waits for its own last result.
template <typename T>
constexpr Index kSplits = 128 / sizeof(T);
/// The terms between two prefetches of the lookahead.
template <typename T>
constexpr Index kPacedTerms = 8 * kSplits<T>;

template <Op kOp, typename T>
HWY_INLINE Vector<T> combinedLanes(Vector<T> totals, Vector<T> cells) {
    if constexpr (kOp == Op::Add) return hn::Add(totals, cells);
    if constexpr (kOp == Op::Multiply) return hn::Mul(totals, cells);
    if constexpr (kOp == Op::Maximum || kOp == Op::Minimum) return extremeOf<kOp, T>(totals, cells);
}

/// Calls `visit` with the combiner as a compile-time constant, and pointers of the right types.
template <typename Visit>
void withTerms(Op combiner, DType type, const Terms& terms, void* totals, const Visit& visit) {
    if (terms.dtype != type)
        return visit(std::integral_constant<Op, Op::Add>(), reinterpret_cast<const float*>(terms.cells),
                     static_cast<double*>(totals));
    withCombiner(combiner, type, [&]<typename T>(auto op, T) {
        visit(op, reinterpret_cast<const T*>(terms.cells), static_cast<T*>(totals));
    });
}

template <Op kOp, bool kScales, typename T, typename Cell>
HWY_NOINLINE void foldColumnsAs(const Cell* cells, Cell factor, Index rows, Index width, T* totals, Lookahead& ahead) {
    const Tag<T> tag;
    const hn::Rebind<Cell, Tag<T>> cellTag;
    const Index whole = width - width % kLanes<T>;
    for (Index first = 0; whole > 0 && first < rows * width; first += width) {
        for (Index k = 0; k < whole;) {
            const Index end = std::min(whole, k + kPacedTerms<T>);
            ahead.keepPaceWith((end - k) * Index{sizeof(Cell)});
#pragma GCC unroll 4
            for (; k < end; k += kLanes<T>) {
                auto terms = hn::LoadU(cellTag, cells + first + k);
                if constexpr (kScales) terms = hn::Mul(terms, hn::Set(cellTag, factor));
                hn::StoreU(combinedLanes<kOp, T>(hn::LoadU(tag, totals + k), widened<T>(terms)), tag, totals + k);
            }
        }
    }
    for (Index column = whole; column < width; ++column) {
        T total = totals[column];
        for (Index row = 0; row < rows; ++row) {
            const Cell cell = cells[row * width + column];
            total = combined<kOp, T>(total, kScales ? static_cast<Cell>(cell * factor) : cell);
        }
        totals[column] = total;
    }
}

template <Op kOp, typename T, Index kHalf = kSplits<T> / 2>
HWY_INLINE T combinedByHalves(T* lanes) {
    const Tag<T> tag;
    if constexpr (kHalf >= kLanes<T>) {
#pragma GCC unroll 4
        for (Index k = 0; k < kHalf; k += kLanes<T>)
            hn::StoreU(combinedLanes<kOp, T>(hn::LoadU(tag, lanes + k), hn::LoadU(tag, lanes + kHalf + k)), tag,
                       lanes + k);
    } else {
#pragma GCC unroll 4
        for (Index k = 0; k < kHalf; ++k) lanes[k] = combined<kOp, T>(lanes[k], lanes[kHalf + k]);
    }
    if constexpr (kHalf > 1) return combinedByHalves<kOp, T, kHalf / 2>(lanes);
    return lanes[0];
}

/// Finds the extreme of whole groups of floats with the CPU's own instruction, which takes half the work. That cannot
/// be trusted with a NaN or with the sign of a zero, so it then gives nothing.
template <Op kOp, typename T>
HWY_INLINE std::optional<T> plainExtremeOf(const T* cells, Index count, Lookahead& ahead) {
    constexpr Index kVectors = kSplits<T> / kLanes<T>;
    const Tag<T> tag;
    const auto extreme = [](auto a, auto b) HWY_ATTR { return kOp == Op::Maximum ? hn::Max(a, b) : hn::Min(a, b); };
    auto extremes = hn::LoadU(tag, cells);
    // A NaN stays in a sum. So may inf − inf, which only costs time.
    auto sums = hn::Zero(tag);
    for (Index k = 0; k < count;) {
        const Index last = std::min(count, k + kPacedTerms<T>);
        ahead.keepPaceWith((last - k) * Index{sizeof(T)});
        for (; k < last; k += kSplits<T>) {
            auto best = hn::LoadU(tag, cells + k);
            auto sum = best;
#pragma GCC unroll 8
            for (Index v = 1; v < kVectors; ++v) {
                const auto next = hn::LoadU(tag, cells + k + v * kLanes<T>);
                best = extreme(best, next);
                sum = hn::Add(sum, next);
            }
            extremes = extreme(extremes, best);
            sums = hn::Add(sums, sum);
        }
    }
    const T found = hn::GetLane(kOp == Op::Maximum ? hn::MaxOfLanes(tag, extremes) : hn::MinOfLanes(tag, extremes));
    return found != 0 && hn::AllFalse(tag, hn::IsNaN(sums)) ? std::optional(found) : std::nullopt;
}

/// Combines `total` with the terms [first, end).
template <Op kOp, typename T, typename Cell>
HWY_INLINE T foldedRow(T total, const Cell* cells, Index first, Index end, Lookahead& ahead) {
    constexpr Index kVectors = kSplits<T> / kLanes<T>;
    Index k = first;
    if constexpr (std::is_floating_point_v<T> && (kOp == Op::Maximum || kOp == Op::Minimum)) {
        const Index whole = (end - first) / kSplits<T> * kSplits<T>;
        if (const auto found = whole > 0 ? plainExtremeOf<kOp>(cells + first, whole, ahead) : std::nullopt) {
            total = combined<kOp, T>(total, *found);
            k += whole;
        }
    }
    if (end - k >= kSplits<T>) {
        std::array<Vector<T>, kVectors> splits;
#pragma GCC unroll 8
        for (Index v = 0; v < kVectors; ++v) splits[v] = loadWidened<T>(cells + k + v * kLanes<T>);
        ahead.keepPaceWith(kSplits<T> * Index{sizeof(Cell)});
        for (k += kSplits<T>; k + kSplits<T> <= end;) {
            const Index last = std::min(end, k + kPacedTerms<T>);
            ahead.keepPaceWith((last - k) * Index{sizeof(Cell)});
            for (; k + kSplits<T> <= last; k += kSplits<T>) {
#pragma GCC unroll 8
                for (Index v = 0; v < kVectors; ++v)
                    splits[v] = combinedLanes<kOp, T>(splits[v], loadWidened<T>(cells + k + v * kLanes<T>));
            }
        }
        std::array<T, kSplits<T>> lanes;
#pragma GCC unroll 8
        for (Index v = 0; v < kVectors; ++v) hn::StoreU(splits[v], Tag<T>(), &lanes[v * kLanes<T>]);
        total = combined<kOp, T>(total, combinedByHalves<kOp>(lanes.data()));
    }
    for (; k < end; ++k) total = combined<kOp, T>(total, cells[k]);
    return total;
}

template <Op kOp, typename T, typename Cell>
HWY_NOINLINE void foldRowsAs(const Cell* cells, Index rows, Index length, T* totals, Lookahead& ahead) {
    for (Index row = 0; row < rows; ++row)
        totals[row] = foldedRow<kOp>(totals[row], cells, row * length, (row + 1) * length, ahead);
}

template <Op kOp, typename T>
HWY_INLINE bool isBeyond(T cell, T extreme) {
    return (kOp == Op::Maximum ? cell > extreme : cell < extreme) || (std::isnan(cell) && !std::isnan(extreme));
}

template <Op kOp, typename T>
HWY_INLINE hn::Mask<Tag<T>> areBeyond(Vector<T> cells, Vector<T> extremes) {
    const auto beyond = kOp == Op::Maximum ? hn::Lt(extremes, cells) : hn::Lt(cells, extremes);
    if constexpr (std::is_floating_point_v<T>) return hn::Or(beyond, hn::AndNot(hn::IsNaN(extremes), hn::IsNaN(cells)));
    return beyond;
}

/// A lane of the cells' own type counts the rows of a batch from 1, and stays 0 where none of them is beyond.
template <Op kOp, typename T>
HWY_NOINLINE void findInColumnsAs(const T* cells, Index rows, Index width, Index firstStep, T* best, Index* positions,
                                  Lookahead& ahead) {
    constexpr Index kBatchRows = 255;
    const Tag<T> tag;
    const Index whole = width - width % kLanes<T>;
    for (Index top = 0; top < rows; top += kBatchRows) {
        const Index batch = std::min(kBatchRows, rows - top);
        for (Index k = 0; k < whole; k += kLanes<T>) {
            ahead.keepPaceWith(batch * kLanes<T> * Index{sizeof(T)});
            auto extremes = hn::LoadU(tag, best + k);
            auto number = hn::Zero(tag);
            auto found = number;
            for (Index row = top; row < top + batch; ++row) {
                const auto next = hn::LoadU(tag, cells + row * width + k);
                const auto beyond = areBeyond<kOp, T>(next, extremes);
                number = hn::Add(number, splat<T>(1));
                extremes = hn::IfThenElse(beyond, next, extremes);
                found = hn::IfThenElse(beyond, number, found);
            }
            if (hn::AllTrue(tag, hn::Eq(found, hn::Zero(tag)))) continue;
            std::array<T, kLanes<T>> numbers;
            hn::StoreU(found, tag, numbers.data());
            hn::StoreU(extremes, tag, best + k);
            for (Index lane = 0; lane < kLanes<T>; ++lane) {
                const auto row = static_cast<Index>(numbers[lane]);
                positions[k + lane] = row > 0 ? firstStep + top + row - 1 : positions[k + lane];
            }
        }
    }
    for (Index column = whole; column < width; ++column) {
        for (Index row = 0; row < rows; ++row) {
            if (!isBeyond<kOp>(cells[row * width + column], best[column])) continue;
            best[column] = cells[row * width + column];
            positions[column] = firstStep + row;
        }
    }
}

/// Returns the first position of a row's extreme: that of the first cell that it is not beyond.
template <Op kOp, typename T>
HWY_INLINE Index positionOf(T extreme, const T* cells, Index length) {
    const Tag<T> tag;
    Index k = 0;
    // Only a NaN is not equal to itself.
    for (const auto wanted = splat(extreme); !std::isnan(extreme) && k + 4 * kLanes<T> < length; k += 4 * kLanes<T>) {
        const auto hasIt = [&](Index v) HWY_ATTR { return hn::Eq(hn::LoadU(tag, cells + k + v * kLanes<T>), wanted); };
        if (!hn::AllFalse(tag, hn::Or(hn::Or(hasIt(0), hasIt(1)), hn::Or(hasIt(2), hasIt(3))))) break;
    }
    while (k + kLanes<T> < length && hn::AllTrue(tag, areBeyond<kOp, T>(splat(extreme), hn::LoadU(tag, cells + k))))
        k += kLanes<T>;
    while (k + 1 < length && isBeyond<kOp>(extreme, cells[k])) ++k;
    return k;
}

template <Op kOp, typename T>
HWY_NOINLINE void findInRowsAs(const T* cells, Index rows, Index length, Index firstStep, T* best, Index* positions,
                               Lookahead& ahead) {
    for (Index row = 0; row < rows; ++row) {
        const T extreme = foldedRow<kOp>(best[row], cells, row * length, (row + 1) * length, ahead);
        if (!isBeyond<kOp>(extreme, best[row])) continue;
        best[row] = extreme;
        positions[row] = firstStep + positionOf<kOp>(extreme, cells + row * length, length);
    }
}

}  // namespace

void foldColumnsOnTarget(Op combiner, DType type, const Terms& terms, Index rows, Index width, void* totals,
                         Lookahead& ahead) {
    withTerms(combiner, type, terms, totals, [&]<typename Cell>(auto op, const Cell* cells, auto* running) {
        if constexpr (op == Op::Add && std::is_floating_point_v<Cell>) {
            if (const auto* factor = static_cast<const Cell*>(terms.factor))
                return foldColumnsAs<op, true>(cells, *factor, rows, width, running, ahead);
        }
        foldColumnsAs<op, false>(cells, Cell{1}, rows, width, running, ahead);
    });
}

void foldRowsOnTarget(Op combiner, DType type, const Terms& terms, Index rows, Index length, void* totals,
                      Lookahead& ahead) {
    withTerms(combiner, type, terms, totals,
              [&](auto op, auto* cells, auto* running) { foldRowsAs<op>(cells, rows, length, running, ahead); });
}

void findInColumnsOnTarget(Op combiner, const Terms& terms, Index rows, Index width, Index firstStep, Extremes extremes,
                           Lookahead& ahead) {
    withExtreme(combiner, terms.dtype, [&]<typename T>(auto op, T) {
        findInColumnsAs<op>(reinterpret_cast<const T*>(terms.cells), rows, width, firstStep,
                            static_cast<T*>(extremes.cells), extremes.positions, ahead);
    });
}

void findInRowsOnTarget(Op combiner, const Terms& terms, Index rows, Index length, Index firstStep, Extremes extremes,
                        Lookahead& ahead) {
    withExtreme(combiner, terms.dtype, [&]<typename T>(auto op, T) {
        findInRowsAs<op>(reinterpret_cast<const T*>(terms.cells), rows, length, firstStep,
                         static_cast<T*>(extremes.cells), extremes.positions, ahead);
    });
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(foldColumnsOnTarget);
HWY_EXPORT(foldRowsOnTarget);
HWY_EXPORT(findInColumnsOnTarget);
HWY_EXPORT(findInRowsOnTarget);

void foldColumns(Op combiner, DType type, const Terms& terms, Index rows, Index width, void* totals, Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(foldColumnsOnTarget)(combiner, type, terms, rows, width, totals, ahead);
}

void foldRows(Op combiner, DType type, const Terms& terms, Index rows, Index length, void* totals, Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(foldRowsOnTarget)(combiner, type, terms, rows, length, totals, ahead);
}

void findInColumns(Op combiner, const Terms& terms, Index rows, Index width, Index firstStep, Extremes extremes,
                   Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(findInColumnsOnTarget)(combiner, terms, rows, width, firstStep, extremes, ahead);
}

void findInRows(Op combiner, const Terms& terms, Index rows, Index length, Index firstStep, Extremes extremes,
                Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(findInRowsOnTarget)(combiner, terms, rows, length, firstStep, extremes, ahead);
}

}  // namespace stridescope::kernels
#endif
