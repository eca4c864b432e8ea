#pragma once

#include <QPainter>
#include <algorithm>

#include "widgets/common/theme.h"

namespace stridescope {

/// Paints the scroll bar of a picture with more positions than a QScrollBar has. `shown` is the share that is in sight,
/// and `along` goes from 0 at the first position to 1 at the last.
inline void paintScrollTrack(QPainter& painter, const QRectF& track, Qt::Orientation orientation, double shown,
                             double along) {
    const bool isDown = orientation == Qt::Vertical;
    const double whole = isDown ? track.height() : track.width();
    const double length = std::min(std::max<double>(whole * shown, theme().px(24)), whole * std::max(shown, 0.5));
    const double start = (whole - length) * along;
    painter.save();
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().shade);
    painter.drawRoundedRect(track, 2, 2);
    painter.setBrush(theme().faint);
    painter.drawRoundedRect(isDown ? QRectF(track.left(), track.top() + start, track.width(), length)
                                   : QRectF(track.left() + start, track.top(), length, track.height()),
                            2, 2);
    painter.restore();
}

}  // namespace stridescope
