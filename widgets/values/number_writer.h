#pragma once

#include <QPainter>
#include <QRawFont>
#include <map>

namespace stridescope {

/// Draws many short texts quickly in the painter's fixed-width font. On screen it bypasses Qt's text layout, which
/// would be most of a frame's cost, and `finish` draws all glyphs at once. An export gets real text.
class NumberWriter {
public:
    explicit NumberWriter(QPainter& painter);

    /// `start` is on the baseline.
    void write(const QPointF& start, const QString& text, const QColor& ink);
    void finish();

private:
    struct Glyphs {
        QList<quint32> indexes;
        QList<QPointF> positions;
    };

    QPainter& painter_;
    /// Valid only when painting to a raster device.
    QRawFont font_;
    double advance_ = 0;
    std::map<QRgb, Glyphs> byInk_;
};

}  // namespace stridescope
