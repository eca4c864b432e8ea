#pragma once

#include <QPainter>

#include "widgets/common/spans.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// Positions along one axis that deserve attention, such as the heads where an error lies.
struct MarkedPositions {
    int axis = 0;
    std::vector<Index> positions;

    bool operator==(const MarkedPositions&) const = default;
};

/// Names the slice that a facet shows, as "[3, :, :]", with each index in the colour of its axis.
Spans facetSpans(const Tensor& tensor, const Slicing& slicing, Index facet);

/// Formats a number for a label, to so many significant digits: "0.0225", "8000", "1e-9".
QString briefNumber(double value, int digits);

/// Draws what stands around the panels of a canvas: titles, ticks, and the marks of positions.
class PanelLabels {
public:
    PanelLabels(QPainter& painter, const Tensor& tensor, const Slicing& slicing, const PanelGrid& grid,
                const MarkedPositions& marked);

    /// `range` is the facet's colour range.
    void paint(Index facet, const ValueRange& range);

private:
    Spans titleOf(Index facet) const;
    bool isMarked(Index facet) const;
    void paintTitle(Index facet, const ValueRange& range);
    void paintTicks(Index facet, AxisRole role);
    void paintMarkedLines(Index facet, AxisRole role);

    QPainter& painter_;
    const Tensor& tensor_;
    const Slicing& slicing_;
    const PanelGrid& grid_;
    const MarkedPositions& marked_;
    QFont font_;
    /// Whether titles give only the indices of the facet axes.
    bool isBrief_ = false;
    /// If even those are wider than a panel, only one in so many panels of a row has a title.
    Index titleStep_ = 1;
};

}  // namespace stridescope
