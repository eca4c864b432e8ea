#include "widgets/steps/cursor_cards.h"

#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kCardRows = 4;
constexpr int kNarrowestCard = 30;
constexpr int kRowNameWidth = 62;

QString cardRowName(int row) {
    return std::array{QObject::tr("extent"), QObject::tr("remaining"), QObject::tr("stride"),
                      QObject::tr("rewind")}[row];
}

QString cardRowValue(const CursorAxis& counter, int row) {
    return qText(signedText(std::array{counter.extent, counter.remaining, counter.stride, counter.rewind}[row]));
}

QRectF cardRowRect(const QRectF& card, int row) {
    const double height = std::clamp<double>(card.height() / 8, theme().px(14), theme().px(24));
    return {card.left(), card.bottom() - theme().px(5) - (kCardRows - row) * height, card.width(), height};
}

/// In a smaller font, if it must be.
void drawShrunk(QPainter& painter, const QRectF& area, const Span& span, QFont font, Qt::Alignment alignment) {
    const auto fitting = static_cast<int>(font.pixelSize() * area.width() / (widthOf({span}, font) * 1.04 + 1));
    font.setPixelSize(std::min(font.pixelSize(), std::max(fitting, theme().px(9))));
    painter.setFont(font);
    drawSpans(painter, area, {span}, alignment);
}

}  // namespace

CursorCards::CursorCards(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Cursor"));
}

void CursorCards::display(const Moment& moment) {
    cards_.clear();
    const std::vector<AxisTag>& axes = moment.walk->axes();
    const int leading = static_cast<int>(axes.size()) - moment.trace().walkAt(moment.followed, moment.step.step).rank();
    QStringList lines;
    const std::vector<CursorAxis> counters = moment.trace().cursorAt(moment.followed, moment.step.step).axes();
    for (const CursorAxis& counter : counters) {
        const QString role = moment.trace().formula().combiner && moment.trace().isFolded(leading + counter.axis)
                                 ? tr("folded")
                             : counters.size() == 1          ? QString()
                             : &counter == &counters.front() ? tr("inner")
                             : &counter == &counters.back()  ? tr("outer")
                                                             : QString();
        const recipe::Loop* loop = moment.trace().loop();
        const Index value = loop != nullptr
                                ? loop->statement.counters[counter.axis].values.addressOf(moment.step.coordinate)
                                : counter.position();
        cards_.insert(cards_.begin(), {role, leading + counter.axis, axes[leading + counter.axis], counter, value});
        lines << tr("axis %1%2: at %3")
                     .arg(QString::number(leading + counter.axis), role.isEmpty() ? role : ", " + role,
                          QString::number(counter.position()));
        for (int row = 0; row < kCardRows; ++row)
            lines.back() += ", " + cardRowName(row) + u' ' + cardRowValue(counter, row);
    }
    setAccessibleDescription(lines.join(u'\n'));
    update();
}

void CursorCards::paintCard(QPainter& painter, const QRectF& area, const Card& card, bool isNamed) {
    const Theme& look = theme();
    const QColor colour = look.axis(card.tag.id);
    painter.setPen(QPen(colour, 1.6 * look.scale));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(area, look.px(6), look.px(6));

    const double padding = look.px(isNamed ? 8 : 3);
    const QRectF inner = area.adjusted(padding, look.px(3), -padding, 0);
    const QString number = QString::number(card.axis);
    const QString axis = card.tag.name.empty() ? tr("axis %1").arg(number) : qText(card.tag.name);
    QRectF title(area.left() + 2, inner.top(), area.width() - 4, look.px(18));
    QString wording = card.tag.name.empty() ? number : axis;
    for (const QString& longer : {axis, card.role.isEmpty() ? axis : QString(axis + " · " + card.role)}) {
        if (widthOf({{longer}}, look.title) * 0.85 < title.width()) wording = longer;
    }
    drawShrunk(painter, title, {wording, colour}, look.title, Qt::AlignHCenter);

    const QRectF digit(QPointF(inner.left(), title.bottom()), cardRowRect(inner, 0).topRight());
    QFont large = look.monoLarge;
    large.setPixelSize(std::clamp(static_cast<int>(digit.height() * 0.75), look.px(12), look.px(64)));
    drawShrunk(painter, digit, {qText(signedText(card.value)), colour, true}, large, Qt::AlignHCenter);

    for (int row = 0; row < kCardRows; ++row) {
        QRectF line = cardRowRect(inner, row);
        // The number that the next advance uses.
        const bool isNext = row == (card.counter.remaining == 1 ? 3 : 2);
        painter.setFont(look.caption);
        if (isNamed) drawSpans(painter, line, {{cardRowName(row), look.muted}});
        if (isNamed) line.setLeft(line.left() + look.px(kRowNameWidth - 4));
        drawShrunk(painter, line, {cardRowValue(card.counter, row), look.ink, isNext}, look.mono,
                   isNamed ? Qt::AlignRight : Qt::AlignHCenter);
    }
}

void CursorCards::paintEvent(QPaintEvent* /*event*/) {
    const Theme& look = theme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(look.muted);
    QRectF room = QRectF(rect()).adjusted(1, 1, -1, -1);
    if (cards_.empty()) {
        painter.fillRect(room, look.shade);
        return painter.drawText(room.adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                                tr("No axis has an extent above 1, so the cursor never moves."));
    }
    double widest = 0;
    for (const Card& card : cards_) {
        for (const int row : {0, 2, 3})
            widest = std::max(widest, widthOf({{cardRowValue(card.counter, row)}}, look.mono));
    }
    const bool isNamed = room.width() / std::ssize(cards_) >= widest + look.px(kRowNameWidth + 22);
    const double gap = look.px(isNamed ? 8 : 3);
    painter.setFont(look.caption);
    for (int row = 0; !isNamed && row < kCardRows; ++row)
        drawSpans(painter, cardRowRect(room, row), {{cardRowName(row)}});
    if (!isNamed) room.setLeft(room.left() + look.px(kRowNameWidth));

    // The most significant axes move least, so they give way first.
    const Index shown = std::clamp<Index>(room.width() / look.px(kNarrowestCard), 1, std::ssize(cards_));
    if (shown < std::ssize(cards_))
        painter.drawText(QPointF(0, look.px(16)), tr("%1 more…").arg(std::ssize(cards_) - shown));
    const double pitch = std::min<double>((room.width() + gap) / shown, look.px(260));
    for (Index place = 0; place < shown; ++place) {
        paintCard(painter, {room.left() + place * pitch, room.top(), pitch - gap, room.height()},
                  cards_.end()[place - shown], isNamed);
    }
}

}  // namespace stridescope
