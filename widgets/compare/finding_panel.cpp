#include "widgets/compare/finding_panel.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <QToolButton>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

FindingPanel::FindingPanel(QWidget* parent) : QWidget(parent) {
    setRole(this, TextRole::Panel);
    for (QLabel* label : {headline_, detail_, caveat_, code_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        // A long name without spaces must not widen the window.
        label->setMinimumWidth(1);
    }
    choices_->setAccessibleName(tr("Which fix"));
    connect(choices_, &QComboBox::activated, this, &FindingPanel::showChosenFix);

    auto* row = new QHBoxLayout(buttons_);
    row->setContentsMargins({});
    row->addWidget(choices_);
    row->addWidget(makeButton(addAction(tr("Add to worksheet"), this, [this] { Q_EMIT fixTaken(Fix(chosenFix())); })));
    row->addWidget(makeButton(addAction(tr("Copy NumPy"), this, [this] { copy(Notation::NumPy); })));
    row->addWidget(makeButton(addAction(tr("Copy PyTorch"), this, [this] { copy(Notation::PyTorch); })));

    auto* header = new QHBoxLayout;
    header->addWidget(headline_, 1);
    header->addWidget(buttons_);
    auto* widen = new QAction(tr("Use that tolerance"), this);
    connect(widen, &QAction::triggered, this, [this] { Q_EMIT toleranceTaken(Tolerance(*finding_.widerTolerance)); });
    header->addWidget(widen_ = makeButton(widen));
    auto* column = new QVBoxLayout(this);
    column->addLayout(header);
    for (QLabel* label : {detail_, code_, caveat_}) column->addWidget(label);
    column->addStretch();
    followTheme(this, [this, column] {
        setKeepsRoom(keepsRoom_);
        column->setContentsMargins(theme().px(10), theme().px(7), theme().px(10), theme().px(7));
        column->setSpacing(theme().px(3));
    });
}

void FindingPanel::display(Finding finding) {
    if (finding == finding_) return;
    finding_ = std::move(finding);
    headline_->setText(finding_.headline);
    detail_->setText(finding_.detail);
    detail_->setVisible(!finding_.detail.isEmpty());
    buttons_->setVisible(!finding_.fixes.empty());
    code_->setVisible(!finding_.fixes.empty());
    widen_->setVisible(finding_.widerTolerance.has_value());
    choices_->clear();
    for (std::size_t number = 1; number <= finding_.fixes.size(); ++number) choices_->addItem(tr("Fix %1").arg(number));
    choices_->setVisible(finding_.fixes.size() > 1);
    showChosenFix();
}

void FindingPanel::setKeepsRoom(bool keepsRoom) {
    keepsRoom_ = keepsRoom;
    setMinimumHeight(keepsRoom ? theme().px(86) : 0);
}

const Fix& FindingPanel::chosenFix() const {
    return finding_.fixes[choices_->currentIndex()];
}

void FindingPanel::showChosenFix() {
    caveat_->setText(finding_.caveat);
    caveat_->setVisible(!finding_.caveat.isEmpty());
    if (finding_.fixes.empty()) return;
    detail_->setText(qText(chosenFix().why));
    code_->setText(qText(chosenFix().code(Notation::Worksheet, finding_.name)));
}

void FindingPanel::copy(Notation notation) {
    const QString code = qText(chosenFix().code(notation, finding_.name));
    QApplication::clipboard()->setText(code);
    caveat_->setText(tr("Copied  %1").arg(code));
    caveat_->show();
}

}  // namespace stridescope
