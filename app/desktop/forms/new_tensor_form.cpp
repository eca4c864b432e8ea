#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>

#include "app/desktop/forms/forms.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

class NewTensorForm : public LineForm {
public:
    explicit NewTensorForm(FormContext context) : LineForm(tr("New tensor"), "t", std::move(context)) {
        cells_ = addField(tr("Cells"), new QComboBox);
        cells_->addItem(tr("Counting up"), "arange");
        cells_->addItem(tr("Zeros"), "zeros");
        cells_->addItem(tr("Ones"), "ones");
        cells_->addItem(tr("One value"), "full");
        cells_->addItem(tr("Evenly spaced from 0 to 1"), "linspace");
        cells_->addItem(tr("Ones on the diagonal"), "eye");
        cells_->addItem(tr("Random, from 0 to 1"), "rand");
        cells_->addItem(tr("Random, normal"), "randn");
        shape_ = addField(tr("Shape"), new QLineEdit("2, 3, 4"));
        dtype_ = addField(tr("Dtype"), new QComboBox);
        dtype_->addItem(tr("Automatic"));
        for (const DTypeTraits& dtype : kDTypes) {
            if (!isComplex(dtype.dtype)) dtype_->addItem(qText(dtype.name));
        }
        step_ = addField(tr("Step"), new QSpinBox);
        step_->setRange(1, 1'000'000);
        step_->setValue(10);
        value_ = addField(tr("Value"), new QLineEdit("7"));
        seed_ = addField(tr("Seed"), new QSpinBox);
        seed_->setRange(0, std::numeric_limits<int>::max());

        const auto follow = [this] {
            showField(step_, function() == "arange");
            showField(value_, function() == "full");
            // The libraries' functions take no seed.
            showField(seed_, function().startsWith("rand") && dialect() == Dialect::Stridescope);
        };
        connect(cells_, &QComboBox::currentIndexChanged, this, follow);
        follow();
        preview();
    }

protected:
    QString expression() const override {
        const QStringList extents = listedNumbers(shape_->text());
        const QString loose = extents.isEmpty() ? "()" : extents.join(", ");
        Index count = 1;
        for (const QString& extent : extents) count = saturatedProduct(count, std::max(extent.toLongLong(), 0LL));

        const QString tuple = u'(' + extents.join(", ") + (extents.size() == 1 ? ",)" : ")");
        const bool takesTuple = dialect() == Dialect::NumPy && (function() == "zeros" || function() == "ones");
        QStringList arguments{takesTuple ? tuple : loose};
        if (function() == "arange" && step_->value() == 1) {
            arguments = {QString::number(count)};
        } else if (function() == "arange") {
            arguments = {"0", QString::number(saturatedProduct(count, step_->value())),
                         QString::number(step_->value())};
        } else if (function() == "linspace") {
            arguments = {"0", "1", QString::number(count)};
        } else if (function() == "full") {
            arguments = {tuple, value_->text().trimmed()};
        } else if (function().startsWith("rand") && seed_->value() != 0) {
            arguments << QStringLiteral("seed=%1").arg(seed_->value());
        }
        const QString dtype = dtype_->currentIndex() > 0 ? spelling().dtype(dtype_->currentText()) : QString();
        if (dialect() == Dialect::NumPy && function().startsWith("rand")) {
            return spelling().inLibrary("random." + function()) + u'(' + extents.join(", ") + u')' +
                   (dtype.isEmpty() ? dtype : ".astype(" + dtype + u')');
        }
        if (!dtype.isEmpty()) arguments << "dtype=" + dtype;
        const bool needsShape = (function() == "arange" || function() == "linspace") && extents.size() != 1;
        return spelling().inLibrary(function()) + u'(' + arguments.join(", ") + u')' +
               (needsShape ? ".reshape(" + loose + u')' : QString());
    }

private:
    QString function() const { return cells_->currentData().toString(); }

    QComboBox* cells_;
    QLineEdit* shape_;
    QComboBox* dtype_;
    QSpinBox* step_;
    QLineEdit* value_;
    QSpinBox* seed_;
};

}  // namespace

LineForm* makeNewTensorForm(FormContext context) {
    return new NewTensorForm(std::move(context));
}

}  // namespace stridescope
