#include "widgets/export/step_range_form.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr std::array kStretchMembers{&Stretch::first, &Stretch::last, &Stretch::every, &Stretch::framesPerSecond};

}  // namespace

StepRangeForm::StepRangeForm(const View& view, const Stretch& stretch, QWidget* parent)
    : QDialog(parent), view_(view), stretch_(stretch) {
    setWindowTitle(tr("Export steps as a GIF"));
    auto* form = new QFormLayout(this);
    QLabel* outcome = makeLabel();
    outcome->setWordWrap(true);
    outcome->setMinimumSize(320, outcome->fontMetrics().height() * 3);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    const auto judge = [this, outcome, buttons] {
        const Status status = read();
        setRole(outcome, status ? TextRole::Caption : TextRole::Failure);
        outcome->setText(qText(
            status ? countText(stretch_.frames(), "frame") +
                         fmt::format(", {:.1f} s", static_cast<double>(stretch_.frames()) / stretch_.framesPerSecond)
                   : status.error().message));
        buttons->button(QDialogButtonBox::Ok)->setEnabled(status.has_value());
    };
    const std::array titles{tr("First step"), tr("Last step"), tr("Steps a frame"), tr("Frames a second")};
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        fields_[k] = new QLineEdit(QString::number(stretch.*kStretchMembers[k]));
        fields_[k]->setAccessibleName(titles[k]);
        form->addRow(titles[k], fields_[k]);
        connect(fields_[k], &QLineEdit::textChanged, this, judge);
    }
    form->addRow(outcome);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    judge();
}

Status StepRangeForm::read() {
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        bool isNumber = false;
        stretch_.*kStretchMembers[k] = fields_[k]->text().toLongLong(&isNumber);
        if (!isNumber)
            return fail(FailureKind::InvalidArgument, "{} takes a whole number.",
                        fields_[k]->accessibleName().toStdString());
    }
    return stretch_.check(view_);
}

}  // namespace stridescope
