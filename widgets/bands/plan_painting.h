#pragma once

#include <QPainter>

#include "engine/ops/pass.h"

/// The parts of the picture of plans. Rows run downwards, and each part costs what its pixels do.
namespace stridescope {

/// The share of all rows that is in sight.
struct RowWindow {
    double from = 0;
    double to = 1;

    double span() const { return to - from; }
    /// As near as it can be to this span, with `anchor` at `place` (0 is the top, 1 the bottom).
    static RowWindow around(double anchor, double place, double span);
};

/// Where the rows of one plan lie in an area.
struct RowScale {
    QRectF area;
    RowWindow window;
    Index rows = 1;

    /// Of the row's upper edge. It may lie outside the area.
    double yOf(Index row) const;
    /// The row under y, and the border between rows that is nearest to y. Both are clamped.
    Index rowAt(double y) const;
    Index borderAt(double y) const;
    /// Cut to the area.
    QRectF rectOf(const Band& band) const;
    /// At least two pixels high.
    QRectF rectOfRow(Index row) const;
    RowScale in(const QRectF& other) const { return {other, window, rows}; }
};

/// A leaf, or a fork whose leaves are too thin to draw and that stands for them all.
struct ShownBranch {
    Band band;
    int firstLeaf = 0;
    int leafCount = 1;
};

std::vector<ShownBranch> shownBranches(const BandPlan& plan, const RowScale& scale);

/// "0…299"
QString rowRangeText(const Band& band);

struct LeafLook {
    /// The sheets that lie behind each leaf, for its channels.
    int sheets = 0;
    std::optional<int> currentLeaf;
    /// If set, the rows after this one are drawn empty.
    std::optional<Index> filledTo;
};

void paintLeaves(QPainter& painter, const BandPlan& plan, const RowScale& scale, const LeafLook& look = {});
void paintDenseRows(QPainter& painter, const RowScale& scale);

/// From the root at the left of the area to the leaves at its right. Forks that span images are dotted, unless
/// `acrossImages` lets their halves run side by side.
void paintTree(QPainter& painter, const BandPlan& plan, const RowScale& scale, int currentLeaf, bool acrossImages);

/// The tiles of a dense run, where they lie in its rows and columns, in the colours of their bands.
void paintTiles(QPainter& painter, const RunRecord& record, const QRectF& area, Index position);
/// The first position of the tile at a point of that picture.
Index positionOfTileAt(const LoopPlan& loop, const QRectF& area, const QPointF& point);

void paintArrow(QPainter& painter, const QPointF& from, const QPointF& to, const QColor& colour);

}  // namespace stridescope
