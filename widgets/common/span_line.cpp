#include "widgets/common/span_line.h"

#include <QPainter>

#include "widgets/common/controls.h"

namespace stridescope {

SpanLine::SpanLine(QFont Theme::* font, Qt::Alignment alignment, QWidget* parent)
    : QWidget(parent), font_(font), alignment_(alignment) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

SpanLine::SpanLine(const QString& accessibleName, QFont Theme::* font, Qt::Alignment alignment)
    : SpanLine(font, alignment) {
    setAccessibleName(accessibleName);
}

void SpanLine::setWordings(std::vector<Spans> wordings) {
    wordings_ = std::move(wordings);
    setAccessibleDescription(text());
    setToolTip(plainToolTip(text()));
    update();
}

QSize SpanLine::sizeHint() const {
    return {0, QFontMetrics(theme().*font_).height() + theme().px(2)};
}

void SpanLine::paintEvent(QPaintEvent* /*event*/) {
    QFont font = theme().*font_;
    const int largest = font.pixelSize();
    const int smallest = std::max(largest * 3 / 4, theme().px(11));
    for (const Spans& wording : wordings_) {
        const auto fitting = static_cast<int>(largest * width() / (widthOf(wording, font) * 1.03 + 1));
        if (fitting < smallest && &wording != &wordings_.back()) continue;
        font.setPixelSize(std::clamp(fitting, smallest, largest));
        QPainter painter(this);
        painter.setFont(font);
        painter.setPen(theme().ink);
        return drawSpans(painter, rect(), wording, alignment_);
    }
}

}  // namespace stridescope
