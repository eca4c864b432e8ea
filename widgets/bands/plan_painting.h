#pragma once

#include <QPainter>

#include "engine/ops/pass.h"
#include "engine/threading/timeline.h"

/// Paints the parts of a PlanCanvas. Rows run downwards, and the cost follows the pixels, not the rows.
namespace stridescope {

/// How strongly a task is tinted before its cells are done, and after.
inline constexpr double kWaitingTint = 0.24;
inline constexpr double kDoneTint = 0.58;
/// A cell that a loop writes many times is half way to this from its first write to its last.
inline constexpr double kWrittenTint = 0.72;

/// The visible part of the rows, as fractions of all rows.
struct RowWindow {
    double from = 0;
    double to = 1;

    double span() const { return to - from; }
    /// The valid window nearest to this span that has `anchor` at `place` (0 is the top, 1 the bottom).
    static RowWindow around(double anchor, double place, double span);
};

/// Converts between the rows of one plan and pixels in an area.
struct RowScale {
    QRectF area;
    RowWindow window;
    Index rows = 1;

    /// The y of the row's upper edge. It may lie outside the area.
    double yOf(Index row) const;
    /// The row under y, and the border between rows that is nearest to y. Both are clamped.
    Index rowAt(double y) const;
    Index borderAt(double y) const;
    /// The rectangle of some rows, clipped to the area.
    QRectF rectOf(const Band& band) const;
    /// The rectangle of one row, at least two pixels high.
    QRectF rectOfRow(Index row) const;
    RowScale in(const QRectF& other) const { return {other, window, rows}; }
};

/// A band as it is drawn, or a group of bands that are too thin to draw one by one.
struct ShownBranch {
    Band band;
    int firstLeaf = 0;
    int leafCount = 1;
};

std::vector<ShownBranch> shownBranches(const BandPlan& plan, const RowScale& scale);

/// "0…299"
QString rowRangeText(const Band& band);

struct LeafLook {
    /// How many sheets are drawn behind each band, to suggest its channels.
    int sheets = 0;
    std::optional<int> currentLeaf;
    /// If set, the rows after this one are drawn empty.
    std::optional<Index> filledTo;
    /// If set, what is done is drawn darker.
    const Progress* progress = nullptr;
    /// What the labels call a leaf and its rows.
    std::string_view taskName = "band";
    std::string_view rowName = "row";
};

void paintLeaves(QPainter& painter, const BandPlan& plan, const RowScale& scale, const LeafLook& look = {});
/// Draws a tensor that has no bands, with the first of these labels that fits.
void paintDense(QPainter& painter, const QRectF& area, const QStringList& labels);

/// Draws a plan's tree, from its root at the left to its leaves at the right. Forks that span images are dotted, unless
/// `acrossImages` lets their halves run side by side.
void paintTree(QPainter& painter, const BandPlan& plan, const RowScale& scale, int currentLeaf, bool acrossImages);

/// Draws the tiles of a dense run where they lie in its rows and columns, coloured by chunk and darker once
/// they are done. It frames those that are running, and the one that has `position`.
void paintTiles(QPainter& painter, const RunRecord& record, const QRectF& area, const Progress& progress,
                Index position);
/// The first position of the tile at a point of that picture.
Index positionOfTileAt(const LoopPlan& loop, const QRectF& area, const QPointF& point);

void paintArrow(QPainter& painter, const QPointF& from, const QPointF& to, const QColor& colour);

}  // namespace stridescope
