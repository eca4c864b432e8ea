#include "widgets/values/tile_store.h"

#include <algorithm>
#include <ranges>

#include "engine/ops/node.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr Index kTileSide = 256;
constexpr std::size_t kMaxClippedToPointOut = 4;

std::span<const PixelStats> channelsAt(const CanvasTile& tile, Index pixel, std::array<PixelStats, 4>& room) {
    if (tile.channels.size() == 1) return {&tile.channels.front().pixels[pixel], 1};
    for (std::size_t channel = 0; channel < tile.channels.size(); ++channel)
        room[channel] = tile.channels[channel].pixels[pixel];
    return {room.data(), tile.channels.size()};
}

std::vector<Index> tileStartsIn(const PixelRun& run) {
    const Index span = saturatedProduct(run.step, kTileSide);
    std::vector<Index> starts;
    for (Index tile = run.first / span; tile <= (run.end() - 1) / span; ++tile) starts.push_back(tile * span);
    return starts;
}

/// Thins the badges out to one of each kind in each neighbourhood.
std::vector<CanvasTile::Badge> badgesAmong(const std::vector<CanvasTile::Badge>& found) {
    constexpr Index kNeighbourhood = 24;
    std::map<std::tuple<ValueMark, Index, Index>, CanvasTile::Badge> spread;
    for (const CanvasTile::Badge& one : found)
        spread.try_emplace({one.mark, one.row / kNeighbourhood, one.column / kNeighbourhood}, one);
    std::vector<CanvasTile::Badge> badges;
    badges.reserve(spread.size());
    for (const auto& [place, badge] : std::views::reverse(spread)) badges.push_back(badge);
    return badges;
}

}  // namespace

FacetPlanes planesOf(const Tensor& tensor, const Slicing& slicing) {
    FacetPlanes planes(slicing.extentOf(AxisRole::Facets));
    for (Index facet = 0; facet < std::ssize(planes); ++facet) {
        for (Index channel = 0; channel < slicing.extentOf(AxisRole::Colour); ++channel)
            planes[facet].push_back(slicing.planeOf(tensor, facet, channel));
    }
    return planes;
}

ValueMark CanvasTile::markAt(Index row, Index column, const Colouring& colouring) const {
    std::array<PixelStats, 4> room;
    return colouring.markOf(channelsAt(*this, row * area().columns.pixels() + column, room));
}

void CanvasTile::colour(const Colouring& colouring) {
    if (!image.isNull()) return;
    const int width = static_cast<int>(area().columns.pixels());
    image = QImage(width, static_cast<int>(area().rows.pixels()), QImage::Format_RGB32);
    const std::size_t maxToPointOut = std::min<std::size_t>(channels.front().pixels.size() / 8 + 1, 2 * kTileSide);
    const QRgb hatch = theme().tint(theme().failure, 0.55).rgb();
    std::array<std::vector<Badge>, static_cast<std::size_t>(ValueMark::Masked)> found;
    std::array<PixelStats, 4> room;
    for (int row = 0; row < image.height(); ++row) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(row));
        for (int column = 0; column < width; ++column) {
            const std::span<const PixelStats> pixel = channelsAt(*this, row * width + column, room);
            line[column] = colouring.ofPixel(pixel);
            const ValueMark mark = colouring.markOf(pixel);
            if (mark == ValueMark::Outside && (row + column) % 4 == 0) line[column] = hatch;
            const auto kind = static_cast<std::size_t>(mark);
            if (kind < found.size() && found[kind].size() <= maxToPointOut) found[kind].push_back({row, column, mark});
        }
    }
    std::vector<Badge> rare;
    for (const std::vector<Badge>& kind : found) {
        if (kind.empty() || kind.front().mark == ValueMark::Outside) continue;
        const bool isClipped = kind.front().mark >= ValueMark::Above;
        if (kind.size() <= (isClipped ? kMaxClippedToPointOut : maxToPointOut))
            rare.insert(rare.end(), kind.begin(), kind.end());
    }
    badges = badgesAmong(rare);
}

/// The tiles that one background job loads.
struct TileStore::Load {
    FacetPlanes planes;
    /// `blank` tiles lack even a sample. `unfinished` tiles are all that are not final.
    std::vector<Key> blank;
    std::vector<Key> unfinished;

    PictureArea areaOf(const Key& key) const {
        const Shape& shape = planes.front().front().shape();
        const auto runOf = [](Index first, Index step, Index extent) {
            return PixelRun{first, std::min(saturatedProduct(step, kTileSide), extent - first), step};
        };
        return {runOf(key.firstRow, key.rowStep, shape[0]), runOf(key.firstColumn, key.columnStep, shape[1])};
    }

