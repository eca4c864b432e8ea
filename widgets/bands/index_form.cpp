#include "widgets/bands/index_form.h"

#include <QGridLayout>

#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

Result<Index> typedIndex(const QLineEdit& field, Index count, std::string_view what) {
    bool isNumber = false;
    const Index index = field.text().remove(',').toLongLong(&isNumber);
    if (isNumber && index >= 0 && index < count) return index;
    return fail(FailureKind::IndexOutOfBounds, "{} go from 0 to {}.", what, groupedText(count - 1));
}

}  // namespace

IndexForm::IndexForm(QWidget* parent) : QWidget(parent) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(2);
    const auto add = [&](QLineEdit* field, const char* key, const QString& name, int column, int share) {
        field->setObjectName(key);
        field->setAccessibleName(name);
        QLabel* label = makeLabel(name, TextRole::Caption);
        grid->addWidget(label, 0, column);
        grid->addWidget(field, 1, column);
        grid->setColumnStretch(column, share);
        connect(field, &QLineEdit::returnPressed, this, [this, field] {
            if (scene_) pick(field == flat_ ? typedFlat() : typedLocal());
        });
        return label;
    };
    bandLabel_ = add(band_, "bandIndex", tr("band"), 0, 4);
    add(local_, "localIndex", tr("local"), 1, 5);
    add(flat_, "flatIndex", tr("flat"), 2, 5);
    grid->addWidget(problem_, 2, 0, 1, 3);
}

void IndexForm::followStep() {
    bandLabel_->setText(scene_->taskName());
    band_->setAccessibleName(scene_->taskName());
    const Index position = scene_->position();
    const BandCell cell = scene_->plan().cellAtStep(position);
    band_->setText(QString::number(cell.leaf));
    local_->setText(QString::number(cell.local));
    flat_->setText(QString::number(flatIndexOf(scene_->run().coordinateAt(position), scene_->run().trace().shape())));
    showProblem(problem_, {});
}

Result<Index> IndexForm::typedLocal() const {
    const BandPlan& plan = scene_->plan();
    const std::string task(scene_->run().taskName());
    const auto leaf = static_cast<int>(TRY(typedIndex(*band_, plan.leafCount(), "The " + task + "s")));
    return plan.firstStepOf(leaf) +
           TRY(typedIndex(*local_, plan.elementsOf(leaf), "The local indices of this " + task));
}

Result<Index> IndexForm::typedFlat() const {
    const Trace& trace = scene_->run().trace();
    const Index flat = TRY(typedIndex(*flat_, trace.total(), "The flat indices"));
    return scene_->run().positionOf(coordinateOf(flat, trace.shape()));
}

void IndexForm::pick(const Result<Index>& position) {
    showProblem(problem_, position ? QString() : qText(position.error().message));
    if (position) scene_->pick(*position);
}

}  // namespace stridescope
