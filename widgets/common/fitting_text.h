#pragma once

#include <QPainter>

namespace stridescope {

/// The first of these that fits, centred, in the painter's font and pen. Nothing, if none does.
inline void paintFirstFitting(QPainter& painter, const QRectF& area, const QStringList& texts) {
    const QFontMetricsF metrics(painter.font());
    if (area.height() + 1 < metrics.height()) return;
    for (const QString& text : texts) {
        if (metrics.horizontalAdvance(text) + 6 > area.width()) continue;
        return painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

}  // namespace stridescope