    Result<Batch> make(std::span<const Key> keys, bool isFinal, RunControl& control) const {
        // In a file that was just opened, each cell of the sample is a page fault.
        constexpr Index kQuickSide = 20;
        Batch batch;
        for (const Key& key : keys) {
            const auto tile = std::make_shared<CanvasTile>(CanvasTile{key.facet, {}, isFinal});
            // Held, so that all channels find the values stored or none does.
            const StoragePtr held = planes.front().front().node->stored();
            for (const Tensor& plane : planes[key.facet]) {
                tile->channels.push_back(TRY(isFinal ? reduceTile(plane, areaOf(key), control)
                                                     : sampleTile(plane, areaOf(key), kQuickSide, control)));
                if (tile->channels.back().area != tile->area()) return make(keys, isFinal, control);
            }
            batch.emplace_back(key, tile);
        }
        return batch;
    }

    void operator()(RunControl& control, const std::function<void(Result<Batch>)>& report) const {
        constexpr Index kMaxCellsWithoutSample = Index{1} << 21;
        const Tensor& plane = planes.front().front();
        double cells = 0;
        for (const Key& key : unfinished) cells += cellsToRead(plane, areaOf(key));
        if (plane.node->stored() && cells <= kMaxCellsWithoutSample) return report(make(unfinished, true, control));
        report(make(blank, false, control));
        for (const Key& key : unfinished) {
            if (!control.isCancelled()) report(make({&key, 1}, true, control));
        }
    }
};

void TileStore::setPlanes(FacetPlanes planes, bool keepsOldPicture) {
    job_.cancel();
    planes_ = std::move(planes);
    tiles_.clear();
    wanted_.clear();
    loading_.clear();
    failure_.reset();
    if (!keepsOldPicture) lastComplete_.clear();
}

void TileStore::want(const std::optional<PictureArea>& area) {
    wanted_.clear();
    for (Index facet = 0; area && facet < std::ssize(planes_); ++facet) {
        for (const Index row : tileStartsIn(area->rows)) {
            for (const Index column : tileStartsIn(area->columns))
                wanted_.push_back({facet, area->rows.step, area->columns.step, row, column});
        }
    }
    request();
}

void TileStore::request() {
    Load load;
    std::vector<CanvasTilePtr> present;
    for (const Key& key : wanted_) {
        const auto found = tiles_.find(key);
        if (found == tiles_.end()) {
            load.blank.push_back(key);
        } else {
            present.push_back(found->second);
            found->second->lastWanted = ++clock_;
        }
        if (found == tiles_.end() || !found->second->isFinal) load.unfinished.push_back(key);
    }
    if (load.blank.empty() && !present.empty()) lastComplete_ = std::move(present);
    if (load.unfinished.empty() || failure_) return job_.cancel();
    if (job_.isRunning() && std::ranges::includes(loading_, load.unfinished)) return;
    loading_ = load.unfinished;
    load.planes = planes_;
    job_.startReporting<Result<Batch>>(std::move(load), [this](const Result<Batch>& batch) { receive(batch); });
}

void TileStore::receive(const Result<Batch>& batch) {
    if (batch) {
        for (const auto& [key, tile] : *batch) tiles_[key] = tile;
    } else {
        failure_ = batch.error();
    }
    request();
    trim();
    onArrival_();
}

void TileStore::trim() {
    constexpr std::size_t kMaxPixels = std::size_t{1} << 22;
    const auto pixelsOf = [](const CanvasTile& tile) { return tile.channels.size() * tile.channels[0].pixels.size(); };
    std::size_t pixels = 0;
    std::vector<std::pair<Index, Key>> spare;
    for (const auto& [key, tile] : tiles_) {
        if (std::ranges::binary_search(wanted_, key)) continue;
        pixels += pixelsOf(*tile);
        spare.emplace_back(tile->lastWanted, key);
    }
    std::ranges::sort(spare);
    for (auto oldest = spare.begin(); pixels > kMaxPixels; ++oldest)
        pixels -= pixelsOf(*tiles_.extract(oldest->second).mapped());
}

void TileStore::forgetColours() {
    for (const auto& [key, tile] : tiles_) tile->image = {};
    for (const CanvasTilePtr& tile : lastComplete_) tile->image = {};
}

std::vector<CanvasTilePtr> TileStore::tiles() const {
    std::vector<CanvasTilePtr> shown;
    for (const Key& key : wanted_) {
        if (const auto found = tiles_.find(key); found != tiles_.end()) shown.push_back(found->second);
    }
    if (shown.size() < wanted_.size() && !failure_)
        shown.insert(shown.begin(), lastComplete_.begin(), lastComplete_.end());
    return shown;
}

bool TileStore::isComplete() const {
    return std::ranges::all_of(wanted_, [this](const Key& key) { return tiles_.contains(key); });
}

TileStore::Quality TileStore::quality() const {
    Quality worst = Quality::Exact;
    for (const Key& key : wanted_) {
        const auto found = tiles_.find(key);
        if (found == tiles_.end() || !found->second->isFinal) return Quality::Provisional;
        if (!found->second->channels.front().isExact) worst = Quality::Sampled;
    }
    return worst;
}

}  // namespace stridescope
