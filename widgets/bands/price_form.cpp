#include "widgets/bands/price_form.h"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>

#include "engine/threading/speed_up.h"
#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

struct PriceField {
    const char* key;
    const char* label;
    const char* unit;
    double Prices::* price;
    double nsPerUnit;
};

constexpr std::array<PriceField, 4> kPriceFields{{
    {"pricePerByte", QT_TR_NOOP("A byte"), "ns", &Prices::nsPerByte, 1},
    {"pricePerOperation", QT_TR_NOOP("An operation"), "ns", &Prices::nsPerOperation, 1},
    {"priceOfGrain", QT_TR_NOOP("The grain"), "µs", &Prices::grainNs, 1000},
    {"priceOfWakeUp", QT_TR_NOOP("A wake-up"), "µs", &Prices::wakeUpNs, 1000},
}};

/// Rounds measured prices to the three digits that they are good for.
Prices roundedPrices(Prices prices) {
    for (const PriceField& field : kPriceFields)
        prices.*field.price = QString::number(prices.*field.price, 'g', 3).toDouble();
    return prices;
}

}  // namespace

PriceForm::PriceForm(QWidget* parent) : QWidget(parent) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(4);
    grid->addWidget(makeLabel(tr("Prices"), TextRole::Title), 0, 0, 1, 3);
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        fields_[k] = {new QLineEdit, makeProblemLabel()};
        fields_[k].edit->setObjectName(kPriceFields[k].key);
        fields_[k].edit->setAccessibleName(tr(kPriceFields[k].label));
        const int row = grid->rowCount();
        grid->addWidget(makeLabel(tr(kPriceFields[k].label)), row, 0);
        grid->addWidget(fields_[k].edit, row, 1);
        grid->addWidget(makeLabel(kPriceFields[k].unit), row, 2);
        grid->addWidget(fields_[k].problem, row + 1, 0, 1, 3);
        connect(fields_[k].edit, &QLineEdit::editingFinished, this, [this, k] { commit(k); });
    }
    auto* defaults = new QPushButton(tr("Defaults"));
    defaults->setObjectName("defaultPrices");
    measure_->setObjectName("measurePrices");
    measure_->setToolTip(tr("Times the kernels and the waking of a thread on this machine"));
    grid->addLayout(makeRow({measure_, defaults}, 6), grid->rowCount(), 0, 1, 3);
    grid->addWidget(problem_, grid->rowCount(), 0, 1, 3);
    connect(measure_, &QPushButton::clicked, this, &PriceForm::measure);
    connect(defaults, &QPushButton::clicked, this, [this] {
        display();
        Q_EMIT edited({});
    });
    display();
}

void PriceForm::setPrices(const Prices& prices) {
    if (std::exchange(prices_, prices) != prices) display();
}

void PriceForm::display() {
    for (std::size_t k = 0; k < fields_.size(); ++k) {
        fields_[k].edit->setText(QString::number(prices_.*kPriceFields[k].price / kPriceFields[k].nsPerUnit));
        showProblem(fields_[k].problem, {});
    }
}

void PriceForm::commit(std::size_t field) {
    if (!fields_[field].edit->isModified()) return;
    bool isNumber = false;
    const double price = fields_[field].edit->text().toDouble(&isNumber) * kPriceFields[field].nsPerUnit;
    const bool isPrice = isNumber && std::isfinite(price) && price >= 0;
    showProblem(fields_[field].problem, isPrice ? QString() : tr("A price is a finite number, 0 or more."));
    if (!isPrice) return;
    fields_[field].edit->setModified(false);
    prices_.*kPriceFields[field].price = price;
    Q_EMIT edited(prices_);
}

void PriceForm::measure() {
    measure_->setEnabled(false);
    measure_->setText(tr("Measuring…"));
    job_.start([](RunControl& control) { return measurePrices(control); },
               [this](const Result<Prices>& prices) {
                   measure_->setEnabled(true);
                   measure_->setText(tr("Measure"));
                   showProblem(problem_, prices ? QString() : qText(prices.error().message));
                   if (prices) Q_EMIT edited(roundedPrices(*prices));
               });
}

}  // namespace stridescope
