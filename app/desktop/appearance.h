#pragma once

#include <QSize>

namespace stridescope {

/// The smallest window that has room for everything, at scale 1.
inline constexpr QSize kRoomyWindow(1280, 720);

enum class ThemeChoice { System, Light, Dark };

/// What the user chose about the look of the program.
struct Appearance {
    ThemeChoice choice = ThemeChoice::System;
    bool isPresenting = false;

    /// The theme is remembered from run to run; presenting is not.
    static Appearance remembered();
    void remember() const;

    /// Of the theme. In a presentation or a lesson it grows with the window.
    double scaleFor(QSize window, bool hasLesson) const;
    /// Sets the theme.
    void apply(QSize window = {}, bool hasLesson = false) const;
};

}  // namespace stridescope
