#pragma once

#include <QImage>
#include <map>

#include "engine/pictures/slicing.h"
#include "widgets/common/job.h"
#include "widgets/values/colour_scale.h"

namespace stridescope {

/// The rank-2 views that a canvas shows, indexed by facet and then by channel.
using FacetPlanes = std::vector<std::vector<Tensor>>;

FacetPlanes planesOf(const Tensor& tensor, const Slicing& slicing);

/// A piece of one panel's heat map.
struct CanvasTile {
    /// Points out a NaN, an infinity or an outlier that would be easy to miss as one pixel.
    struct Badge {
        Index row = 0;
        Index column = 0;
        ValueMark mark = ValueMark::Nan;
    };

    Index facet = 0;
    std::vector<PictureTile> channels;
    /// Whether no more exact version will follow.
    bool isFinal = false;
    /// The image and the badges are made by `colour`, when the tile is first drawn.
    QImage image;
    std::vector<Badge> badges;
    Index lastWanted = 0;

    const PictureArea& area() const { return channels.front().area; }
    ValueMark markAt(Index row, Index column, const Colouring& colouring) const;
    void colour(const Colouring& colouring);
};

using CanvasTilePtr = std::shared_ptr<CanvasTile>;

/// Loads the visible tiles of a heat map in the background, samples first, and caches the recent ones.
class TileStore {
public:
    enum class Quality {
        /// Some are samples, or missing, and better ones are on their way.
        Provisional,
        /// Some are samples, and will stay so.
        Sampled,
        Exact,
    };

    explicit TileStore(std::function<void()> onArrival) : onArrival_(std::move(onArrival)) {}

    /// Replaces the planes. With `keepsOldPicture`, the old tiles show until the new ones arrive.
    void setPlanes(FacetPlanes planes, bool keepsOldPicture);
    const FacetPlanes& planes() const { return planes_; }
    /// Requests this area of every plane, or nothing. Its steps must be powers of two.
    void want(const std::optional<PictureArea>& area);
    void forgetColours();

    /// The tiles to draw, in order. While some are missing, those of the last complete picture come first.
    std::vector<CanvasTilePtr> tiles() const;
    /// Whether every visible tile is loaded, at least as a sample.
    bool isComplete() const;
    Quality quality() const;
    const std::optional<Failure>& failure() const { return failure_; }

private:
    struct Key {
        Index facet = 0;
        Index rowStep = 1;
        Index columnStep = 1;
        Index firstRow = 0;
        Index firstColumn = 0;

        auto operator<=>(const Key&) const = default;
    };
    using Batch = std::vector<std::pair<Key, CanvasTilePtr>>;
    struct Load;

    void request();
    void receive(const Result<Batch>& batch);
    void trim();

    std::function<void()> onArrival_;
    FacetPlanes planes_;
    std::map<Key, CanvasTilePtr> tiles_;
    std::vector<Key> wanted_;
    std::vector<Key> loading_;
    std::vector<CanvasTilePtr> lastComplete_;
    std::optional<Failure> failure_;
    Index clock_ = 0;
    Job job_;
};

}  // namespace stridescope
