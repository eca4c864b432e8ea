#pragma once

#include <QColor>
#include <QRectF>
#include <array>
#include <span>

#include "engine/pictures/picture.h"

class QPainter;

namespace stridescope {

/// Automatic is Diverging for a range with both signs, and else Sequential.
enum class ColourMap { Automatic, Sequential, Diverging, Grey };

struct ColourScale {
    ValueRange range;
    ColourMap map = ColourMap::Automatic;
    /// Off while the range is a guess. Values beyond it then take the colour of its end.
    bool marksClipped = true;

    bool isDiverging() const;

    bool operator==(const ColourScale&) const = default;
};

/// What has a look of its own, outside the colour map. Of several in one pixel, the first shows.
enum class ValueMark { Nan, PositiveInfinity, NegativeInfinity, Outside, Above, Below, Unknown, None };

QColor colourOf(ValueMark mark);
/// Its shape, so that no meaning rests on colour: a cross for NaN, triangles for the infinities, chevrons if clipped.
void paintMarkSign(QPainter& painter, const QRectF& area, ValueMark mark);
/// Black or white, whichever reads better on this colour.
QColor inkOn(const QColor& fill);

/// A colour scale in the current theme, ready for many pixels. Diverging colours have zero in their middle.
class Colouring {
public:
    explicit Colouring(const ColourScale& scale);

    QRgb ofValue(double value) const;

    /// These take a pixel's one channel, or its red, green, blue and perhaps alpha.
    ValueMark markOf(std::span<const PixelSummary> channels) const;
    /// Of the many values in a pixel, the one furthest from the middle of the map shows.
    QRgb ofPixel(std::span<const PixelSummary> channels) const;

private:
    static constexpr int kShades = 255;

    ValueMark markOf(const PixelSummary& pixel) const;
    double fractionOf(double value) const;

    ColourScale scale_;
    double middle_ = 0;
    double halfWidth_ = 0;
    std::array<QRgb, kShades> shades_{};
    std::array<QRgb, static_cast<std::size_t>(ValueMark::None)> marks_{};
};

}  // namespace stridescope
