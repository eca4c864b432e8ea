#include "widgets/values/number_writer.h"

#include <QGlyphRun>
#include <QPaintEngine>

namespace stridescope {

NumberWriter::NumberWriter(QPainter& painter) : painter_(painter) {
    if (painter.paintEngine()->type() != QPaintEngine::Raster) return;
    font_ = QRawFont::fromFont(painter.font());
    advance_ = painter.fontMetrics().horizontalAdvance(QStringLiteral("0000000000")) / 10.0;
}

void NumberWriter::write(const QPointF& start, const QString& text, const QColor& ink) {
    const QList<quint32> indexes = font_.isValid() ? font_.glyphIndexesForString(text) : QList<quint32>();
    if (indexes.isEmpty() || indexes.contains(0)) {
        painter_.setPen(ink);
        return painter_.drawText(start, text);
    }
    Glyphs& glyphs = byInk_[ink.rgb()];
    glyphs.indexes += indexes;
    for (int at = 0; at < indexes.size(); ++at) glyphs.positions << start + QPointF(at * advance_, 0);
}

void NumberWriter::finish() {
    for (const auto& [ink, glyphs] : std::exchange(byInk_, {})) {
        QGlyphRun run;
        run.setRawFont(font_);
        run.setGlyphIndexes(glyphs.indexes);
        run.setPositions(glyphs.positions);
        painter_.setPen(QColor(ink));
        painter_.drawGlyphRun({}, run);
    }
}

}  // namespace stridescope
