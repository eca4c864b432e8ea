#pragma once

#include <QPainter>
#include <QRawFont>
#include <map>

namespace stridescope {

/// Writes many short texts in the painter's font, which is of fixed width. On screen they skip Qt's text layout, which
/// would be most of a frame's cost, and are drawn together by `finish`. An export gets them as text.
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
    /// Invalid unless it paints pixels.
    QRawFont font_;
    double advance_ = 0;
    std::map<QRgb, Glyphs> byInk_;
};

}  // namespace stridescope
