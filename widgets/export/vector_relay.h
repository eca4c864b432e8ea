#pragma once

class QPainter;
class QWidget;

namespace stridescope {

/// Draws one widget, without its children, through a painter of SVG or PDF and within that painter's clip.
/// Small bitmaps are enlarged, since viewers would blur a heat map's cells.
void relayWidget(QPainter& target, QWidget& widget);

}  // namespace stridescope
