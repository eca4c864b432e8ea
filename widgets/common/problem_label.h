#pragma once

#include <QLabel>

#include "widgets/common/controls.h"

/// The label beside a field that says why its text is impossible. It takes no room while there is nothing to say.
namespace stridescope {

QLabel* makeProblemLabel();
void showProblem(QLabel* label, const QString& problem);

/// Undoes in each field below this widget what was typed since its text was last set, and clears the problem labels.
void dropTypedText(const QWidget& parent);

}  // namespace stridescope
