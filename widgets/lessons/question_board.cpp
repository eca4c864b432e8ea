#include "widgets/lessons/question_board.h"

#include <QMouseEvent>
#include <QPainter>

#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

QuestionBoard::QuestionBoard(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Question"));
    setMouseTracking(true);
}

void QuestionBoard::display(const QStringList& lines, const std::optional<Question>& question) {
    slide_ = question ? QuestionSlide::whole(*question, lines) : QuestionSlide();
    if (question)
        setAccessibleDescription(lines.join(u'\n') + u'\n' + qText(question->premise + " " + question->prompt));
    hovered_.reset();
    crossOut({});
}

void QuestionBoard::crossOut(const QStringList& guesses) {
    crossedOut_ = guesses;
    update();
}

QTransform QuestionBoard::toWidget() const {
    constexpr QSizeF kMargins(64, 32);
    const QSizeF slide = slide_.size();
    const double scale = std::min(width() / (slide + kMargins).width(), height() / (slide + kMargins).height());
    return QTransform::fromTranslate((width() - slide.width() * scale) / 2, (height() - slide.height() * scale) / 2)
        .scale(scale, scale);
}

QRectF QuestionBoard::cellRect(Index address) const {
    return slide_.cells().contains(address) ? toWidget().mapRect(slide_.cells().at(address)) : QRectF();
}

std::optional<Index> QuestionBoard::addressAt(const QPointF& point) const {
    for (const auto& entry : slide_.cells()) {
        if (cellRect(entry.first).contains(point)) return entry.first;
    }
    return std::nullopt;
}

void QuestionBoard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setTransform(toWidget(), true);
    slide_.paint(painter);
    for (const auto& [address, area] : slide_.cells()) {
        if (!crossedOut_.contains(QString::number(address))) continue;
        paintOutline(painter, area, theme().failure);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(theme().failure, 1.5));
        painter.drawLine(area.bottomLeft(), area.topRight());
    }
    if (hovered_) paintPickOutline(painter, slide_.cells().at(*hovered_));
}

void QuestionBoard::mouseMoveEvent(QMouseEvent* event) {
    hovered_ = addressAt(event->position());
    setCursor(hovered_ ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void QuestionBoard::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<Index> address = addressAt(event->position()); address && event->button() == Qt::LeftButton)
        Q_EMIT clicked(*address);
}

void QuestionBoard::leaveEvent(QEvent* /*event*/) {
    hovered_.reset();
    update();
}

}  // namespace stridescope
