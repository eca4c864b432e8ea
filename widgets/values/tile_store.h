#pragma once

#include <QImage>
#include <map>

#include "widgets/common/job.h"
#include "widgets/values/colour_scale.h"

namespace stridescope {

/// The views of rank 2 that a canvas shows, by facet and then by channel.
using FacetPlanes = std::vector<std::vector<Tensor>>;

/// A piece of one panel's heat map.
struct CanvasTile {
    /// A NaN or an infinity that would be easy to miss as one pixel.
    struct Beacon {
        Index row = 0;
        Index column = 0;
        ValueMark mark = ValueMark::Nan;
    };

    Index facet = 0;
    std::vector<PictureTile> channels;
    /// Nothing better will follow.
    bool isFinal = false;
    /// Both are made when it is first shown in a colour scale.
    QImage image;
    std::vector<Beacon> beacons;
    Index lastWanted = 0;

    const PictureArea& area() const { return channels.front().area; }
    ValueMark markAt(Index row, Index column, const Colouring& colouring) const;
    void colour(const Colouring& colouring);
};

using CanvasTilePtr = std::shared_ptr<CanvasTile>;

/// Gets the tiles of what is in sight from a job, samples first, and keeps the recent ones.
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

    /// With `bridges`, the old picture stays until the first tiles of the new one are there.
    void setPlanes(FacetPlanes planes, bool bridges);
    const FacetPlanes& planes() const { return planes_; }
    /// The same area of every plane; its steps are powers of two. Empty for none.
    void want(const std::optional<PictureArea>& area);
    void forgetColours();

    /// In the order of painting. While some are missing, those of the last whole picture come first.
    std::vector<CanvasTilePtr> tiles() const;
    /// Whether each tile in sight is there, at least as a sample.
    bool isWhole() const;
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
    struct Order;

    void request();
    void receive(const Result<Batch>& batch);
    void trim();

    std::function<void()> onArrival_;
    FacetPlanes planes_;
    std::map<Key, CanvasTilePtr> tiles_;
    std::vector<Key> wanted_;
    std::vector<Key> ordered_;
    std::vector<CanvasTilePtr> lastWhole_;
    std::optional<Failure> failure_;
    Index clock_ = 0;
    Job job_;
};

}  // namespace stridescope
