#include "engine/cache/cell_tallies.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <ranges>

namespace stridescope {
namespace {

int log2Of(Index powerOfTwo) {
    return std::countr_zero(static_cast<std::uint64_t>(powerOfTwo));
}

/// Moves to the next corner of a block, in row-major order.
void advanceCorner(Coordinate& corner, const Shape& block, const Shape& shape) {
    for (std::size_t axis = corner.size(); axis-- > 0;) {
        if (shape[axis] - corner[axis] > block[axis]) {
            corner[axis] += block[axis];
            return;
        }
        corner[axis] = 0;
    }
}

}  // namespace

Shape blockCounts(const Shape& block, const Shape& shape) {
    Shape counts(shape.size());
    std::ranges::transform(shape, block, counts.begin(), ceilDivide);
    return counts;
}

bool coarsen(Shape& block, const Shape& shape) {
    // An axis with this few blocks is spared while another has more.
    constexpr Index kFewBlocks = 24;
    const Shape counts = blockCounts(block, shape);
    if (countOf(counts) <= 1) return false;
    Index finest = kLargestIndex;
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        if (counts[axis] > kFewBlocks) finest = std::min(finest, block[axis]);
    }
    if (finest == kLargestIndex) {
        Index& extent = block[std::ranges::max_element(counts) - counts.begin()];
        extent = saturatedProduct(extent, 2);
    }
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        if (counts[axis] > kFewBlocks && block[axis] == finest) block[axis] *= 2;
    }
    return true;
}

TensorHits TensorHits::inBlocksOf(const Shape& larger) const {
    if (larger == block) return *this;
    const Shape counts = blockCounts(larger, shape);
    TensorHits summed{shape, larger, std::vector<Square>(countOf(counts)), marks};
    Coordinate corner(shape.size());
    for (const Square& square : squares) {
        Index flat = 0;
        for (std::size_t axis = 0; axis < corner.size(); ++axis)
            flat = flat * counts[axis] + corner[axis] / larger[axis];
        Square& sum = summed.squares[flat];
        sum.accesses += square.accesses;
        sum.misses += square.misses;
        if (square.line != Cache::kEmpty) sum.line = 0;
        advanceCorner(corner, block, shape);
    }
    return summed;
}

/// Takes an address of a tensor to its tally. It divides by the strides, the longest first. If the cells overlap or
/// interleave, that finds no coordinate, and the range of addresses is cut into equal parts instead.
class CellTallies::Map {
public:
    static constexpr Index kNoTally = -1;

    Map(const Tensor& tensor, const AddressSpace::Region& region, Index maxSquares, Index first)
        : block_(tensor.rank(), 1),
          first_(first),
          base_(region.bases.front()),
          sizeShift_(log2Of(sizeOf(tensor.dtype))),
          isBanded_(region.plan != nullptr) {
        const Layout& layout = tensor.layout;
        if (layout.count() == 0) return;
        while (countOf(blockCounts(block_, layout.shape)) > maxSquares) coarsen(block_, layout.shape);
        count_ = 1;
        if (!tensor.isInside()) {
            cutRange({0, std::max<Index>(tensor.storageCount() - 1, 0)}, maxSquares);
            return;
        }
        lowest_ = layout.reach().lowest;
        Index span = 0;
        const std::vector<int> order = layout.axisOrder();
        for (const int axis : order | std::views::reverse) {
            const Index stride = std::abs(layout.strides[axis]);
            const Index extent = layout.shape[axis];
            if (stride == 0 || extent == 1) continue;
            if (stride <= span) {
                cutRange(layout.reach(), maxSquares);
                return;
            }
            axes_.insert(axes_.begin(), {stride, extent, count_, log2Of(block_[axis]), layout.strides[axis] < 0});
            count_ *= ceilDivide(extent, block_[axis]);
            span += stride * (extent - 1);
        }
    }

    const Shape& block() const { return block_; }
    Index first() const { return first_; }
    Index count() const { return count_; }

    Index tallyOfAccess(const AddressSpace& space, std::uint64_t address) const {
        const Index byte =
            isBanded_ ? space.storageByteOf(space.placeOf(address)) : static_cast<Index>(address - base_);
        return tallyAt(byte >> sizeShift_);
    }

    Index tallyAt(Index address) const {
        Index rest = address - lowest_;
        if (rest < 0 || count_ == 0) return kNoTally;
        Index tally = first_;
        for (const Axis& axis : axes_) {
            const Index position = axis.stride == 1 ? rest : rest / axis.stride;
            if (position >= axis.extent) return kNoTally;
            rest -= position * axis.stride;
            tally += ((axis.isReversed ? axis.extent - 1 - position : position) >> axis.shift) * axis.weight;
        }
        return rest == 0 ? tally : kNoTally;
    }

private:
    struct Axis {
        Index stride = 1;
        Index extent = 1;
        /// From one block to the next, in tallies.
        Index weight = 1;
        int shift = 0;
        bool isReversed = false;
    };

