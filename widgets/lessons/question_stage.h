#pragma once

#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

#include "widgets/common/controls.h"
#include "widgets/lessons/question_board.h"

namespace stridescope {

/// Takes the place of the views while a question is open, since each of them would show the answer.
class QuestionStage : public QWidget {
    Q_OBJECT

public:
    explicit QuestionStage(QAction* hint, QWidget* parent = nullptr);

    /// Shows a question, or nothing while one is being computed.
    void display(const QStringList& lines, const std::optional<Question>& question);
    /// Marks these guesses as wrong, and says what is known of the last.
    void reject(const QStringList& guesses);
    QuestionBoard& board() const { return *board_; }

Q_SIGNALS:
    /// The student entered a guess of the form that the question expects.
    void guessed(const QString& guess);

private:
    void submit();

    std::optional<Question> question_;
    QuestionBoard* board_ = new QuestionBoard;
    QLineEdit* field_ = new QLineEdit;
    QPushButton* check_ = new QPushButton(tr("Check"));
    /// A button for each of the question's choices, in their order.
    QGridLayout* choices_ = new QGridLayout;
    QLabel* remark_ = makeParagraph(tr("Remark"), TextRole::Failure);
};

}  // namespace stridescope
