#pragma once

#include <QKeySequence>

#include "app/desktop/forms/line_form.h"

namespace stridescope {

LineForm* makeNewTensorForm(FormContext context);
LineForm* makePermuteForm(FormContext context);
LineForm* makePointwiseForm(FormContext context);
LineForm* makeSelectForm(FormContext context);
LineForm* makeBandsForm(FormContext context);

struct FormEntry {
    QString title;
    QKeySequence shortcut;
    LineForm* (*make)(FormContext) = nullptr;
};

/// As the Tensor menu and the tool bar list them.
inline std::vector<FormEntry> formEntries() {
    return {{QObject::tr("New tensor"), Qt::CTRL | Qt::Key_T, makeNewTensorForm},
            {QObject::tr("Permute"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, makePermuteForm},
            {QObject::tr("Pointwise"), Qt::CTRL | Qt::SHIFT | Qt::Key_W, makePointwiseForm},
            {QObject::tr("Select"), Qt::CTRL | Qt::SHIFT | Qt::Key_L, makeSelectForm},
            {QObject::tr("Bands"), Qt::CTRL | Qt::SHIFT | Qt::Key_B, makeBandsForm}};
}

/// "2, 3, 4" of what someone types for a list of numbers: "2x3x4", "(2 3 4)".
QStringList listedNumbers(const QString& text);

}  // namespace stridescope
