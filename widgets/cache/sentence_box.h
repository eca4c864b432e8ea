#pragma once

#include <QPainter>
#include <QTextLayout>
#include <QWidget>

#include "widgets/common/controls.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {

/// Coloured text in a box two lines high, or four if it is narrow, so that nothing jumps when the text changes. A long
/// text takes a smaller font.
class SentenceBox : public QWidget {
public:
    SentenceBox() {
        followTheme(this, [this] { fitHeight(); });
    }

    void setSpans(Spans spans) {
        spans_ = std::move(spans);
        setAccessibleDescription(textOf(spans_));
        setToolTip(plainToolTip(textOf(spans_)));
        update();
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fitHeight(); }

    void paintEvent(QPaintEvent* /*event*/) override {
        QFont font = theme().text;
        std::unique_ptr<QTextLayout> lines = wrapSpans(spans_, font, width());
        while (lines->boundingRect().height() > height() && font.pixelSize() > theme().px(8)) {
            font.setPixelSize(font.pixelSize() - 1);
            lines = wrapSpans(spans_, font, width());
        }
        QPainter painter(this);
        painter.setPen(theme().ink);
        lines->draw(&painter, {0, std::max(height() - lines->boundingRect().height(), 0.0) / 2});
    }

private:
    void fitHeight() {
        constexpr int kNarrow = 440;
        setFixedHeight((width() < theme().px(kNarrow) ? 4 : 2) * (QFontMetrics(theme().text).height() + theme().px(3)));
    }

    Spans spans_;
};

}  // namespace stridescope
