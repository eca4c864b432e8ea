#pragma once

#include <QPainter>
#include <QWidget>

#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {

/// One line of coloured text that changes often. It never asks for more room, so nothing around it moves.
class SpanLabel : public QWidget {
public:
    SpanLabel(const QString& name, QFont Theme::* font, Qt::Alignment alignment) : font_(font), alignment_(alignment) {
        setAccessibleName(name);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    void setSpans(Spans spans) {
        spans_ = std::move(spans);
        setAccessibleDescription(textOf(spans_));
        update();
    }

    QSize sizeHint() const override { return {0, QFontMetrics(theme().*font_).height() + theme().px(2)}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QFont font = theme().*font_;
        const double share = std::min(width() / std::max(widthOf(spans_, font), 1.0), 1.0);
        font.setPixelSize(std::max(static_cast<int>(font.pixelSize() * share), theme().px(11)));
        QPainter painter(this);
        painter.setFont(font);
        painter.setPen(theme().ink);
        drawSpans(painter, rect(), spans_, alignment_);
    }

private:
    QFont Theme::* font_;
    Qt::Alignment alignment_;
    Spans spans_;
};

}  // namespace stridescope
