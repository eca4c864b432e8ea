#include "widgets/values/colour_scale.h"

#include <QPainter>

#include "widgets/common/cell_painting.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

using ColourStops = std::array<QRgb, 5>;

/// The key colours of a map. Lightness is monotonic, and small or zero values are closest to the background.
ColourStops stopsOf(const ColourScale& scale) {
    if (scale.map == ColourMap::Grey) return {0x000000, 0x404040, 0x808080, 0xbfbfbf, 0xffffff};
    if (scale.map == ColourMap::Heat) {
        return theme().isDark ? ColourStops{0x3a2c1e, 0x99501a, 0xdd7a22, 0xf7b262, 0xffecc8}
                              : ColourStops{0xfdf4e4, 0xf4b067, 0xe46f1e, 0xb9470e, 0x7a2606};
    }
    if (scale.isDiverging()) {
        return theme().isDark ? ColourStops{0x9fd6f7, 0x2f7bb0, 0x262b35, 0xb5691c, 0xffce85}
                              : ColourStops{0x0b5394, 0x7db8e0, 0xf7f7f5, 0xf3b562, 0xa84b00};
    }
    return theme().isDark ? ColourStops{0x232a45, 0x26547f, 0x2b8c98, 0x7cc591, 0xf1f0b0}
                          : ColourStops{0xfbfbe3, 0xc3e6c3, 0x6cc0c6, 0x2f83b8, 0x1b3a7c};
}

QRgb blended(QRgb from, QRgb to, double share) {
    const auto blend = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return qRgb(blend(qRed(from), qRed(to)), blend(qGreen(from), qGreen(to)), blend(qBlue(from), qBlue(to)));
}

BinAxis colourAxisOf(const ColourScale& scale) {
    constexpr double kWidestRatio = 1e300;
    constexpr double kFarBelow = 1e-3;
    if (!scale.linearBelow) return {};
    const auto [lowest, highest] = scale.range;
    const double nearest = std::max(lowest, -highest);
    const bool avoidsZero = nearest > (scale.marksClipped ? 0 : *scale.linearBelow * kFarBelow) && !scale.isDiverging();
    const double linearBelow = avoidsZero ? nearest * kFarBelow : *scale.linearBelow;
    return {BinScale::Logarithmic,
            std::max({linearBelow, std::max(-lowest, highest) / kWidestRatio, std::numeric_limits<double>::min()})};
}

}  // namespace

bool ColourScale::isDiverging() const {
    return map == ColourMap::Diverging || (map == ColourMap::Automatic && range.lowest < 0 && range.highest > 0);
}

std::vector<ValueMark> marksAmong(const Statistics& statistics) {
    std::vector<ValueMark> marks;
    if (statistics.nans > 0) marks.push_back(ValueMark::Nan);
    if (statistics.positiveInfinities > 0) marks.push_back(ValueMark::PositiveInfinity);
    if (statistics.negativeInfinities > 0) marks.push_back(ValueMark::NegativeInfinity);
    return marks;
}

QColor colourOf(ValueMark mark) {
    switch (mark) {
        case ValueMark::Nan: return {0xff, 0x2b, 0xd1};
        case ValueMark::PositiveInfinity: return {0xd9, 0x0d, 0x22};
        case ValueMark::NegativeInfinity: return {0x72, 0x2b, 0xf0};
        case ValueMark::Above: return theme().isDark ? QColor(Qt::white) : QColor(0x17, 0x13, 0x12);
        case ValueMark::Below: return {0x8d, 0x8d, 0x8d};
        case ValueMark::Outside: return theme().tint(theme().failure, 0.1);
        case ValueMark::Masked: return theme().tint(theme().faint, theme().isDark ? 0.14 : 0.18);
        case ValueMark::Unknown:
        case ValueMark::None: break;
    }
    return theme().shade;
}

QColor inkOn(const QColor& fill) {
    constexpr int kLightEnough = 138;
    return qGray(fill.rgb()) >= kLightEnough ? QColor(0x14, 0x19, 0x23) : QColor(Qt::white);
}

