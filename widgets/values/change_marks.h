#pragma once

#include <QPainter>

#include "engine/ops/materialize.h"
#include "widgets/values/tile_store.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// Finds the cells in which a tensor differs from its earlier version, in the background, and outlines them on a
/// canvas. Zoomed out, one outline stands for a block that has such a cell.
class ChangeMarks {
public:
    explicit ChangeMarks(const std::function<void()>& onArrival) : onArrival_(onArrival), store_(onArrival) {}

    /// Starts to compare two tensors of one shape, or removes the marks if either is null.
    void compare(const Tensor* tensor, const Tensor* earlier);
    void follow(const Slicing& slicing, const PanelGrid& grid);
    void paint(QPainter& painter) const;
    /// Says how many cells changed. Empty while nothing is compared.
    QString caption() const;

private:
    struct Changes {
        HeldTensor mask;
        Index count = 0;
    };

    void load(bool isSlicedAnew);
    void paintTile(QPainter& painter, const CanvasTile& tile) const;

    std::function<void()> onArrival_;
    std::optional<Changes> changes_;
    Slicing slicing_;
    PanelGrid grid_;
    TileStore store_;
    Job job_;
};

}  // namespace stridescope
