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
    /// Text: plain; of titles and captions; of what is broadcast, unwritten or a placeholder.
    QColor ink, muted, faint;
    /// The borders of cells and cards.
    QColor grid;
    /// What is chosen, hovered or picked.
    QColor accent;
    QColor read, write, failure, success;

    QFont text, caption, title, mono, monoCaption, monoLarge;

    /// Returns the colour of an axis, by its AxisTag::id. It is strong enough for text.
    QColor axis(int axisId) const;
    /// Returns the colour of a band, by its position. Outline with it, and fill with its `tint`.
    QColor band(Index leaf) const;
    /// Blends a colour with the paper, so that ink stays readable: 0.15 for visited cells, 0.5 for the current one.
    QColor tint(const QColor& colour, double strength = 0.18) const;
    /// Converts a length that was designed for scale 1 to pixels.
    int px(double length) const { return qRound(length * scale); }
};

/// Returns the current theme. Read it when painting, and keep no copy.
const Theme& theme();

/// Restyles the whole application and repaints every widget.
void setTheme(bool isDark, double scale = 1);

/// Calls `apply` now, and after each change of the theme for as long as `owner` lives.
void followTheme(QObject* owner, const std::function<void()>& apply);

}  // namespace stridescope
