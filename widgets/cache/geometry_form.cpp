#include "widgets/cache/geometry_form.h"

#include <QLineEdit>

#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QString amountText(Index bytes) {
    if (bytes % (1 << 20) == 0) return QString::number(bytes >> 20) + " MiB";
    return bytes % 1024 == 0 ? QString::number(bytes >> 10) + " KiB" : QString::number(bytes) + " B";
}

}  // namespace

GeometryForm::GeometryForm(QWidget* parent) : QWidget(parent) {
    const auto offer = [this](const QString& name, const CacheGeometry& geometry) {
        presets_->addItem(name);
        presetGeometries_.push_back(geometry);
    };
    offer(tr("Toy"), kToyCache);
    offer(tr("Direct-mapped"), {128, 32, 1});
    offer(tr("One set"), {128, 32, 4});
    offer(tr("Small"), kSmallCache);
    offer(tr("Typical L1"), {});
    if (const auto own = CacheGeometry::ofThisCpu()) offer(tr("This CPU's L1"), *own);
    offer(tr("Typical L2"), {1 << 20, 64, 16});
    presets_->setObjectName("cachePreset");
    presets_->setAccessibleName(tr("Preset"));
    presets_->setPlaceholderText(tr("Custom"));
    problem_->setObjectName("cacheProblem");
    row_->addLeading(presets_);

    const std::array names{tr("Size"), tr("Line"), tr("Ways")};
    const std::array keys{"cacheSize", "cacheLine", "cacheWays"};
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        fields_[k] = new QLineEdit;
        fields_[k]->setObjectName(keys[k]);
        fields_[k]->setAccessibleName(names[k]);
        row_->addLeading(makeLabel(names[k]));
        row_->addLeading(fields_[k]);
        connect(fields_[k], &QLineEdit::editingFinished, this, &GeometryForm::commit);
    }
    setLayout(makeColumn({row_, problem_}, 2));
    connect(presets_, &QComboBox::activated, this, [this](int preset) {
        setChosen(presetGeometries_[preset]);
        Q_EMIT edited();
    });
    followTheme(this, [this] {
        for (QLineEdit* field : fields_)
            field->setFixedWidth(theme().px(field == fields_[0] ? 64 : field == fields_[1] ? 52 : 38));
    });
    display(geometry_);
}

void GeometryForm::addButton(QWidget* button) {
    row_->addTrailing(button);
}

void GeometryForm::setChosen(const std::optional<CacheGeometry>& geometry) {
    isChosen_ = geometry.has_value();
    display(geometry.value_or(geometry_));
}

void GeometryForm::pickDefaultFor(Index steps) {
    const CacheGeometry byDefault = CacheGeometry::defaultFor(steps);
    if (!isChosen_ && byDefault != geometry_) display(byDefault);
}

void GeometryForm::display(const CacheGeometry& geometry) {
    geometry_ = geometry;
    fields_[0]->setText(amountText(geometry.bytes));
    fields_[1]->setText(amountText(geometry.lineBytes));
    fields_[2]->setText(QString::number(geometry.ways));
    showProblem(problem_, {});
    // Two presets may be the same cache.
    if (presets_->currentIndex() >= 0 && presetGeometries_[presets_->currentIndex()] == geometry) return;
    const auto preset = std::ranges::find(presetGeometries_, geometry);
    presets_->setCurrentIndex(preset == presetGeometries_.end() ? -1
                                                                : static_cast<int>(preset - presetGeometries_.begin()));
}

void GeometryForm::commit() {
    CacheGeometry typed;
    const std::array values{&typed.bytes, &typed.lineBytes, &typed.ways};
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        const Result<Index> amount = parseAmount(fields_[k]->text().toStdString());
        if (!amount) return explain(fields_[k], amount.error());
        *values[k] = *amount;
    }
    const std::array checks{typed.checkBytes(), typed.checkLine(), typed.checkWays()};
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        if (!checks[k]) return explain(fields_[k], checks[k].error());
    }
    showProblem(problem_, {});
    if (typed == geometry_) return;
    setChosen(typed);
    Q_EMIT edited();
}

void GeometryForm::explain(const QLineEdit* field, const Failure& failure) {
    problem_->setIndent(field->x() + theme().px(4));
    showProblem(problem_, "↑ " + qText(failure.message));
}

}  // namespace stridescope
