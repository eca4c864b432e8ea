#include <QComboBox>

#include "app/desktop/forms/forms.h"
#include "engine/functions/functions.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

QString bareNameOf(const Function& function) {
    return qText(function.name).section(u'.', -1);
}

/// Its operations and their operands come from the table of functions.
class PointwiseForm : public LineForm {
public:
    explicit PointwiseForm(FormContext context) : LineForm(tr("Pointwise"), "u", std::move(context)) {
        operation_ = addField(tr("Operation"), new QComboBox);
        operation_->setMaxVisibleItems(24);
        for (const FunctionGroup group : {FunctionGroup::Binary, FunctionGroup::Unary}) {
            for (const Function& each : functionTable()) {
                if (each.group == group && !spelling().pointwise(each).isEmpty()) offer(each);
            }
            operation_->insertSeparator(operation_->count());
        }
        offer(*findFunction("astype"));
        operands_ = {addTensorField(tr("Left"), true), addTensorField(tr("Right"), true),
                     addTensorField(tr("Third"), true)};
        operands_[1]->setCurrentText("2");
        operands_[2]->setCurrentText("100");
        dtype_ = addField(tr("Dtype"), new QComboBox);
        for (const DTypeTraits& dtype : kDTypes) dtype_->addItem(qText(dtype.name));
        dtype_->setCurrentText("float32");

        connect(operation_, &QComboBox::currentIndexChanged, this, &PointwiseForm::showOperands);
        showOperands();
        preview();
    }

protected:
    QString expression() const override {
        const QString name = bareNameOf(function());
        const QString sign = qText(function().sign);
        if (isCast())
            return operandIn(operands_[0]) + (dialect() == Dialect::Torch ? ".to(" : ".astype(") +
                   spelling().dtype(dtype_->currentText()) + u')';
        if (function().isProperty) return operandIn(operands_[0]) + u'.' + name;
        if (!sign.isEmpty() && operandCount() == 1) return sign + operandIn(operands_[0]);
        if (!sign.isEmpty()) return operandIn(operands_[0]) + u' ' + sign + u' ' + operandIn(operands_[1]);
        QStringList arguments;
        for (std::size_t k = 0; k < operandCount(); ++k) {
            const QString text = operands_[k]->currentText().trimmed();
            // PyTorch's functions of two operands take no plain numbers.
            bool isNumber = false;
            text.toDouble(&isNumber);
            const bool needsTensor =
                isNumber && dialect() == Dialect::Torch && function().group == FunctionGroup::Binary;
            arguments << (text.isEmpty() ? qText(function().parameters[k].fallback)
                          : needsTensor  ? spelling().inLibrary("tensor") + u'(' + text + u')'
                                         : text);
        }
        if (QStringList{"silu", "gelu", "leaky_relu", "softplus"}.contains(name))
            arguments[0] = floatOperandIn(operands_[0]);
        const QString spelled = spelling().pointwise(function());
        return (spelled.isEmpty() ? name : spelled) + u'(' + arguments.join(", ") + u')';
    }

private:
    const Function& function() const { return *findFunction(operation_->currentData().toString().toStdString()); }
    bool isCast() const { return function().name == "astype"; }

    /// Optional parameters keep their defaults, apart from the bounds of `clamp`.
    std::size_t operandCount() const {
        const auto isOperand = [](const Parameter& each) {
            return each.fallback.empty() || each.name == "min" || each.name == "max";
        };
        return isCast() ? 1 : std::min<std::size_t>(std::ranges::count_if(function().parameters, isOperand), 3);
    }

    void offer(const Function& each) {
        const QString name = bareNameOf(each);
        operation_->addItem(each.sign.empty() ? name : name + "  " + qText(each.sign), qText(each.name));
        operation_->setItemData(operation_->count() - 1, plainToolTip(qText(each.help)), Qt::ToolTipRole);
    }

    void showOperands() {
        for (std::size_t k = 0; k < operands_.size(); ++k) {
            QString label;
            if (function().group == FunctionGroup::Binary) {
                label = k == 0 ? tr("Left") : tr("Right");
            } else if (k < operandCount()) {
                label = k == 0 ? tr("Tensor") : qText(function().parameters[k].name);
            }
            showField(operands_[k], k < operandCount(), label);
        }
        showField(dtype_, isCast());
    }

    QComboBox* operation_;
    std::array<QComboBox*, 3> operands_{};
    QComboBox* dtype_;
};

class SelectForm : public LineForm {
public:
    explicit SelectForm(FormContext context) : LineForm(tr("Select"), "s", std::move(context)) {
        subject_ = addTensorField(tr("Where"));
        test_ = addField(tr("Is"), new QComboBox);
        test_->addItem(tr("greater than"), "%1 > %2");
        test_->addItem(tr("at least"), "%1 >= %2");
        test_->addItem(tr("less than"), "%1 < %2");
        test_->addItem(tr("at most"), "%1 <= %2");
        test_->addItem(tr("equal to"), "%1 == %2");
        test_->addItem(tr("other than"), "%1 != %2");
        test_->addItem(tr("true, or not zero"), "%1");
        test_->addItem(tr("NaN"), spelling().inLibrary("isnan(%1)"));
        test_->addItem(tr("infinite"), spelling().inLibrary("isinf(%1)"));
        bound_ = addTensorField(tr("Value"), true);
        bound_->setCurrentText("0");
        yes_ = addTensorField(tr("Take"), true);
        no_ = addTensorField(tr("Elsewhere"), true);
        no_->setCurrentText("0");

        connect(test_, &QComboBox::currentIndexChanged, this, [this] { showField(bound_, compares()); });
        if (tensorIn(subject_) && tensorIn(subject_)->dtype == DType::Bool)
            test_->setCurrentIndex(test_->findData("%1"));
        preview();
    }

protected:
    QString expression() const override {
        const QString pattern = test_->currentData().toString();
        const QString subject = subject_->currentText();
        QString mask = compares() ? pattern.arg(subject, operandIn(bound_)) : pattern.arg(subject);
        // PyTorch takes only bools as a condition.
        if (pattern == "%1" && dialect() == Dialect::Torch && tensorIn(subject_) &&
            tensorIn(subject_)->dtype != DType::Bool)
            mask += " != 0";
        // In both libraries `select` means something else.
        return QStringLiteral("%1(%2, %3, %4)")
            .arg(dialect() == Dialect::Stridescope ? "select" : spelling().inLibrary("where"), mask,
                 yes_->currentText().trimmed(), no_->currentText().trimmed());
    }

private:
    bool compares() const { return test_->currentData().toString().contains("%2"); }

    QComboBox* subject_;
    QComboBox* test_;
    QComboBox* bound_;
    QComboBox* yes_;
    QComboBox* no_;
};

}  // namespace

LineForm* makePointwiseForm(FormContext context) {
    return new PointwiseForm(std::move(context));
}

LineForm* makeSelectForm(FormContext context) {
    return new SelectForm(std::move(context));
}

}  // namespace stridescope
