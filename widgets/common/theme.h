#pragma once

#include <QColor>
#include <QFont>
#include <functional>

#include "engine/core/index.h"

class QObject;

namespace stridescope {

/// Every colour, font and length on screen. The colours are Okabe and Ito's, which colour-blind eyes tell apart.
struct Theme {
    bool isDark = false;
    /// 1, or more in presentation mode. It has nothing to do with the screen's pixel density, which Qt handles.
    double scale = 1;

    /// Backgrounds: of views and cards; of the docks; of the tool bar, and of what is empty or unwritten.
    QColor paper, panel, shade;
    /// Text: plain; of titles and captions; of what is stretched, unwritten or a placeholder.
    QColor ink, muted, faint;
    /// The borders of cells and cards.
    QColor grid;
    /// What is chosen, hovered or picked.
    QColor accent;
    QColor read, write, failure, success;

    QFont text, caption, title, mono, monoCaption, monoLarge;

    /// By AxisTag::id. Strong enough for text.
    QColor axis(int axisId) const;
    /// By a leaf's position. Outline with it, and fill with its `tint`.
    QColor band(Index leaf) const;
    /// An opaque blend with the paper, on which ink stays readable: 0.15 for visited cells, 0.5 for the current one.
    QColor tint(const QColor& colour, double strength = 0.18) const;
    /// A length as designed for scale 1.
    int px(double length) const { return qRound(length * scale); }
};

/// Read it when painting; keep no copy.
const Theme& theme();

/// Restyles the whole application and repaints every widget.
void setTheme(bool isDark, double scale = 1);

/// For what holds on to colours or sizes: calls `apply` now, and after each change for as long as `owner` lives.
void followTheme(QObject* owner, const std::function<void()>& apply);

}  // namespace stridescope
