#pragma once

namespace stridescope {

enum class ThemeChoice { System, Light, Dark };

/// What the user chose about the look of the program.
struct Appearance {
    ThemeChoice choice = ThemeChoice::System;
    bool isPresenting = false;

    /// The theme is remembered from run to run; presenting is not.
    static Appearance remembered();
    void remember() const;

    /// Sets the theme.
    void apply() const;
};

}  // namespace stridescope
