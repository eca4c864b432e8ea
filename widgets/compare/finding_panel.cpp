#include "widgets/compare/finding_panel.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <QToolButton>

#include "engine/compare/report.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

std::string FindingPanel::Finding::code(std::size_t choice, std::string_view suspect) const {
    return fixes.empty() ? explanations[choice].code(suspect) : fixes[choice].code(Notation::Worksheet, suspect);
}

FindingPanel::FindingPanel(QWidget* parent) : QWidget(parent) {
    setRole(this, TextRole::Panel);
    for (QLabel* label : {headline_, detail_, caveat_, code_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        // A long name without spaces must not widen the window.
        label->setMinimumWidth(1);
    }
    choices_->setAccessibleName(tr("Which fix"));
    connect(choices_, &QComboBox::activated, this, &FindingPanel::showChoice);
    connect(choices_, &QComboBox::activated, this, &FindingPanel::askForResult);
    showResult_->setCheckable(true);
    connect(showResult_, &QAction::triggered, this, &FindingPanel::askForResult);

    auto* row = new QHBoxLayout(buttons_);
    row->setContentsMargins({});
    row->addWidget(choices_);
    row->addWidget(makeButton(addAction(tr("Add to worksheet"), this, [this] { Q_EMIT taken(choice()); })));
    row->addWidget(resultButton_ = makeButton(showResult_));
    copyButtons_ = {makeButton(addAction(tr("Copy NumPy"), this, [this] { copy(Notation::NumPy); })),
                    makeButton(addAction(tr("Copy PyTorch"), this, [this] { copy(Notation::PyTorch); }))};
    for (QWidget* button : copyButtons_) row->addWidget(button);

    auto* header = new QHBoxLayout;
    header->addWidget(headline_, 1);
    header->addWidget(buttons_);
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
    const bool hasFixes = !finding_.fixes.empty();
    buttons_->setVisible(finding_.choices() > 0);
    code_->setVisible(finding_.choices() > 0);
    resultButton_->setVisible(!hasFixes);
    for (QWidget* button : copyButtons_) button->setVisible(hasFixes);
    choices_->clear();
    for (std::size_t number = 1; number <= finding_.choices(); ++number)
        choices_->addItem((hasFixes ? tr("Fix %1") : tr("Explanation %1")).arg(number));
    choices_->setVisible(finding_.choices() > 1);
    showChoice();
}

void FindingPanel::setKeepsRoom(bool keepsRoom) {
    keepsRoom_ = keepsRoom;
    setMinimumHeight(keepsRoom ? theme().px(86) : 0);
}

void FindingPanel::showChoice() {
    const bool isExplanation = !finding_.explanations.empty();
    caveat_->setText(isExplanation ? qText(restoredText(finding_.explanations[choice()])) : finding_.caveat);
    caveat_->setVisible(!caveat_->text().isEmpty());
    if (finding_.choices() == 0) return;
    detail_->setText(qText(isExplanation ? finding_.explanations[choice()].why : finding_.fixes[choice()].why));
    code_->setText(qText(finding_.code(choice(), finding_.name)));
}

void FindingPanel::askForResult() {
    if (!finding_.explanations.empty())
        Q_EMIT resultWanted(showResult_->isChecked() ? std::optional(choice()) : std::nullopt);
}

void FindingPanel::copy(Notation notation) {
    const QString code = qText(finding_.fixes[choice()].code(notation, finding_.name));
    QApplication::clipboard()->setText(code);
    caveat_->setText(tr("Copied  %1").arg(code));
    caveat_->show();
}

}  // namespace stridescope