    void cutRange(const Reach& reach, Index maxParts) {
        const Index last = reach.highest - reach.lowest;
        int shift = 0;
        while (last >> shift >= maxParts) ++shift;
        lowest_ = reach.lowest;
        count_ = (last >> shift) + 1;
        axes_ = {{1, last + 1, 1, shift}};
    }

    Shape block_;
    std::vector<Axis> axes_;
    Index lowest_ = 0;
    Index first_;
    Index count_ = 0;
    std::uint64_t base_;
    int sizeShift_;
    bool isBanded_;
};

CellTallies::CellTallies(const AccessOrder& order) {
    const Index each = std::clamp<Index>(6 * kMaxSquares / (std::ssize(order.tensors()) + 1), 16, kMaxSquares);
    std::vector<Map> maps;
    maps.reserve(order.tensors().size());
    Index count = 0;
    for (const AccessOrder::AccessedTensor& accessed : order.tensors())
        count += maps.emplace_back(accessed.tensor, order.space().regions()[accessed.region], each, count).count();
    maps_ = std::make_shared<const std::vector<Map>>(std::move(maps));
    tallies_.resize(count);
}

void CellTallies::add(const AccessOrder& order, std::span<const MemoryAccess> accesses,
                      std::span<const std::uint8_t> missed) {
    const AddressSpace& space = order.space();
    const AccessOrder::Stream* const streams = order.streams().data();
    const Map* const maps = maps_->data();
    Tally* const tallies = tallies_.data();
    const std::uint8_t* flag = missed.data();
    for (const MemoryAccess& access : accesses) {
        const std::uint32_t misses = *flag++;
        const Index found = maps[streams[access.stream].owner].tallyOfAccess(space, access.address);
        if (found == Map::kNoTally || tallies[found].accesses == UINT32_MAX) continue;
        ++tallies[found].accesses;
        tallies[found].misses += misses;
    }
}

TensorHits CellTallies::hitsOf(const AccessOrder& order, int tensor, const Cache& cache) const {
    const AddressSpace& space = order.space();
    const int region = order.tensors()[tensor].region;
    const Tensor& own = order.tensors()[tensor].tensor;
    const Map& map = (*maps_)[tensor];
    const Index size = sizeOf(own.dtype);
    const bool isCellByCell = countOf(map.block()) == 1;

    std::vector<bool> isCached(map.count());
    const CacheGeometry& geometry = cache.geometry();
    // Of a cache with millions of cells, only some of each line are looked up.
    const Index pitch = size * ceilDivide(geometry.bytes / size + 1, Index{1} << 20);
    for (Index set = 0; !isCellByCell && set < geometry.sets(); ++set) {
        for (const Cache::Line line : cache.linesOf(set)) {
            AddressSpace::Place place = space.placeOf(line * geometry.lineBytes);
            if (place.region != region) continue;
            const Index end = std::min(place.byte + geometry.lineBytes, space.regions()[region].bytesOf(place.leaf));
            for (; place.byte < end; place.byte += pitch) {
                const Index found = map.tallyAt(space.storageByteOf(place) / size);
                if (found != Map::kNoTally) isCached[found - map.first()] = true;
            }
        }
    }

    TensorHits hits{own.shape(), map.block()};
    hits.squares.resize(countOf(blockCounts(hits.block, hits.shape)));
    Coordinate corner(hits.shape.size());
    for (TensorHits::Square& square : hits.squares) {
        const Index address = own.layout.addressOf(corner);
        advanceCorner(corner, hits.block, hits.shape);
        const Index found = map.tallyAt(address);
        if (found == Map::kNoTally) continue;
        square = {tallies_[found].accesses, tallies_[found].misses, isCached[found - map.first()] ? 0 : Cache::kEmpty};
        const auto byte = isCellByCell ? space.addressOf(region, address * size) : std::nullopt;
        if (byte && cache.holds(cache.lineOf(*byte))) square.line = cache.lineOf(*byte);
    }
    return hits;
}

std::optional<Coordinate> cellOfAccess(const AccessOrder& order, const MemoryAccess& access, Index step) {
    const AccessOrder::Stream& stream = order.streams()[access.stream];
    const Layout& own = stream.own.layout;
    const Index address = order.space().storageByteOf(order.space().placeOf(access.address)) / sizeOf(stream.own.dtype);
    // Where cells share an address, only the counters tell which is meant.
    if (order.isAsWritten()) {
        const Trace& trace = order.trace();
        Coordinate cell = trace.participantAt(stream.source, step).port.ownCoordinate(trace.coordinateAt(step));
        if (checkCoordinate(cell, own.shape) && own.addressOf(cell) == address) return cell;
    }
    std::vector<Coordinate> found = own.coordinatesAt(address);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

}  // namespace stridescope
