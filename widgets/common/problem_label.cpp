#include "widgets/common/problem_label.h"

#include <QLineEdit>

namespace stridescope {
namespace {

constexpr const char* kIsProblem = "isProblem";

}  // namespace

QLabel* makeProblemLabel() {
    QLabel* label = makeParagraph({}, TextRole::Failure);
    label->setProperty(kIsProblem, true);
    label->hide();
    return label;
}

void showProblem(QLabel* label, const QString& problem) {
    label->setText(problem);
    label->setVisible(!problem.isEmpty());
}

void dropTypedText(const QWidget& parent) {
    for (QLineEdit* field : parent.findChildren<QLineEdit*>()) {
        while (field->isModified() && field->isUndoAvailable()) field->undo();
    }
    for (QLabel* label : parent.findChildren<QLabel*>()) {
        if (label->property(kIsProblem).toBool()) showProblem(label, {});
    }
}

}  // namespace stridescope
