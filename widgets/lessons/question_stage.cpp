#include "widgets/lessons/question_stage.h"

#include <QLabel>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

QuestionStage::QuestionStage(QWidget* parent) : QWidget(parent) {
    setObjectName("questionStage");
    field_->setAccessibleName(tr("Your answer"));
    field_->setMaxLength(200);
    hint_->setAlignment(Qt::AlignCenter);
    auto* answers = new QHBoxLayout;
    answers->setSpacing(12);
    answers->addStretch();
    answers->addWidget(field_);
    answers->addWidget(check_);
    answers->addLayout(choices_);
    answers->addStretch();
    auto* column = new QVBoxLayout(this);
    column->addWidget(board_, 1);
    column->addLayout(answers);
    column->addWidget(hint_);

    followTheme(this, [this] { field_->setFixedWidth(theme().px(240)); });
    connect(field_, &QLineEdit::returnPressed, this, &QuestionStage::submit);
    connect(field_, &QLineEdit::textChanged, hint_, &QLabel::clear);
    connect(check_, &QPushButton::clicked, this, &QuestionStage::submit);
    connect(board_, &QuestionBoard::clicked, this, [this](Index address) { Q_EMIT guessed(QString::number(address)); });
}

void QuestionStage::display(const QStringList& lines, const std::optional<Question>& question) {
    question_ = question;
    board_->display(lines, question);
    field_->clear();
    field_->setVisible(question && question->takesText);
    check_->setVisible(question && question->takesText);
    while (const std::unique_ptr<QLayoutItem> item{choices_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    if (!question) return;

    field_->setPlaceholderText(question->storage ? tr("or type its address") : tr("Your answer"));
    for (const std::string& choice : question->choices) {
        auto* button = new QPushButton(qText(choice));
        choices_->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, choice] { Q_EMIT guessed(qText(choice)); });
    }
    // A focused choice would look like a hint, so Tab reaches the first.
    question->takesText ? field_->setFocus() : setFocus();
}

void QuestionStage::submit() {
    const QString guess = field_->text().replace(u'−', u'-').trimmed();
    if (question_->understands(guess.toStdString())) return Q_EMIT guessed(guess);
    hint_->setText(tr("Type a number, or several with commas between them."));
}

}  // namespace stridescope
