#pragma once

#include "widgets/cache/cache_panel.h"

namespace stridescope {

/// Draws a strip of memory around the latest access of each stream. A cell shows whether it last hit or missed, and a
/// cache line whether it is cached or evicted. A map below shows what is cached of the whole storage. A small storage
/// wraps into several rows.
class CacheStrips : public CachePanel {
public:
    explicit CacheStrips(Selection& selection);

    void setPicture(CachePicturePtr next) override;

    /// The rectangle of the cell at an address. Empty if the strip does not show it.
    std::optional<QRectF> cellRect(int strip, std::uint64_t address) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { limitHeight(); }
    std::optional<std::uint64_t> addressAt(const QPointF& point) const override;

private:
    /// Cells that lie side by side, in memory and on screen.
    struct Row {
        /// Where the first cell lies.
        AddressSpace::Place place;
        std::uint64_t address = 0;
        Index cellBytes = 1;
        Index cells = 0;
        QRectF area;

        QRectF rectOf(Index cell) const;
        std::optional<QRectF> rectAt(std::uint64_t byte) const;
    };

    struct Strip {
        int stream = 0;
        /// Never empty.
        std::vector<Row> rows;
    };

    /// Lays out the strips: the first few streams, and the last.
    std::vector<Strip> strips() const;
    Strip stripOf(int stream, Index rows, double top, double pitch) const;
    int stripCount() const;
    int streamOf(int strip) const;
    /// For each strip, the rows in which all its cells would be easy to read. 1 if it is too long for that.
    std::vector<Index> wantedRows() const;
    double rowWidth() const;
    void limitHeight();

    void paintHeading(QPainter& painter) const;
    void paintName(QPainter& painter, const Strip& strip) const;
    void paintLines(QPainter& painter, const Row& row) const;
    void paintCells(QPainter& painter, const Row& row, int stream) const;
    void paintMap(QPainter& painter, const Strip& strip) const;
};

}  // namespace stridescope
