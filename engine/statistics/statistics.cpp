#include "engine/statistics/statistics.h"

#include <algorithm>
#include <cmath>

#include "engine/kernels/moments.h"
#include "engine/statistics/real_scan.h"

namespace stridescope {
namespace {

using kernels::Moments;

Moments momentsOfBlock(DType type, const void* block, Index count) {
    switch (type) {
        case DType::Float32: return kernels::momentsOf(static_cast<const float*>(block), count);
        case DType::Float64: return kernels::momentsOf(static_cast<const double*>(block), count);
        case DType::Int64: return kernels::momentsOf(static_cast<const std::int64_t*>(block), count);
        default: return kernels::momentsOf(static_cast<const std::uint64_t*>(block), count);
    }
}

/// The pairwise update of Chan, Golub and LeVeque.
void mergeMoments(Moments& into, const Moments& more) {
    into.positiveInfinities += more.positiveInfinities;
    into.negativeInfinities += more.negativeInfinities;
    if (more.finite == 0) return;
    const long double share = static_cast<long double>(more.finite) / (into.finite + more.finite);
    const long double gap = more.mean - into.mean;
    into.squaredDeviations += more.squaredDeviations + gap * gap * share * into.finite;
    into.mean += gap * share;
    into.finite += more.finite;
    into.zeros += more.zeros;
    into.least = std::min(into.least, more.least);
    into.greatest = std::max(into.greatest, more.greatest);
}

Scalar extremeAs(DType dtype, long double value) {
    if (dtype == DType::Int64) return Scalar(static_cast<std::int64_t>(value));
    if (dtype == DType::UInt64) return Scalar(static_cast<std::uint64_t>(value));
    return Scalar(static_cast<double>(value)).as(isComplex(dtype) ? DType::Float64 : dtype);
}

}  // namespace

Result<Statistics> statisticsOf(const HeldTensor& held, RunControl& control) {
    const DType dtype = held.tensor.dtype;
    const DType type = realTypeOf(dtype);
    const UnorderedCells cells(held);
    std::vector<Moments> chunks(cells.chunks());
    TRY(cells.scan(type, control, [&](Index chunk, int, const void* block, Index count) {
        mergeMoments(chunks[chunk], momentsOfBlock(type, block, count));
    }));
    Moments all;
    for (const Moments& chunk : chunks) mergeMoments(all, chunk);

    Statistics statistics{.count = held.tensor.count(),
                          .positiveInfinities = all.positiveInfinities * cells.repeats,
                          .negativeInfinities = all.negativeInfinities * cells.repeats,
                          .zeros = all.zeros * cells.repeats};
    statistics.nans = statistics.count - statistics.infinities() - all.finite * cells.repeats;
    if (all.finite == 0) return statistics;
    statistics.minimum = extremeAs(dtype, all.least);
    statistics.maximum = extremeAs(dtype, all.greatest);
    statistics.mean = static_cast<double>(all.mean);
    statistics.deviation = static_cast<double>(std::sqrt(all.squaredDeviations / all.finite));
    return statistics;
}

}  // namespace stridescope
