#include "widgets/common/folding_row.h"

#include <QEvent>

#include "widgets/common/theme.h"

namespace stridescope {

FoldingRow::FoldingRow(QWidget* parent) : QWidget(parent) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    both_->setContentsMargins({});
    both_->addLayout(leading_);
    both_->addLayout(trailing_);
    leading_->addStretch(1);
    trailing_->addStretch(1);
    followTheme(this, [this] { both_->setSpacing(theme().px(5)); });
}

void FoldingRow::addLeading(QWidget* widget) {
    leading_->insertWidget(leading_->count() - 1, widget);
}

void FoldingRow::addTrailing(QWidget* widget) {
    trailing_->addWidget(widget);
}

QSize FoldingRow::minimumSizeHint() const {
    return {std::max(leading_->minimumSize().width(), trailing_->minimumSize().width()), both_->minimumSize().height()};
}

bool FoldingRow::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
        const int needed = leading_->minimumSize().width() + both_->spacing() + trailing_->minimumSize().width();
        both_->setDirection(width() < needed ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    }
    return QWidget::event(event);
}

}  // namespace stridescope
