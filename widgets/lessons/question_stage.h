#pragma once

#include <QHBoxLayout>
#include <QLineEdit>
#include <QPushButton>

#include "widgets/common/controls.h"
#include "widgets/lessons/question_board.h"

namespace stridescope {

/// Takes the place of the views while a question is open, since each of them would show the answer.
class QuestionStage : public QWidget {
    Q_OBJECT

public:
    explicit QuestionStage(QWidget* parent = nullptr);

    /// Shows a question, or nothing while one is being computed.
    void display(const QStringList& lines, const std::optional<Question>& question);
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
    QHBoxLayout* choices_ = new QHBoxLayout;
    QLabel* hint_ = makeLabel({}, TextRole::Failure);
};

}  // namespace stridescope
