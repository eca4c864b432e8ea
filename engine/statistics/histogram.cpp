#include "engine/statistics/histogram.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/execution/chunked_reducer.h"
#include "engine/statistics/number_reader.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

constexpr double kLargestDouble = std::numeric_limits<double>::max();

std::span<const double> readDoubles(NumberReader& reader, Index first, Index count) {
    return {static_cast<const double*>(reader.readReal(DType::Float64, first, count)), static_cast<std::size_t>(count)};
}

/// It only shapes the axis, so blocks from all over the tensor will do in place of a pass.
double smallestMagnitudeOfSample(const HeldTensor& held, double largest) {
    constexpr Index kSampledBlocks = 64;
    constexpr double kWidestRatio = 1e300;
    const Index cells = held.tensor.count();
    const Index step = std::max(NumberReader::kBlockCells, cells / kSampledBlocks);
    NumberReader reader(held);
    double smallest = largest;
    for (Index sample = 0; sample < ceilDivide(cells, step); ++sample) {
        const Index count = std::min(NumberReader::kBlockCells, cells - sample * step);
        for (const double cell : readDoubles(reader, sample * step, count)) {
            if (cell != 0 && std::abs(cell) < smallest) smallest = std::abs(cell);
        }
    }
    return std::max(smallest, largest / kWidestRatio);
}

std::vector<double> edgesBetweenIntegers(double least, double greatest, int bins) {
    const double width = std::ceil((greatest - least + 1) / bins);
    std::vector<double> edges{least - 0.5};
    for (int bin = 1; bin <= bins && edges.back() < greatest; ++bin) edges.push_back(least - 0.5 + bin * width);
    return edges;
}

std::vector<double> edgesOnAxis(const BinAxis& axis, double least, double greatest, int bins) {
    std::vector<double> edges{least};
    for (int bin = 1; bin < bins; ++bin) {
        const double share = static_cast<double>(bin) / bins;
        const double edge = axis.valueAt(std::lerp(axis.positionOf(least), axis.positionOf(greatest), share));
        if (edge > edges.back() && edge < greatest) edges.push_back(edge);
    }
    edges.push_back(greatest);
    return edges;
}

Histogram emptyHistogram(const HeldTensor& held, double least, double greatest, BinScale scale, int bins) {
    constexpr double kLargestWithHalves = 0x1p51;
    const double largest = std::max(-least, greatest);
    const DType dtype = held.tensor.dtype;
    Histogram histogram{{scale}};
    if (scale == BinScale::Logarithmic && largest > 0) {
        histogram.axis.linearBelow = smallestMagnitudeOfSample(held, largest);
    }
    if (scale == BinScale::Linear && (isInteger(dtype) || dtype == DType::Bool) && largest < kLargestWithHalves) {
        histogram.edges = edgesBetweenIntegers(least, greatest, bins);
    } else if (least == greatest) {
        const double margin = largest / 8 > 0 ? largest / 8 : 0.5;
        histogram.edges = {std::max(least - margin, -kLargestDouble), std::min(least + margin, kLargestDouble)};
    } else {
        histogram.edges = edgesOnAxis(histogram.axis, least, greatest, bins);
    }
    histogram.counts.resize(histogram.edges.size() - 1);
    return histogram;
}

void countIntoBins(std::span<const double> cells, const Histogram& histogram, std::vector<Index>& counts) {
    const std::vector<double>& edges = histogram.edges;
    const BinAxis axis = histogram.axis;
    const Index last = std::ssize(counts) - 1;
    // In halves, as the whole range may overflow.
    const double start = axis.positionOf(edges.front()) / 2;
    const double binsPerUnit = (last + 1) / (axis.positionOf(edges.back()) / 2 - start);
    for (const double cell : cells) {
        if (!std::isfinite(cell)) continue;
        // Arithmetic guesses the bin, and the edges decide.
        const double guess = (axis.positionOf(cell) / 2 - start) * binsPerUnit;
        Index bin = guess >= 0 && guess < last ? static_cast<Index>(guess) : last;
        if (cell < edges[bin] || cell >= edges[bin + 1]) {
            bin = std::upper_bound(edges.begin() + 1, edges.end() - 1, cell) - (edges.begin() + 1);
        }
        ++counts[bin];
    }
}

}  // namespace

double BinAxis::positionOf(double value) const {
    if (scale == BinScale::Linear) return value;
    return std::copysign(std::log(1 + std::abs(value) / linearBelow) * std::numbers::log10e, value);
}

double BinAxis::valueAt(double position) const {
    if (scale == BinScale::Linear) return position;
    return std::copysign(std::expm1(std::abs(position) * std::numbers::ln10) * linearBelow, position);
}

Result<Histogram> histogramOf(const HeldTensor& held, const Statistics& statistics, BinScale scale, int bins,
                              RunControl& control) {
    if (!statistics.minimum) return Histogram{{scale}};
    const HeldTensor distinct = held.withLayout(inMemoryOrder(held.tensor.layout));
    Histogram histogram = emptyHistogram(distinct, statistics.minimum->toDouble(), statistics.maximum->toDouble(),
                                         scale, std::max(bins, 1));
    const auto countChunk = [&](ChunkBlocks& blocks) {
        NumberReader reader(distinct);
        std::vector<Index> counts = histogram.counts;
        while (blocks.next()) countIntoBins(readDoubles(reader, blocks.first(), blocks.count()), histogram, counts);
        return counts;
    };
    histogram.counts =
        TRY(ChunkedReducer({distinct.operand()}).reduce(held.tensor.workers, control, countChunk, addEach<Index>));
    TRY(held.storage->checkIntact());
    for (Index& count : histogram.counts) count *= held.tensor.count() / distinct.tensor.count();
    return histogram;
}

}  // namespace stridescope
