#include "engine/threading/writer_map.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "engine/storage/memory.h"

namespace stridescope {
namespace {

constexpr Index kLongestUnwrapped = 32;
constexpr Index kWritesPerBin = 32;
constexpr Index kFewestWrites = 1 << 16;
/// So many shared lines are marked even if the sample has missed them.
constexpr std::size_t kSurelyMarkedLines = 1024;

/// Adds the writes of one block, or `budget` of them. Loops that do not move the write only repeat it, and are left
/// out.
Status addWritesOf(WriterMap& map, const BandRun& run, int block, Index budget, std::span<const Index> sharedLines,
                   RunControl& control) {
    const Port& write = run.trace().written()->port;
    const LoopPartition& partition = run.blocks();
    const Shape& extents = write.layout.shape;
    Coordinate start(extents.size());
    Shape box = extents;
    if (const std::optional<int> parallel = run.loop().statement.parallelLoop) {
        start[*parallel] = partition.firstIterationOf(block);
        box[*parallel] = partition.firstIterationOf(block + 1) - start[*parallel];
    }
    Coordinate repeats(extents.size());
    for (int loop = 0; loop < std::ssize(box); ++loop) {
        if (!write.movesWith(loop)) repeats[loop] = std::exchange(box[loop], 1) - 1;
    }
    const Index stepsToLastRepeat = flatIndexOf(repeats, extents);
    const Index cellsPerLine = kCacheLineBytes / sizeOf(write.dtype);
    const Index writes = countOf(box);
    std::seed_seq seed{block};
    std::mt19937_64 random(seed);
    for (Index k = 0; k < std::min(writes, budget); ++k) {
        TRY(control.check());
        Coordinate counters = coordinateOf(writes <= budget ? k : static_cast<Index>(random() >> 1) % writes, box);
        for (std::size_t loop = 0; loop < start.size(); ++loop) counters[loop] += start[loop];
        WriterMap::Bin& bin = map.bins[map.binOf(map.sheet.placeOf(write.ownCoordinate(counters)))];
        if (const Index line = write.addressOf(counters) / cellsPerLine; std::ranges::binary_search(sharedLines, line))
            bin.sharedLine = line;
        if (bin.block != WriterMap::kNobody && bin.block != block) {
            bin.hasSeveral = true;
            continue;
        }
        const Index step = flatIndexOf(counters, extents);
        const Index first = partition.doneBefore(step);
        bin.first = bin.block == block ? std::min(bin.first, first) : first;
        bin.last = std::max(bin.last, partition.doneBefore(step + stepsToLastRepeat));
        bin.block = block;
    }
    return {};
}

}  // namespace

CellSheet::CellSheet(Shape shape, double aspect) : shape_(std::move(shape)) {
    const Index count = countOf(shape_);
    if (shape_.size() < 2) {
        // A power of two is easy to count in, and keeps cache lines whole.
        const auto even = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(count) * aspect));
        facetColumns_ = count <= kLongestUnwrapped ? count : std::clamp<Index>(std::bit_ceil(even), 16, count);
        facetRows_ = ceilDivide(count, facetColumns_);
        return;
    }
    facetRows_ = shape_.end()[-2];
    facetColumns_ = shape_.back();
    facets_ = count / facetRows_ / facetColumns_;
    const double even = std::sqrt(static_cast<double>(count) * aspect) / static_cast<double>(facetColumns_);
    across_ = ceilDivide(facets_, ceilDivide(facets_, std::clamp<Index>(std::llround(std::ceil(even)), 1, facets_)));
}

CellSheet::Place CellSheet::placeOf(const Coordinate& cell) const {
    const Index flat = flatIndexOf(cell, shape_);
    const Index line = flat / facetColumns_;
    const Index facet = line / facetRows_;
    return {facet / across_ * facetRows_ + line % facetRows_, facet % across_ * facetColumns_ + flat % facetColumns_};
}

std::optional<Coordinate> CellSheet::cellAt(Place place) const {
    const Index facet = place.row / facetRows_ * across_ + place.column / facetColumns_;
    const Index flat = (facet * facetRows_ + place.row % facetRows_) * facetColumns_ + place.column % facetColumns_;
    return flat < countOf(shape_) ? std::optional(coordinateOf(flat, shape_)) : std::nullopt;
}

std::size_t WriterMap::binOf(CellSheet::Place place) const {
    const auto scaled = [](Index cell, Index cells, int count) {
        return std::min(static_cast<int>((static_cast<double>(cell) + 0.5) / static_cast<double>(cells) * count),
                        count - 1);
    };
    return scaled(place.row, sheet.rows(), rows) * columns + scaled(place.column, sheet.columns(), columns);
}

Result<WriterMap> WriterMap::of(const BandRun& run, const CellSheet& sheet, int maxRows, int maxColumns,
                                std::span<const Index> sharedLines, RunControl& control) {
    WriterMap map{sheet, static_cast<int>(std::clamp<Index>(maxRows, 1, sheet.rows())),
                  static_cast<int>(std::clamp<Index>(maxColumns, 1, sheet.columns()))};
    map.bins.resize(static_cast<std::size_t>(map.rows) * map.columns);
    const int blocks = run.plan().leafCount();
    const Index budget = std::max(kWritesPerBin * std::ssize(map.bins), kFewestWrites) / blocks;
    for (int block = 0; block < blocks; ++block) TRY(addWritesOf(map, run, block, budget, sharedLines, control));

    const Tensor& target = run.trace().written()->own;
    const Index cellsPerLine = kCacheLineBytes / sizeOf(target.dtype);
    for (const Index line : sharedLines.first(std::min(sharedLines.size(), kSurelyMarkedLines))) {
        for (Index address = line * cellsPerLine; address < (line + 1) * cellsPerLine; ++address) {
            for (const Coordinate& cell : target.layout.coordinatesAt(address))
                map.bins[map.binOf(sheet.placeOf(cell))].sharedLine = line;
        }
    }
    return map;
}

}  // namespace stridescope
