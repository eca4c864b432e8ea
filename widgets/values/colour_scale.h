#pragma once

#include <QColor>
#include <QRectF>
#include <array>
#include <limits>
#include <span>

#include "engine/pictures/picture.h"
#include "engine/statistics/histogram.h"

class QPainter;

namespace stridescope {

/// How values map to colours. Automatic is Diverging for a range with both signs, and else Sequential. Heat is
/// for errors.
enum class ColourMap { Automatic, Sequential, Diverging, Grey, Heat };

struct ColourScale {
    ValueRange range;
    ColourMap map = ColourMap::Automatic;
    /// Whether values beyond the range get a mark. If not, they take the colour of the nearest end.
    bool marksClipped = true;
    /// If set, colours follow the logarithm of the magnitude. A range that comes near zero is linear below this one.
    std::optional<double> linearBelow;
    /// The background, such as the median. A dot that covers many cells shows the one furthest from it.
    double typical = 0;
    /// Whether cells at or below `maskLevel` are masked. They are drawn neutral, and give way to any other cell of
    /// their dot.
    bool hasMask = false;
    double maskLevel = -std::numeric_limits<double>::infinity();

    bool masks(double value) const { return hasMask && value <= maskLevel; }
    bool isDiverging() const;

    bool operator==(const ColourScale&) const = default;
};

/// Values that are drawn with a special colour and symbol. If a pixel holds several, the first listed wins.
enum class ValueMark { Nan, PositiveInfinity, NegativeInfinity, Outside, Above, Below, Masked, Unknown, None };

/// The marks for the NaN and the infinities that occur.
std::vector<ValueMark> marksAmong(const Statistics& statistics);
QColor colourOf(ValueMark mark);
/// Draws a mark's symbol: a cross for NaN, a triangle for an infinity, a chevron for a value beyond the range.
void paintMarkSign(QPainter& painter, const QRectF& area, ValueMark mark);
/// Black or white, whichever reads better on this colour.
QColor inkOn(const QColor& fill);

/// Turns values into colours through a lookup table for the current theme. A diverging map is centred on zero.
class Colouring {
public:
    explicit Colouring(const ColourScale& scale);

    const ColourScale& scale() const { return scale_; }
    QRgb ofValue(double value) const;
    /// The axis along which the colours change evenly.
    const BinAxis& axis() const { return axis_; }

    /// The mark that a pixel needs, from its one channel or its red, green, blue and optional alpha.
    ValueMark markOf(std::span<const PixelStats> channels) const;
    /// The colour of a pixel. Of the cells that it covers, the one furthest from the typical value decides.
    QRgb ofPixel(std::span<const PixelStats> channels) const;

private:
    static constexpr int kShades = 255;

    ValueMark markOf(const PixelStats& pixel) const;
    double fractionOf(double value) const;
    PixelStats unmasked(const PixelStats& pixel) const;

    ColourScale scale_;
    BinAxis axis_;
    double middle_ = 0;
    double halfWidth_ = 0;
    std::array<QRgb, kShades> shades_{};
    std::array<QRgb, static_cast<std::size_t>(ValueMark::None)> marks_{};
};

}  // namespace stridescope
