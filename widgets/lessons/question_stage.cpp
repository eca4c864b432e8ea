#include "widgets/lessons/question_stage.h"

#include <QLabel>
#include <QRegularExpression>
#include <QToolButton>

#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/lessons/lesson_panel.h"

namespace stridescope {
namespace {

/// A button does not wrap its text itself.
QString wrapped(const QString& text) {
    constexpr qsizetype kLongestChoice = 250;
    static const QRegularExpression kRow(QStringLiteral("(.{1,64})(?: |$)|(.{64})"));
    QStringList rows;
    for (const QRegularExpressionMatch& row : kRow.globalMatch(ellipsized(text.simplified(), kLongestChoice)))
        rows << row.captured(1) + row.captured(2);
    return rows.join(u'\n');
}

}  // namespace

QuestionStage::QuestionStage(QAction* hint, QWidget* parent) : QWidget(parent) {
    setObjectName("questionStage");
    field_->setAccessibleName(tr("Your answer"));
    field_->setMaxLength(200);
    remark_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    QHBoxLayout* answers = makeRow({BoxPart::space(), field_, check_, choices_, BoxPart::space()}, 12);
    answers->insertWidget(answers->count() - 1, makeButton(hint), 0, Qt::AlignBottom);
    setLayout(withMargins(makeColumn({{board_, 1}, answers, remark_}), {24, 8, 24, 8}, 10));

    followTheme(this, [this] {
        field_->setFixedWidth(theme().px(240));
        // Room for two lines, so that the board stays where it is.
        remark_->setMinimumHeight(theme().px(46));
    });
    connect(field_, &QLineEdit::returnPressed, this, &QuestionStage::submit);
    connect(check_, &QPushButton::clicked, this, &QuestionStage::submit);
    connect(board_, &QuestionBoard::clicked, this, [this](Index address) { Q_EMIT guessed(QString::number(address)); });
}

void QuestionStage::display(const QStringList& lines, const std::optional<Question>& question) {
    question_ = question;
    board_->display(lines, question);
    remark_->clear();
    field_->clear();
    field_->setVisible(question && question->takesText);
    check_->setVisible(question && question->takesText);
    while (const std::unique_ptr<QLayoutItem> item{choices_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    if (!question) return;

    field_->setPlaceholderText(question->storage ? tr("or type its address") : tr("Your answer"));
    constexpr std::size_t kLettersInARow = 56;
    std::size_t letters = 0;
    for (const std::string& choice : question->choices) letters += choice.size() + 4;
    const bool fitsARow = letters <= kLettersInARow;
    for (const std::string& choice : question->choices) {
        auto* button = new QPushButton(wrapped(qText(choice)).replace("&", "&&"));
        choices_->addWidget(button, fitsARow ? 0 : choices_->count(), fitsARow ? choices_->count() : 0);
        connect(button, &QPushButton::clicked, this, [this, choice] { Q_EMIT guessed(qText(choice)); });
    }
    // A focused choice would look like a hint, so Tab reaches the first.
    question->takesText ? field_->setFocus() : setFocus();
}

void QuestionStage::reject(const QStringList& guesses) {
    if (guesses.isEmpty()) return;
    question_->takesText ? field_->setFocus() : setFocus();
    field_->selectAll();
    board_->crossOut(guesses);
    for (int k = 0; k < choices_->count(); ++k)
        choices_->itemAt(k)->widget()->setEnabled(!guesses.contains(qText(question_->choices[k])));
    constexpr qsizetype kLongestRemark = 400;
    const bool isChoice = std::ranges::count(question_->choices, guesses.last().toStdString()) > 0;
    const QString verdict = isChoice ? tr("✗ No.") : tr("✗ Not %1").arg(asSentence(guesses.last()));
    const QString remark = ellipsized(qText(question_->remarkOn(guesses.last().toStdString())), kLongestRemark);
    remark_->setText(tr("%1 %2 Try again.").arg(verdict, asSentence(remark)).simplified());
}

void QuestionStage::submit() {
    const QString guess = field_->text().replace(u'−', u'-').trimmed();
    if (question_->understands(guess.toStdString())) return Q_EMIT guessed(guess);
    remark_->setText(tr("Type a number, or several with commas between them."));
}

}  // namespace stridescope
