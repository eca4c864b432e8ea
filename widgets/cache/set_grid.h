#pragma once

#include "widgets/cache/cache_panel.h"

namespace stridescope {

/// Draws the cache's contents: a column for each set, with its most recently used line on top. If not all sets fit, it
/// shows the page of sets that the step's first access falls in.
class SetGrid : public CachePanel {
public:
    explicit SetGrid(Selection& selection);

    /// The rectangle of the way that holds this address, if that is visible.
    std::optional<QRectF> wayRect(std::uint64_t address) const;

    /// The rectangle of the address's cell within that way, or of the way if its cells are too small to draw.
    std::optional<QRectF> placeOf(std::uint64_t address) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    std::optional<std::uint64_t> addressAt(const QPointF& point) const override;

private:
    /// The cells of a line, drawn inside its way.
    struct HeldCells {
        QRectF area;
        Index count = 0;
        Index cellBytes = 1;

        QRectF rectOf(Index cell) const;
    };

    struct Page {
        Index firstSet = 0;
        Index sets = 1;
        Index ways = 1;
        QRectF area;

        QRectF rectOf(Index set, Index way) const;
    };

    Page page() const;
    /// Lays out a line's cells inside its way. Empty if they would be too small to read.
    std::optional<HeldCells> heldCells(const QRectF& way, Cache::Line line) const;

    void paintHeadings(QPainter& painter, const Page& shown) const;
    void paintWays(QPainter& painter, const Page& shown) const;
    void paintHeldLine(QPainter& painter, const QRectF& area, Cache::Line line) const;
};

}  // namespace stridescope
