#pragma once

#include "widgets/cache/cache_panel.h"

namespace stridescope {

/// The cache itself: a column for each set, with its most recently used line on top. If not all sets fit, it shows
/// the page that the step's first access falls in.
class SetGrid : public CachePanel {
public:
    explicit SetGrid(Selection& selection);

    /// Of the way that holds this address, if one in sight does.
    std::optional<QRectF> wayRect(std::uint64_t address) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    std::optional<std::uint64_t> addressAt(const QPointF& point) const override;

private:
    struct Page {
        Index firstSet = 0;
        Index sets = 1;
        Index ways = 1;
        QRectF area;

        QRectF rectOf(Index set, Index way) const;
    };

    Page page() const;
    void paintHeadings(QPainter& painter, const Page& shown) const;
    void paintWays(QPainter& painter, const Page& shown) const;
};

}  // namespace stridescope
