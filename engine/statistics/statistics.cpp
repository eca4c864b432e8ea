#include "engine/statistics/statistics.h"

#include <algorithm>
#include <cmath>

#include "engine/execution/chunked_reducer.h"
#include "engine/kernels/moments.h"
#include "engine/statistics/number_reader.h"
#include "engine/traversal/relayout.h"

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

Moments momentsIn(const Statistics& statistics) {
    Moments moments;
    moments.finite = statistics.finite();
    moments.mean = statistics.mean.value_or(0);
    moments.squaredDeviations =
        std::pow(static_cast<long double>(statistics.deviation.value_or(0)), 2) * moments.finite;
    return moments;
}

}  // namespace

Statistics combined(const Statistics& first, const Statistics& second) {
    Statistics both = first.finite() > 0 ? first : second;
    both.count = first.count + second.count;
    both.nans = first.nans + second.nans;
    both.positiveInfinities = first.positiveInfinities + second.positiveInfinities;
    both.negativeInfinities = first.negativeInfinities + second.negativeInfinities;
    both.zeros = first.zeros + second.zeros;
    if (first.finite() == 0 || second.finite() == 0) return both;
    if (second.minimum->toDouble() < first.minimum->toDouble()) both.minimum = second.minimum;
    if (second.maximum->toDouble() > first.maximum->toDouble()) both.maximum = second.maximum;
    Moments moments = momentsIn(first);
    mergeMoments(moments, momentsIn(second));
    both.mean = static_cast<double>(moments.mean);
    both.deviation = static_cast<double>(std::sqrt(moments.squaredDeviations / moments.finite));
    return both;
}

Result<Statistics> statisticsOf(const HeldTensor& held, RunControl& control) {
    const DType dtype = held.tensor.dtype;
    const DType type = realTypeOf(dtype);
    const HeldTensor distinct = held.withLayout(inMemoryOrder(held.tensor.layout));
    const Index repeats = held.tensor.count() / std::max<Index>(distinct.tensor.count(), 1);
    const auto momentsOfChunk = [&](ChunkBlocks& blocks) {
        NumberReader reader(distinct);
        Moments moments;
        while (blocks.next()) {
            const void* block = reader.readReal(type, blocks.first(), blocks.count());
            mergeMoments(moments, momentsOfBlock(type, block, blocks.count()));
        }
        return moments;
    };
    const Moments all =
        TRY(ChunkedReducer({distinct.operand()}).reduce(held.tensor.workers, control, momentsOfChunk, mergeMoments));
    TRY(held.storage->checkIntact());

    Statistics statistics{.count = held.tensor.count(),
                          .positiveInfinities = all.positiveInfinities * repeats,
                          .negativeInfinities = all.negativeInfinities * repeats,
                          .zeros = all.zeros * repeats};
    statistics.nans = statistics.count - statistics.infinities() - all.finite * repeats;
    if (all.finite == 0) return statistics;
    statistics.minimum = extremeAs(dtype, all.least);
    statistics.maximum = extremeAs(dtype, all.greatest);
    statistics.mean = static_cast<double>(all.mean);
    statistics.deviation = static_cast<double>(std::sqrt(all.squaredDeviations / all.finite));
    return statistics;
}

}  // namespace stridescope
