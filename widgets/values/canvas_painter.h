#pragma once

#include <QPainter>

#include "widgets/common/cell_painting.h"
#include "widgets/values/number_writer.h"
#include "widgets/values/panel_labels.h"
#include "widgets/values/tile_store.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// Draws one frame of a TensorCanvas. It reads only the cells whose numbers it prints, so its cost follows the pixels.
class CanvasPainter {
public:
    CanvasPainter(QPainter& painter, const Tensor& tensor, const Slicing& slicing, const PanelGrid& grid,
                  const TileStore& store)
        : painter_(painter), tensor_(tensor), slicing_(slicing), grid_(grid), store_(store) {}

    /// Draws everything that does not depend on the pointer: cells, bands, labels and scroll bars. There is one scale
    /// for all facets, or one for each.
    void paintPicture(std::span<const ColourScale> scales, const MarkedPositions& marked);
    /// Outlines every visible cell at the hovered or the picked address.
    void paintLit(const LitCells& lit);
    void paintRange(Index facet, const PictureArea& range);

private:
    void paintNumbers(Index facet, const Colouring& colouring);
    void paintNumberCell(const PicturePlace& place, const Colouring& colouring, int characters, NumberWriter& writer);
    void paintTile(CanvasTile& tile, const Colouring& colouring);
    void paintBadges(const CanvasTile& tile);
    void paintBands(Index facet);
    void paintScrollBar(Qt::Orientation orientation);
    std::vector<QRectF> rectsAt(Index address, Index facet, Index channel) const;
    bool hasRoomForSigns() const;

    QPainter& painter_;
    const Tensor& tensor_;
    const Slicing& slicing_;
    const PanelGrid& grid_;
    const TileStore& store_;
};

}  // namespace stridescope
