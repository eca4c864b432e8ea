#include <QCheckBox>
#include <QComboBox>

#include "app/desktop/forms/forms.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Adds an entry for each axis, whose data is its position.
void addAxisChoices(QComboBox& box, const Tensor* tensor) {
    for (int axis = 0; tensor && axis < tensor->rank(); ++axis) {
        box.addItem(axisChoiceText(*tensor, axis), axis);
        box.setItemData(box.count() - 1, theme().axis(tensor->axes[axis].id), Qt::ForegroundRole);
    }
}

class ReduceForm : public LineForm {
public:
    explicit ReduceForm(FormContext context)
        : LineForm(tr("Reduce"), "r", std::move(context)),
          source_(addTensorField(tr("Tensor"))),
          operation_(addField(tr("Operation"), new QComboBox)),
          axis_(addField(tr("Along"), new QComboBox)),
          keeps_(addField({}, new QCheckBox(tr("&Keep the axis, with extent 1")))) {
        keeps_->setAccessibleName(tr("Keep the axis"));
        operation_->addItems({"sum", "mean", "max", "min", "argmax", "argmin", "prod", "std", "var", "any", "all"});
        operation_->setMaxVisibleItems(operation_->count());
        connect(source_, &QComboBox::currentIndexChanged, this, &ReduceForm::listAxes);
        connect(axis_, &QComboBox::currentIndexChanged, this, [this] { keeps_->setEnabled(hasAxis()); });
        listAxes();
        preview();
    }

protected:
    QString expression() const override {
        const bool isTorch = dialect() == Dialect::Torch;
        QString name = operation_->currentText();
        const bool isMoment = name == "mean" || name == "std" || name == "var";
        const QString operand = isMoment ? floatOperandIn(source_) : source_->currentText();
        // Along an axis, PyTorch's max and min give the indices too.
        if (isTorch && hasAxis() && (name == "max" || name == "min")) name.prepend(u'a');
        QStringList arguments;
        if (hasAxis()) arguments << spelling().axis(axis_->currentData().toInt());
        if (hasAxis() && keeps_->isChecked()) arguments << (isTorch ? "keepdim=True" : "keepdims=True");
        return operand + u'.' + name + u'(' + arguments.join(", ") + u')';
    }

private:
    bool hasAxis() const { return axis_->currentData().isValid(); }

    void listAxes() {
        axis_->clear();
        addAxisChoices(*axis_, tensorIn(source_));
        axis_->addItem(tr("all axes"));
        axis_->setCurrentIndex(std::max(axis_->count() - 2, 0));
    }

    QComboBox* source_;
    QComboBox* operation_;
    QComboBox* axis_;
    QCheckBox* keeps_;
};

/// Whether `left @ right` sums over axes of one extent.
bool meetInAProduct(const Tensor& left, const Tensor& right) {
    return left.rank() > 0 && right.rank() > 0 && left.shape().back() == right.shape()[std::max(right.rank() - 2, 0)];
}

class ProductForm : public LineForm {
public:
    explicit ProductForm(FormContext context)
        : LineForm(tr("Product"), "product", std::move(context)),
          left_(addTensorField(tr("Left"))),
          right_(addTensorField(tr("Right"))),
          kind_(addField(tr("Kind"), new QComboBox)) {
        kind_->addItems({tr("Matrix product"), tr("Matrix product, with the right transposed"),
                         tr("Matrix product, with the left transposed"), tr("Outer product of vectors")});
        if (const Tensor* right = tensorIn(right_)) {
            chooseEarlier(left_, [&](const Tensor& left) { return meetInAProduct(left, *right); });
            if (!meetInAProduct(*tensorIn(left_), *right)) kind_->setCurrentIndex(RightTransposed);
        }
        preview();
    }

protected:
    QString expression() const override {
        if (kind_->currentIndex() == Outer)
            return spelling().inLibrary("outer") + u'(' + left_->currentText() + ", " + right_->currentText() + u')';
        return factorIn(left_, kind_->currentIndex() == LeftTransposed) + " @ " +
               factorIn(right_, kind_->currentIndex() == RightTransposed);
    }

private:
    enum Kind { Plain, RightTransposed, LeftTransposed, Outer };

    /// `T` would reverse the axes of a batch too, and a vector is its own transpose.
    QString factorIn(const QComboBox* field, bool isTransposed) const {
        const int rank = isTransposed && tensorIn(field) ? tensorIn(field)->rank() : 0;
        return field->currentText() + (rank > 2 ? ".mT" : rank == 2 ? ".T" : "");
    }

    QComboBox* left_;
    QComboBox* right_;
    QComboBox* kind_;
};

class JoinForm : public LineForm {
public:
    explicit JoinForm(FormContext context)
        : LineForm(tr("Join"), "joined", std::move(context)),
          parts_{addTensorField(tr("First")), addTensorField(tr("Second")), addTensorField(tr("Third"))},
          axis_(addField(tr("Along"), new QComboBox)) {
        parts_[2]->insertItem(0, QString());
        parts_[2]->setCurrentIndex(0);
        if (const Tensor* second = tensorIn(parts_[1]))
            chooseEarlier(parts_[0], [&](const Tensor& first) { return axisToJoin(first, *second).has_value(); });
        connect(parts_[0], &QComboBox::currentIndexChanged, this, &JoinForm::listAxes);
        connect(parts_[1], &QComboBox::currentIndexChanged, this, &JoinForm::listAxes);
        listAxes();
        preview();
    }

protected:
    QString expression() const override {
        QStringList names;
        for (const QComboBox* part : parts_) names << part->currentText();
        names.removeAll(QString());
        const bool stacks = tensorIn(parts_[0]) && axis_->currentIndex() >= tensorIn(parts_[0])->rank();
        const QString function = stacks ? "stack" : dialect() == Dialect::Torch ? "cat" : "concatenate";
        return spelling().inLibrary(function) + "([" + names.join(", ") + "], " +
               spelling().axis(axis_->currentData().toInt()) + u')';
    }

private:
    /// Returns the only axis whose extents differ, or 0 if none does.
    static std::optional<int> axisToJoin(const Tensor& first, const Tensor& second) {
        if (first.rank() != second.rank()) return std::nullopt;
        std::optional<int> differing;
        for (int axis = 0; axis < first.rank(); ++axis) {
            if (first.shape()[axis] != second.shape()[axis] && std::exchange(differing, axis)) return std::nullopt;
        }
        return differing.value_or(0);
    }

    void listAxes() {
        const Tensor* first = tensorIn(parts_[0]);
        axis_->clear();
        if (!first) return;
        addAxisChoices(*axis_, first);
        for (int axis = 0; axis <= first->rank(); ++axis) axis_->addItem(tr("a new axis %1").arg(axis), axis);
        axis_->setCurrentIndex(axisToJoin(*first, *tensorIn(parts_[1])).value_or(0));
    }

    std::array<QComboBox*, 3> parts_;
    QComboBox* axis_;
};

}  // namespace

LineForm* makeReduceForm(FormContext context) {
    return new ReduceForm(std::move(context));
}

LineForm* makeProductForm(FormContext context) {
    return new ProductForm(std::move(context));
}

LineForm* makeJoinForm(FormContext context) {
    return new JoinForm(std::move(context));
}

}  // namespace stridescope
