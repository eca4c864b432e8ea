#pragma once

#include <QPainter>

namespace stridescope {

/// Paints the first of these texts that fits, if any does, centred and in the painter's font and pen.
inline void paintFirstFitting(QPainter& painter, const QRectF& area, const QStringList& texts) {
    const QFontMetricsF metrics(painter.font());
    if (area.height() + 1 < metrics.height()) return;
    for (const QString& text : texts) {
        if (metrics.horizontalAdvance(text) + 6 > area.width()) continue;
        return painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

}  // namespace stridescope
