#pragma once

#include <QWidget>

#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {

/// One line of coloured text that never asks for width: it takes a smaller font, or a shorter wording, as it must.
class SpanLine : public QWidget {
public:
    SpanLine(QFont Theme::* font, Qt::Alignment alignment, QWidget* parent = nullptr);
    SpanLine(const QString& accessibleName, QFont Theme::* font, Qt::Alignment alignment);

    /// Sets the wordings to choose from, the fullest first. The tooltip and screen readers always get that one.
    void setWordings(std::vector<Spans> wordings);
    void setSpans(const Spans& spans) { setWordings(std::vector<Spans>(1, spans)); }
    QString text() const { return wordings_.empty() ? QString() : textOf(wordings_.front()); }

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QFont Theme::* font_;
    Qt::Alignment alignment_;
    std::vector<Spans> wordings_;
};

}  // namespace stridescope
