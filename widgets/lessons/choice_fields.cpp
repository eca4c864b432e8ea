#include "widgets/lessons/choice_fields.h"

#include <QGridLayout>

#include "widgets/common/qt_text.h"

namespace stridescope {

ChoiceFields::ChoiceFields(const std::vector<Choice>& choices) : rows_(std::max(Choice::kMaxCount, choices.size())) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    for (int k = 0; k < std::ssize(rows_); ++k) {
        const Row& row = rows_[k];
        const Choice choice = k < std::ssize(choices) ? choices[k] : Choice();
        row.isRight->setAccessibleName(tr("Choice %1 is right").arg(k + 1));
        row.isRight->setToolTip(tr("The right one"));
        row.isRight->setChecked(choice.isRight);
        row.text->setAccessibleName(tr("Choice %1").arg(k + 1));
        row.text->setPlaceholderText(row.text->accessibleName());
        row.text->setText(qText(choice.text));
        row.remark->setAccessibleName(tr("Remark on choice %1").arg(k + 1));
        row.remark->setPlaceholderText(tr("Why, or why not"));
        row.remark->setText(qText(choice.remark));
        grid->addWidget(row.isRight, k, 0);
        grid->addWidget(row.text, k, 1);
        grid->addWidget(row.remark, k, 2);
        connect(row.isRight, &QRadioButton::toggled, this, &ChoiceFields::changed);
        for (QLineEdit* field : {row.text, row.remark}) {
            field->setCursorPosition(0);
            connect(field, &QLineEdit::textChanged, this, &ChoiceFields::changed);
        }
    }
    connect(this, &ChoiceFields::changed, this, &ChoiceFields::showRowsInUse);
    showRowsInUse();
}

std::vector<Choice> ChoiceFields::choices() const {
    std::vector<Choice> written;
    for (const auto& [isRight, text, remark] : rows_) {
        if (!text->text().trimmed().isEmpty())
            written.push_back(
                {text->text().trimmed().toStdString(), isRight->isChecked(), remark->text().toStdString()});
    }
    return written;
}

void ChoiceFields::showRowsInUse() {
    bool isNeeded = false;
    for (std::size_t k = rows_.size(); k-- > 0;) {
        isNeeded = isNeeded || k < 2 || !rows_[k].text->text().isEmpty() || !rows_[k - 1].text->text().isEmpty();
        for (QWidget* field : std::initializer_list<QWidget*>{rows_[k].isRight, rows_[k].text, rows_[k].remark})
            field->setVisible(isNeeded);
    }
}

}  // namespace stridescope
