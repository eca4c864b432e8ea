#pragma once

#include "widgets/cache/cache_panel.h"

namespace stridescope {

/// A strip of memory for each stream, around its latest access: each cell marked with how its last access went, each
/// line as cached or evicted, and below a map of the whole storage with what is cached of it. A small storage is
/// wrapped into as many rows as there is room for.
class CacheStrips : public CachePanel {
public:
    explicit CacheStrips(Selection& selection);

    void setPicture(CachePicturePtr next) override;

    /// Empty if the cell is not in sight in that strip.
    std::optional<QRectF> cellRect(int strip, std::uint64_t address) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    std::optional<std::uint64_t> addressAt(const QPointF& point) const override;

private:
    /// Cells that lie side by side, in memory and on screen.
    struct Row {
        /// Of the first cell.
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
        /// One or more.
        std::vector<Row> rows;
    };

    /// The first reads and the last stream, as many as there is room for.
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
