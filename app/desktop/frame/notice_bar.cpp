#include "app/desktop/frame/notice_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

NoticeBar::NoticeBar(const QString& name, Tone tone)
    : tone_(tone), text_(makeParagraph(name)), buttons_(new QHBoxLayout) {
    // A long name is cut off, and does not widen the window.
    text_->setMinimumWidth(1);
    auto* row = new QHBoxLayout(this);
    row->addWidget(text_, 1);
    row->addLayout(buttons_);
    followTheme(row, [row] {
        row->setContentsMargins(theme().px(14), theme().px(6), theme().px(10), theme().px(6));
        row->setSpacing(theme().px(8));
    });
    hide();
}

void NoticeBar::present(const QString& text, const std::vector<Choice>& choices) {
    constexpr int kMaxCharacters = 600;
    text_->setText(ellipsized(text, kMaxCharacters));
    while (const std::unique_ptr<QLayoutItem> item{buttons_->takeAt(0)}) delete item->widget();
    for (const Choice& choice : choices) {
        auto* button = new QPushButton(choice.title);
        // Queued, since the choice may put other buttons in this one's place.
        connect(button, &QPushButton::clicked, this, choice.run, Qt::QueuedConnection);
        buttons_->addWidget(button);
    }
    show();
}

void NoticeBar::present(const QString& text) {
    present(text, {{tr("Hide"), [this] { hide(); }}});
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QColor colour = tone_ == Tone::Offer ? theme().accent : theme().write;
    painter.fillRect(rect(), theme().tint(colour));
    painter.fillRect(0, 0, theme().px(4), height(), colour);
    painter.fillRect(0, height() - 1, width(), 1, theme().grid);
}

}  // namespace stridescope
