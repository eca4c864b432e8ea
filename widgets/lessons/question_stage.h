#pragma once

#include "widgets/lessons/question_board.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace stridescope {

/// Takes the place of the views while a question is open, since each of them would show the answer.
class QuestionStage : public QWidget {
    Q_OBJECT

public:
    explicit QuestionStage(QWidget* parent = nullptr);

    /// Without a question it is blank, as it is while one is being computed.
    void display(const QStringList& lines, const std::optional<Question>& question);
    QuestionBoard& board() const { return *board_; }

Q_SIGNALS:
    /// Only what the question understands.
    void guessed(const QString& guess);

private:
    void submit();

    std::optional<Question> question_;
    QuestionBoard* board_;
    QLineEdit* field_;
    QPushButton* check_;
    QHBoxLayout* choices_;
    QLabel* hint_;
};

}  // namespace stridescope
