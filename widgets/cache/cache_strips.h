#pragma once

#include "widgets/cache/cache_panel.h"

namespace stridescope {

/// A strip of memory for each stream, around its latest access: each cell marked with how its last access went, each
/// line as cached or evicted, and below a map of the whole storage with what is cached of it.
class CacheStrips : public CachePanel {
public:
    explicit CacheStrips(Selection& selection);

    /// Empty if the cell is not in sight in that strip.
    std::optional<QRectF> cellRect(int strip, std::uint64_t address) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    std::optional<std::uint64_t> addressAt(const QPointF& point) const override;

private:
    struct Strip {
        int stream = 0;
        /// Of the first cell in sight.
        AddressSpace::Place place;
        std::uint64_t address = 0;
        Index cellBytes = 1;
        Index cells = 0;
        QRectF row;

        QRectF rectOf(Index cell) const;
    };

    /// The first reads and the last stream, as many as there is room for.
    std::vector<Strip> strips() const;
    int stripCount() const;
    void paintName(QPainter& painter, const Strip& strip) const;
    void paintLines(QPainter& painter, const Strip& strip) const;
    void paintCells(QPainter& painter, const Strip& strip) const;
    void paintMap(QPainter& painter, const Strip& strip) const;
};

}  // namespace stridescope
