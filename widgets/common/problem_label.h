#pragma once

#include <QLabel>

#include "widgets/common/controls.h"

/// The label beside a field that says why its text is impossible. It takes no room while there is nothing to say.
namespace stridescope {

inline QLabel* makeProblemLabel() {
    QLabel* label = makeParagraph({}, TextRole::Failure);
    label->hide();
    return label;
}

inline void showProblem(QLabel* label, const QString& problem) {
    label->setText(problem);
    label->setVisible(!problem.isEmpty());
}

}  // namespace stridescope
