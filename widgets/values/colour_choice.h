#pragma once

#include "engine/pictures/value_sample.h"
#include "widgets/values/colour_scale.h"

namespace stridescope {

/// How the user wants values coloured. The switches combine freely.
struct ColourChoice {
    ColourMap map = ColourMap::Automatic;
    /// A range that was typed or dragged. It overrules all switches but `isLogarithmic`.
    std::optional<ValueRange> range;
    /// Whether the range is the 1st to the 99th percentile. Cells beyond it take the colours of its ends.
    bool isPercentile = false;
    bool isLogarithmic = false;
    /// Whether the range reaches equally far on both sides of zero.
    bool isSymmetric = false;
    bool isPerFacet = false;

    /// The scale for cells of this spread.
    ColourScale scaleFor(const Spread& spread) const;

    bool operator==(const ColourChoice&) const = default;
};

/// A switch of a ColourChoice, with its key in a session and its entry in the menu.
struct ColourSwitch {
    bool ColourChoice::* isOn;
    const char* key;
    const char* title;
};

inline constexpr std::array<ColourSwitch, 4> kColourSwitches{{
    {&ColourChoice::isPercentile, "percentile", QT_TRANSLATE_NOOP("QObject", "1st to 99th percentile")},
    {&ColourChoice::isLogarithmic, "logarithmic", QT_TRANSLATE_NOOP("QObject", "Logarithmic")},
    {&ColourChoice::isSymmetric, "symmetric", QT_TRANSLATE_NOOP("QObject", "Symmetric about zero")},
    {&ColourChoice::isPerFacet, "perFacet", QT_TRANSLATE_NOOP("QObject", "One range for each facet")},
}};

}  // namespace stridescope
