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

    /// Returns the theme that the last run stored. Presenting is not stored.
    static Appearance remembered();
    void remember() const;

    /// Returns the theme's scale, which grows with the window in a presentation or a lesson.
    double scaleFor(QSize window, bool hasLesson) const;
    /// Sets the application's theme.
    void apply(QSize window = {}, bool hasLesson = false) const;
};

}  // namespace stridescope
