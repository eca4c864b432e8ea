#pragma once

#include <QLineEdit>
#include <QRadioButton>
#include <QWidget>

#include "engine/lessons/question.h"

namespace stridescope {

/// The fields in which a teacher writes the choices of a question: a row for each, and a blank one while there is room.
class ChoiceFields : public QWidget {
    Q_OBJECT

public:
    explicit ChoiceFields(const std::vector<Choice>& choices);

    /// Those of the rows that have a text.
    std::vector<Choice> choices() const;

Q_SIGNALS:
    void changed();

private:
    struct Row {
        QRadioButton* isRight = new QRadioButton;
        QLineEdit* text = new QLineEdit;
        QLineEdit* remark = new QLineEdit;
    };

    void showRowsInUse();

    std::vector<Row> rows_;
};

}  // namespace stridescope
