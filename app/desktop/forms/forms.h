#pragma once

#include <QKeySequence>

#include "app/desktop/forms/line_form.h"
#include "widgets/values/cell_box.h"

namespace stridescope {

LineForm* makeNewTensorForm(FormContext context);
LineForm* makeSliceForm(FormContext context);
LineForm* makePermuteForm(FormContext context);
LineForm* makeReshapeForm(FormContext context);
LineForm* makeContiguousForm(FormContext context);
LineForm* makeJoinForm(FormContext context);
LineForm* makeBandsForm(FormContext context);
LineForm* makePointwiseForm(FormContext context);
LineForm* makeSelectForm(FormContext context);
LineForm* makeReduceForm(FormContext context);
LineForm* makeProductForm(FormContext context);
/// Makes the Slice form, filled in with a box of the context's only tensor.
LineForm* makeSliceFormFor(FormContext context, const CellBox& box);
/// Makes the form for a file of bare values. `writtenPath` is how the line names it.
LineForm* makeRawForm(FormContext context, const QString& path, std::string writtenPath);

struct FormEntry {
    QString title;
    QKeySequence shortcut;
    LineForm* (*make)(FormContext) = nullptr;
};

/// The forms behind one button of the tool bar.
struct FormGroup {
    QString title;
    std::vector<FormEntry> entries;
};

/// Lists the forms of the Tensor menu and the tool bar.
inline std::vector<FormGroup> formGroups() {
    const auto entry = [](const QString& title, Qt::Key key, LineForm* (*make)(FormContext)) {
        return FormEntry{title, Qt::CTRL | Qt::SHIFT | key, make};
    };
    return {
        {QObject::tr("New tensor"), {{QObject::tr("New tensor"), Qt::CTRL | Qt::Key_T, makeNewTensorForm}}},
        {QObject::tr("Rearrange"),
         {entry(QObject::tr("Slice"), Qt::Key_X, makeSliceForm),
          entry(QObject::tr("Permute"), Qt::Key_P, makePermuteForm),
          entry(QObject::tr("Reshape"), Qt::Key_H, makeReshapeForm),
          entry(QObject::tr("Contiguous"), Qt::Key_G, makeContiguousForm),
          entry(QObject::tr("Join"), Qt::Key_J, makeJoinForm), entry(QObject::tr("Bands"), Qt::Key_B, makeBandsForm)}},
        {QObject::tr("Compute"),
         {entry(QObject::tr("Pointwise"), Qt::Key_W, makePointwiseForm),
          entry(QObject::tr("Select"), Qt::Key_L, makeSelectForm),
          entry(QObject::tr("Reduce"), Qt::Key_D, makeReduceForm),
          entry(QObject::tr("Product"), Qt::Key_A, makeProductForm)}}};
}

}  // namespace stridescope
