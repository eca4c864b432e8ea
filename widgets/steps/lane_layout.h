#pragma once

#include "widgets/common/facet_grid.h"

namespace stridescope {

/// Where the participants of a step lie: a label and a grid of the walked shape for each.
struct LaneLayout {
    struct Content {
        Shape shape;
        /// For each participant. A plain number or an accumulator is one cell.
        std::vector<bool> isNumber;
        double narrowestCell = 0;
        Coordinate focus;

        /// Of the lanes one below the other, with the lowest cells.
        int leastHeight() const;
    };

    struct Style {
        double zoom = 1;
        /// Side by side under their labels, and not one below the other.
        bool isAbreast = false;
    };

    struct Lane {
        QRectF label;
        /// Empty for a lane of one cell.
        std::optional<FacetGrid> grid;
        QRectF number;
        bool hasHeaders = false;
    };

    static constexpr int kLabelHeight = 34;

    Style style;
    /// Before the zoom.
    std::vector<Lane> lanes;

    static LaneLayout of(const Content& content, const QSize& room, Style style);
    /// In the style that makes most of the room. It does not depend on the focus.
    static LaneLayout bestOf(const Content& content, const QSize& room);

    bool showsAll() const;
    /// After the zoom.
    int height() const;
};

}  // namespace stridescope