void paintMarkSign(QPainter& painter, const QRectF& area, ValueMark mark) {
    if (mark == ValueMark::Outside) return paintHatching(painter, area);
    if (mark == ValueMark::None || mark == ValueMark::Masked) return;
    const QPointF centre = area.center();
    const double reach = std::min(area.width(), area.height()) * 0.24;
    const double rise = mark == ValueMark::PositiveInfinity || mark == ValueMark::Above ? -reach : reach;
    const std::array corners{centre + QPointF(-reach, -rise * 0.7), centre + QPointF(0, rise * 0.9),
                             centre + QPointF(reach, -rise * 0.7)};
    const QColor ink = inkOn(colourOf(mark));
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ink, std::max(1.2, reach / 2.5)));
    painter.setBrush(ink);
    if (mark == ValueMark::Nan) {
        painter.drawLine(centre - QPointF(reach, reach), centre + QPointF(reach, reach));
        painter.drawLine(centre - QPointF(reach, -reach), centre + QPointF(reach, -reach));
    } else if (mark == ValueMark::Above || mark == ValueMark::Below) {
        painter.drawPolyline(corners.data(), corners.size());
    } else if (mark == ValueMark::Unknown) {
        painter.fillRect(QRectF(centre - QPointF(1, 1), QSizeF(2, 2)), theme().faint);
    } else {
        painter.drawPolygon(corners.data(), corners.size());
    }
    painter.restore();
}

Colouring::Colouring(const ColourScale& scale) : scale_(scale), axis_(colourAxisOf(scale)) {
    const double lowest = axis_.positionOf(scale.range.lowest);
    const double highest = axis_.positionOf(scale.range.highest);
    // Halved first, so that a range over all of float64 does not overflow.
    middle_ = scale.isDiverging() ? 0 : lowest / 2 + highest / 2;
    halfWidth_ = scale.isDiverging() ? std::max(std::abs(lowest), std::abs(highest)) : highest / 2 - lowest / 2;
    const ColourStops stops = stopsOf(scale);
    for (int shade = 0; shade < kShades; ++shade) {
        const double along = shade * (stops.size() - 1.0) / (kShades - 1);
        const std::size_t stop = std::min(static_cast<std::size_t>(along), stops.size() - 2);
        shades_[shade] = blended(stops[stop], stops[stop + 1], along - stop);
    }
    for (std::size_t mark = 0; mark < marks_.size(); ++mark)
        marks_[mark] = colourOf(static_cast<ValueMark>(mark)).rgb();
}

double Colouring::fractionOf(double value) const {
    // A constant tensor takes a light shade, on which its numbers read well.
    if (halfWidth_ <= 0) return scale_.isDiverging() ? 0.5 : 0.2;
    return std::clamp((axis_.positionOf(value) - middle_) / halfWidth_ / 2 + 0.5, 0.0, 1.0);
}

QRgb Colouring::ofValue(double value) const {
    return shades_[qRound(fractionOf(value) * (kShades - 1))];
}

PixelStats Colouring::unmasked(const PixelStats& pixel) const {
    PixelStats rest = pixel;
    if (scale_.masks(pixel.lowest)) rest.lowest = rest.highest;
    return rest;
}

ValueMark Colouring::markOf(const PixelStats& pixel) const {
    if (pixel.hasNan) return ValueMark::Nan;
    if (pixel.hasPositiveInfinity()) return ValueMark::PositiveInfinity;
    if (scale_.masks(pixel.lowest)) return ValueMark::Masked;
    if (pixel.hasNegativeInfinity()) return ValueMark::NegativeInfinity;
    if (pixel.hasOutside) return ValueMark::Outside;
    if (!pixel.hasNumbers()) return ValueMark::Unknown;
    const double above = pixel.highest - scale_.range.highest;
    const double below = scale_.range.lowest - pixel.lowest;
    if (!scale_.marksClipped || std::max(above, below) <= 0) return ValueMark::None;
    return above >= below ? ValueMark::Above : ValueMark::Below;
}

ValueMark Colouring::markOf(std::span<const PixelStats> channels) const {
    ValueMark mark = ValueMark::None;
    for (const PixelStats& channel : channels) mark = std::min(mark, markOf(unmasked(channel)));
    return mark;
}

QRgb Colouring::ofPixel(std::span<const PixelStats> channels) const {
    if (const ValueMark mark = markOf(channels); mark != ValueMark::None) return marks_[static_cast<std::size_t>(mark)];
    if (channels.size() == 1) {
        const PixelStats pixel = unmasked(channels.front());
        return ofValue(pixel.highest - scale_.typical >= scale_.typical - pixel.lowest ? pixel.highest : pixel.lowest);
    }
    const auto light = [&](std::size_t channel) {
        const double from = axis_.positionOf(scale_.range.lowest) / 2;
        const double width = axis_.positionOf(scale_.range.highest) / 2 - from;
        const PixelStats pixel = unmasked(channels[channel]);
        const double value = axis_.positionOf(pixel.lowest / 2 + pixel.highest / 2);
        return width > 0 ? std::clamp((value / 2 - from) / width, 0.0, 1.0) : 1.0;
    };
    const QRgb colour = qRgb(qRound(255 * light(0)), qRound(255 * light(1)), qRound(255 * light(2)));
    return channels.size() == 3 ? colour : blended(theme().paper.rgb(), colour, light(3));
}

}  // namespace stridescope
