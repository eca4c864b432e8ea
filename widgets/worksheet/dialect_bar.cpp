#include "widgets/worksheet/dialect_bar.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QEvent>
#include <QLabel>

#include "engine/session/session.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

DialectBar::DialectBar() {
    setRole(this, TextRole::Panel);
    auto* choices = new QActionGroup(this);
    for (const Dialect dialect : kDialects) {
        QAction* choice =
            menu_->addAction(qText(titleOf(dialect)), this, [this, dialect] { Q_EMIT dialectRequested(dialect); });
        choices->addAction(choice)->setCheckable(true);
    }
    chooser_->setAccessibleName(tr("Dialect"));
    chooser_->setToolTip(tr("Whose rules the lines follow, for dtypes, strides, and views or copies"));
    chooser_->setMenu(menu_);
    chooser_->setPopupMode(QToolButton::InstantPopup);
    chooser_->setFocusPolicy(Qt::TabFocus);

    QLabel* title = makeLabel(tr("Worksheet"));
    title->setObjectName("dockTitle");
    caption_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    caption_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    caption_->installEventFilter(this);
    auto* heading = new QHBoxLayout;
    heading->addWidget(title);
    heading->addWidget(caption_, 1);
    heading->addWidget(chooser_);

    auto* take = new QAction(tr("Switch"), this);
    take->setToolTip(tr("Make the lines mean exactly what they mean in that library"));
    connect(take, &QAction::triggered, this, [this] { Q_EMIT dialectRequested(offered_); });
    offerText_->setAccessibleName(tr("Offered dialect"));
    offerText_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* offerRow = new QHBoxLayout(offer_);
    offerRow->addWidget(offerText_, 1);
    offerRow->addWidget(makeButton(take));

    auto* column = new QVBoxLayout(this);
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(offer_);
    followTheme(this, [=] {
        column->setContentsMargins(0, 0, theme().px(10), 0);
        heading->setSpacing(theme().px(5));
        offerRow->setContentsMargins(theme().px(10), 0, 0, theme().px(6));
    });
    display({});
}

void DialectBar::display(const Worksheet& worksheet) {
    const Dialect dialect = worksheet.settings.dialect;
    menu_->actions().at(static_cast<int>(dialect))->setChecked(true);
    chooser_->setText(qText(titleOf(dialect)) + " ▾");
    offered_ = libraryUsedBy(worksheet.lines);
    offerText_->setText(tr("These lines use %1.").arg(qText(titleOf(offered_))));
    offer_->setVisible(offered_ != Dialect::Stridescope && offered_ != dialect);
}

bool DialectBar::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::Resize) return false;
    const QString words = tr("Behaves like");
    caption_->setText(caption_->fontMetrics().horizontalAdvance(words) <= caption_->width() ? words : QString());
    return false;
}

}  // namespace stridescope
