#pragma once

#include <QKeySequence>

#include "app/desktop/forms/line_form.h"

namespace stridescope {

LineForm* makeNewTensorForm(FormContext context);
LineForm* makePermuteForm(FormContext context);
LineForm* makePointwiseForm(FormContext context);
LineForm* makeSelectForm(FormContext context);
LineForm* makeBandsForm(FormContext context);
/// Makes the form for a file of bare values. `writtenPath` is how the line names it.
LineForm* makeRawForm(FormContext context, const QString& path, std::string writtenPath);

struct FormEntry {
    QString title;
    QKeySequence shortcut;
    LineForm* (*make)(FormContext) = nullptr;
};

/// Lists the forms of the Tensor menu and the tool bar.
inline std::vector<FormEntry> formEntries() {
    return {{QObject::tr("New tensor"), Qt::CTRL | Qt::Key_T, makeNewTensorForm},
            {QObject::tr("Permute"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, makePermuteForm},
            {QObject::tr("Pointwise"), Qt::CTRL | Qt::SHIFT | Qt::Key_W, makePointwiseForm},
            {QObject::tr("Select"), Qt::CTRL | Qt::SHIFT | Qt::Key_L, makeSelectForm},
            {QObject::tr("Bands"), Qt::CTRL | Qt::SHIFT | Qt::Key_B, makeBandsForm}};
}

/// Splits a list into its numbers, however it is typed: "2, 3, 4", "2x3x4", "(2 3 4)".
QStringList listedNumbers(const QString& text);

}  // namespace stridescope
