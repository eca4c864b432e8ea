#include "widgets/export/step_range_form.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr std::array kRangeMembers{&StepRange::first, &StepRange::last, &StepRange::every, &StepRange::framesPerSecond};

}  // namespace

StepRangeForm::StepRangeForm(const View& view, const StepRange& range, QWidget* parent)
    : QDialog(parent), view_(view), range_(range) {
    setWindowTitle(tr("Export steps as a GIF"));
    auto* form = new QFormLayout(this);
    QLabel* outcome = makeParagraph({});
    outcome->setMinimumSize(320, outcome->fontMetrics().height() * 3);
    auto* buttons = closingButtons(*this, QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    const auto judge = [this, outcome, buttons] {
        const Status status = read();
        setRole(outcome, status ? TextRole::Caption : TextRole::Failure);
        outcome->setText(
            qText(status ? countText(range_.frames(), "frame") +
                               fmt::format(", {:.1f} s", static_cast<double>(range_.frames()) / range_.framesPerSecond)
                         : status.error().message));
        buttons->button(QDialogButtonBox::Ok)->setEnabled(status.has_value());
    };
    const std::array titles{tr("First step"), tr("Last step"), tr("Steps a frame"), tr("Frames a second")};
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        fields_[k] = new QLineEdit(QString::number(range.*kRangeMembers[k]));
        fields_[k]->setAccessibleName(titles[k]);
        form->addRow(titles[k], fields_[k]);
        connect(fields_[k], &QLineEdit::textChanged, this, judge);
    }
    form->addRow(outcome);
    form->addRow(buttons);
    judge();
}

Status StepRangeForm::read() {
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        bool isNumber = false;
        range_.*kRangeMembers[k] = fields_[k]->text().toLongLong(&isNumber);
        if (!isNumber)
            return fail(FailureKind::InvalidArgument, "{} takes a whole number.",
                        fields_[k]->accessibleName().toStdString());
    }
    return range_.check(view_);
}

}  // namespace stridescope
