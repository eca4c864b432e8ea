#include "widgets/common/cell_painting.h"

#include <QPainter>
#include <map>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// "1.2e-5": an exponent without its plus sign and leading zero leaves room for a digit more.
QString roundedNumber(double value, int digits) {
    return QString::number(value, 'g', digits).replace("e+0", "e").replace("e+", "e").replace("e-0", "e-");
}

/// Measured once: making a font and laying out centred text for each cell would take most of a frame.
struct NumberType {
    QFont font;
    double advance = 0;
    double middleToBaseline = 0;
};

const NumberType& numberTypeOf(int pixels, bool isBold) {
    // Never destroyed, since a font must not outlive the application's font database.
    static auto& types = *new std::map<std::pair<int, bool>, NumberType>;
    const auto [place, isNew] = types.try_emplace({pixels, isBold}, NumberType{theme().mono});
    NumberType& type = place->second;
    if (!isNew) return type;
    type.font.setPixelSize(pixels);
    type.font.setBold(isBold);
    const QFontMetricsF metrics(type.font);
    type.advance = metrics.horizontalAdvance(u'0');
    type.middleToBaseline = (metrics.ascent() - metrics.descent()) / 2;
    return type;
}

void strokeFrame(QPainter& painter, const QRectF& area, QPen pen) {
    pen.setJoinStyle(Qt::MiterJoin);
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(area);
}

}  // namespace

QString fittedText(const Scalar& value, int characters) {
    QString exact = qText(value.text());
    if (value.dtype() == DType::Bool && characters < std::ssize(std::string_view("False"))) return exact.left(1);
    if (exact.size() <= characters) return exact;
    constexpr int kMaxDigits = 15;
    for (int digits = std::min(characters, kMaxDigits); digits > 0; --digits) {
        QString text = roundedNumber(value.toDouble(), digits);
        if (isComplex(value.dtype())) {
            const QString imaginary = roundedNumber(value.imaginary().toDouble(), digits);
            text += (imaginary.startsWith(u'-') ? "" : "+") + imaginary + u'j';
        }
        if (text.size() <= characters) return text;
    }
    // The general format writes -0.0004 in full.
    const QString brief = QString::number(value.toDouble(), 'e', 0).replace("e-0", "e-");
    return !isComplex(value.dtype()) && brief.size() <= characters ? brief : QStringLiteral("…");
}

void paintNumber(QPainter& painter, const QRectF& area, const Scalar& value, const QColor& ink, bool isBold) {
    constexpr int kSmallestPixels = 8;
    const double room = area.width() - 3;
    const int largest = std::min(theme().mono.pixelSize(), static_cast<int>(area.height()) - 2);
    if (largest < kSmallestPixels || room < kSmallestPixels) return;
    const int smallest = std::min(largest, theme().px(10));
    // A float gives up digits before it gives up size and margins, as long as it keeps a few.
    constexpr int kFewestCharacters = 5;
    const auto roomy = static_cast<int>((room - theme().px(6)) / (largest * kMonoAdvance));
    const auto tight = static_cast<int>(room / (smallest * kMonoAdvance));
    QString text =
        fittedText(value, isFloat(value.dtype()) ? std::min(std::max(roomy, kFewestCharacters), tight) : tight);
    if (text.contains(u'e') || text == u'…')
        text = fittedText(value, std::min(tight, std::max(roomy, kFewestCharacters + 2)));
    const NumberType& type = numberTypeOf(
        std::clamp(static_cast<int>((room - 2) / (text.size() * kMonoAdvance)), smallest, largest), isBold);
    painter.setFont(type.font);
    painter.setPen(ink);
    painter.drawText(area.center() + QPointF(-type.advance * text.size() / 2, type.middleToBaseline), text);
}

void paintCell(QPainter& painter, const QRectF& area, const Cell& cell, const CellStyle& style) {
    const Theme& look = theme();
    // The hatching would be lost on a fill.
    const bool isOutside = cell.code == AccessCode::Outside;
    painter.fillRect(area, style.fill.isValid() && !isOutside ? style.fill : look.paper);
    if (isOutside) {
        paintHatching(painter, area);
    } else if (cell.value && !style.isBlank) {
        paintNumber(painter, area, *cell.value, style.ink.isValid() ? style.ink : look.ink, style.isBold);
    } else if (!style.isBlank) {
        painter.fillRect(QRectF(area.center() - QPointF(1, 1), QSizeF(2, 2)), look.faint);
    }
    strokeFrame(painter, area, QPen(look.grid));
}

void paintHatching(QPainter& painter, const QRectF& area) {
    // Lines, and no pattern brush, so that vector exports keep them. Each is cut to the area by hand.
    const double spacing = theme().px(7);
    painter.setPen(QPen(theme().tint(theme().failure, 0.55)));
    for (int line = 1; line * spacing < area.width() + area.height(); ++line) {
        const double reach = line * spacing;
        const double across = std::min(reach, area.width());
        const double down = std::min(reach, area.height());
        painter.drawLine(area.topLeft() + QPointF(across, reach - across),
                         area.topLeft() + QPointF(reach - down, down));
    }
}

void paintOutline(QPainter& painter, const QRectF& area, const QColor& colour) {
    strokeFrame(painter, area, QPen(colour, theme().px(3)));
}

void paintHoverOutline(QPainter& painter, const QRectF& area) {
    strokeFrame(painter, area, QPen(theme().paper, theme().px(2)));
    strokeFrame(painter, area, QPen(theme().accent, theme().px(2), Qt::DotLine));
}

void paintPickOutline(QPainter& painter, const QRectF& area) {
    strokeFrame(painter, area, QPen(theme().paper, theme().px(4)));
    strokeFrame(painter, area, QPen(theme().accent, theme().px(2)));
}

LitCells::LitCells(const Selection& selection, const Tensor& tensor) {
    if (selection.hovered()) hovered = selection.hovered()->addressIn(tensor);
    if (selection.picked()) picked = selection.picked()->addressIn(tensor);
}

void LitCells::paint(QPainter& painter, const QRectF& area, Index address) const {
    if (address == picked) {
        paintPickOutline(painter, area);
    } else if (address == hovered) {
        paintHoverOutline(painter, area);
    }
}

}  // namespace stridescope
