#include <algorithm>
#include <cmath>
#include <type_traits>

#include "engine/kernels/moments.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/moments_simd.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct DeviationSums {
    double plain = 0;
    double squared = 0;
};

/// Takes in the counts and extremes of whole vectors, and returns how many cells those were.
template <class D, typename T>
Index countFloats(D d, const T* cells, Index count, Moments& moments) {
    const auto lanes = static_cast<Index>(hn::Lanes(d));
    const auto above = hn::Set(d, std::numeric_limits<T>::infinity());
    const auto below = hn::Neg(above);
    auto least = above;
    auto greatest = below;
    Index finite = 0;
    Index zeros = 0;
    Index done = 0;
    for (; done + lanes <= count; done += lanes) {
        const auto x = hn::LoadU(d, cells + done);
        const auto isFinite = hn::Lt(hn::Abs(x), above);
        least = hn::Min(least, hn::IfThenElse(isFinite, x, above));
        greatest = hn::Max(greatest, hn::IfThenElse(isFinite, x, below));
        finite += hn::CountTrue(d, isFinite);
        zeros += hn::CountTrue(d, hn::Eq(x, hn::Zero(d)));
    }
    for (Index at = 0; finite < done && at < done; at += lanes) {
        const auto x = hn::LoadU(d, cells + at);
        moments.positiveInfinities += hn::CountTrue(d, hn::Eq(x, above));
        moments.negativeInfinities += hn::CountTrue(d, hn::Eq(x, below));
    }
    if (finite == 0) return done;
    moments.finite += finite;
    moments.zeros += zeros;
    moments.least = std::min<long double>(moments.least, hn::GetLane(hn::MinOfLanes(d, least)));
    moments.greatest = std::max<long double>(moments.greatest, hn::GetLane(hn::MaxOfLanes(d, greatest)));
    return done;
}

/// (x - pivot) * scale of the finite cells, and 0 of the others. A float32 needs no scale, its square being a float64.
template <class D, typename T>
hn::Vec<D> deviationsAt(D d, const T* cells, double pivot, double scale) {
    hn::Vec<D> deviations;
    if constexpr (std::is_same_v<T, float>) {
        deviations = hn::Sub(hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), cells)), hn::Set(d, pivot));
    } else {
        deviations = hn::Mul(hn::Sub(hn::LoadU(d, cells), hn::Set(d, pivot)), hn::Set(d, scale));
    }
    return hn::IfThenElseZero(hn::Lt(hn::Abs(deviations), hn::Set(d, HUGE_VAL)), deviations);
}

/// Two vectors at a time, so that an addition does not wait for the one before. Returns how many cells it took.
template <class D, typename T>
Index sumDeviations(D d, const T* cells, Index count, double pivot, double scale, DeviationSums& sums) {
    const auto lanes = static_cast<Index>(hn::Lanes(d));
    auto plain = hn::Zero(d);
    auto squared = hn::Zero(d);
    Index done = 0;
    for (; done + 2 * lanes <= count; done += 2 * lanes) {
        const auto a = deviationsAt(d, cells + done, pivot, scale);
        const auto b = deviationsAt(d, cells + done + lanes, pivot, scale);
        plain = hn::Add(plain, hn::Add(a, b));
        squared = hn::Add(squared, hn::Add(hn::Mul(a, a), hn::Mul(b, b)));
    }
    sums.plain += hn::GetLane(hn::SumOfLanes(d, plain));
    sums.squared += hn::GetLane(hn::SumOfLanes(d, squared));
    return done;
}

/// Sums are taken of the distances to this point of the range. No distance is longer than the range or than its cell's
/// magnitude, so none overflows, and neither the mean nor the deviation suffers from cancellation.
long double pivotOf(const Moments& moments) {
    return std::clamp(0.0L, moments.least, moments.greatest);
}

Moments finished(Moments moments, const DeviationSums& sums, long double scale) {
    const long double plain = sums.plain / scale;
    const long double shift = plain / moments.finite;
    moments.mean = pivotOf(moments) + shift;
    moments.squaredDeviations = std::max(0.0L, sums.squared / (scale * scale) - plain * shift);
    return moments;
}

template <typename T>
Moments momentsOfFloats(const T* cells, Index count) {
    Moments moments;
    const Index counted = countFloats(hn::ScalableTag<T>(), cells, count, moments);
    countFloats(hn::CappedTag<T, 1>(), cells + counted, count - counted, moments);
    if (moments.finite == 0) return moments;

    const auto pivot = static_cast<double>(pivotOf(moments));
    double scale = 1;
    if constexpr (std::is_same_v<T, double>) {
        // A power of two that keeps the squares from overflowing and from vanishing.
        constexpr int kFurthestExponent = 1000;
        const auto largest = static_cast<double>(std::max(-moments.least, moments.greatest));
        scale = std::ldexp(1.0, -std::clamp(std::ilogb(largest), -kFurthestExponent, kFurthestExponent));
    }
    DeviationSums sums;
    for (Index at = sumDeviations(hn::ScalableTag<double>(), cells, count, pivot, scale, sums); at < count; ++at) {
        const double deviation = hn::GetLane(deviationsAt(hn::CappedTag<double, 1>(), cells + at, pivot, scale));
        sums.plain += deviation;
        sums.squared += deviation * deviation;
    }
    return finished(moments, sums, scale);
}

/// Below AVX-512 there are no vector instructions that compare or convert these at any gain.
template <typename T>
Moments momentsOfIntegers(const T* cells, Index count) {
    if (count == 0) return {};
    T least = cells[0];
    T greatest = cells[0];
    Index zeros = 0;
    for (Index at = 0; at < count; ++at) {
        least = std::min(least, cells[at]);
        greatest = std::max(greatest, cells[at]);
        zeros += cells[at] == 0 ? 1 : 0;
    }
    const T pivot = std::clamp<T>(0, least, greatest);
    DeviationSums sums;
    for (Index at = 0; at < count; ++at) {
        const auto deviation = static_cast<double>(cells[at] - pivot);
        sums.plain += deviation;
        sums.squared += deviation * deviation;
    }
    return finished({count, 0, 0, zeros, static_cast<long double>(least), static_cast<long double>(greatest)}, sums, 1);
}

}  // namespace

Moments momentsOfFloat32(const float* cells, Index count) {
    return momentsOfFloats(cells, count);
}
Moments momentsOfFloat64(const double* cells, Index count) {
    return momentsOfFloats(cells, count);
}
Moments momentsOfInt64(const std::int64_t* cells, Index count) {
    return momentsOfIntegers(cells, count);
}
Moments momentsOfUInt64(const std::uint64_t* cells, Index count) {
    return momentsOfIntegers(cells, count);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(momentsOfFloat32);
HWY_EXPORT(momentsOfFloat64);
HWY_EXPORT(momentsOfInt64);
HWY_EXPORT(momentsOfUInt64);

Moments momentsOf(const float* cells, Index count) {
    return HWY_DYNAMIC_DISPATCH(momentsOfFloat32)(cells, count);
}
Moments momentsOf(const double* cells, Index count) {
    return HWY_DYNAMIC_DISPATCH(momentsOfFloat64)(cells, count);
}
Moments momentsOf(const std::int64_t* cells, Index count) {
    return HWY_DYNAMIC_DISPATCH(momentsOfInt64)(cells, count);
}
Moments momentsOf(const std::uint64_t* cells, Index count) {
    return HWY_DYNAMIC_DISPATCH(momentsOfUInt64)(cells, count);
}

}  // namespace stridescope::kernels
#endif
