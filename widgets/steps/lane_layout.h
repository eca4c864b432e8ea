#pragma once

#include "widgets/common/facet_grid.h"

namespace stridescope {

/// Where the tensors of a step lie: a label and a grid for each, with cells of one size.
struct LaneLayout {
    struct Item {
        Shape shape;
        /// A plain number or an accumulator has no grid.
        bool isOneCell = false;
        /// Whether a page of it should have several facets.
        bool needsFacets = false;
        /// What its name takes to be shown whole.
        double labelWidth = 0;
        Coordinate focus;
    };

    struct Content {
        std::vector<Item> items;
        /// Whether all are broadcast to the walked shape, so that their pages line up.
        bool hasOneShape = true;
        double narrowestCell = 0;

        /// With the lowest cells.
        int leastHeight() const;
    };

    struct Style {
        double zoom = 1;
        /// Side by side under their labels, and not one below the other.
        bool isAbreast = false;
        /// Whether a grid shows only the facet that has the cursor, unless it needs others.
        bool isPaged = false;
    };

    struct Lane {
        QRectF label;
        /// Empty for a lane of one cell.
        std::optional<FacetGrid> grid;
        QRectF number;
        bool hasHeaders = false;
    };

    static constexpr int kLabelHeight = 34;
    /// The room around a grid in its own shape, where a bad index may point.
    static constexpr int kOverrun = 12;

    Style style;
    /// Before the zoom.
    std::vector<Lane> lanes;
    /// Below the lanes.
    double margin = 0;

    static LaneLayout of(const Content& content, const QSize& room, Style style);
    /// In the style that makes most of the room. It does not depend on the focus.
    static LaneLayout bestOf(const Content& content, const QSize& room);

    bool showsAll() const;
    /// After the zoom.
    int height() const;
};

}  // namespace stridescope
