#pragma once

#include <QColor>
#include <QRectF>
#include <array>
#include <span>

#include "engine/pictures/picture.h"

class QPainter;

namespace stridescope {

/// How values map to colours. Automatic is Diverging for a range with both signs, and else Sequential.
enum class ColourMap { Automatic, Sequential, Diverging, Grey };

struct ColourScale {
    ValueRange range;
    ColourMap map = ColourMap::Automatic;
    /// Whether values beyond the range get a mark. If not, they take the colour of the nearest end.
    bool marksClipped = true;

    bool isDiverging() const;

    bool operator==(const ColourScale&) const = default;
};

/// Values that are drawn with a special colour and symbol. If a pixel holds several, the first listed wins.
enum class ValueMark { Nan, PositiveInfinity, NegativeInfinity, Outside, Above, Below, Unknown, None };

QColor colourOf(ValueMark mark);
/// Draws a mark's symbol: a cross for NaN, a triangle for an infinity, a chevron for a value beyond the range.
void paintMarkSign(QPainter& painter, const QRectF& area, ValueMark mark);
/// Black or white, whichever reads better on this colour.
QColor inkOn(const QColor& fill);

/// Turns values into colours through a lookup table for the current theme. A diverging map is centred on zero.
class Colouring {
public:
    explicit Colouring(const ColourScale& scale);

    QRgb ofValue(double value) const;

    /// The mark that a pixel needs, from its one channel or its red, green, blue and optional alpha.
    ValueMark markOf(std::span<const PixelStats> channels) const;
    /// The colour of a pixel. Of the cells that it covers, the one furthest from the middle of the map decides.
    QRgb ofPixel(std::span<const PixelStats> channels) const;

private:
    static constexpr int kShades = 255;

    ValueMark markOf(const PixelStats& pixel) const;
    double fractionOf(double value) const;

    ColourScale scale_;
    double middle_ = 0;
    double halfWidth_ = 0;
    std::array<QRgb, kShades> shades_{};
    std::array<QRgb, static_cast<std::size_t>(ValueMark::None)> marks_{};
};

}  // namespace stridescope
