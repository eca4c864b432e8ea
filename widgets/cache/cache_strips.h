#pragma once

#include "widgets/cache/cache_panel.h"

namespace stridescope {

/// Draws a strip of memory around the latest access to each tensor. A cell shows whether it last hit or missed, and a
/// cache line whether it is cached or evicted. A map below shows what is cached of the whole storage. A small matrix
/// wraps where its rows end. All strips have cells of one width.
class CacheStrips : public CachePanel {
public:
    explicit CacheStrips(Selection& selection);

    void setPicture(CachePicturePtr next) override;

    /// The rectangle of the cell at an address. Empty if the strip does not show it.
    std::optional<QRectF> cellRect(int strip, std::uint64_t address) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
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

    /// The rows that a strip would like, and the cells in each. One row of a longer buffer shows a part of it.
    struct Wrap {
        Index rows = 1;
        Index cells = 1;
        bool isByTensorRows = false;
    };

    std::vector<Strip> strips() const;
    Strip stripOf(int stream, const Wrap& wrap, double cellWidth, double top, double pitch) const;
    int stripCount() const;
    /// The last stream of a strip's tensor.
    int streamOf(int strip) const;
    /// Where the latest access of a stream lies, and the cells of the buffer there.
    std::pair<AddressSpace::Place, Index> bufferOf(int stream) const;
    Wrap wrapOf(int stream) const;
    double rowWidth() const;

    void paintHeading(QPainter& painter) const;
    void paintName(QPainter& painter, const Strip& strip) const;
    void paintLines(QPainter& painter, const Row& row) const;
    void paintCells(QPainter& painter, const Row& row, int stream) const;
    void paintMap(QPainter& painter, const Strip& strip) const;
};

}  // namespace stridescope
