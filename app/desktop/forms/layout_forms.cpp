#include <QComboBox>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

#include "app/desktop/forms/forms.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

class PermuteForm : public LineForm {
public:
    explicit PermuteForm(FormContext context)
        : LineForm(tr("Permute"), "p", std::move(context)),
          source_(addTensorField(tr("Tensor"))),
          axes_(new QListWidget) {
        axes_->setAccessibleName(tr("Axes"));
        axes_->setDragDropMode(QAbstractItemView::InternalMove);
        axes_->setFixedHeight(theme().px(104));
        auto* buttons = new QVBoxLayout;
        const auto addButton = [&](const QString& text, const std::function<void()>& run) {
            auto* button = new QPushButton(text);
            button->setAutoDefault(false);
            connect(button, &QPushButton::clicked, this, run);
            buttons->addWidget(button);
        };
        addButton(tr("Move &up"), [this] { moveAxis(axes_->currentRow(), axes_->currentRow() - 1); });
        addButton(tr("Move &down"), [this] { moveAxis(axes_->currentRow(), axes_->currentRow() + 1); });
        addButton(tr("&Reverse"), [this] {
            for (int row = 1; row < axes_->count(); ++row) moveAxis(row, 0);
        });
        auto* row = new QHBoxLayout(addField(tr("New order"), new QWidget));
        row->setContentsMargins({});
        row->addWidget(axes_);
        row->addLayout(buttons);

        connect(axes_->model(), &QAbstractItemModel::rowsMoved, this, &PermuteForm::preview);
        connect(source_, &QComboBox::currentIndexChanged, this, &PermuteForm::listAxes);
        listAxes();
        preview();
    }

protected:
    QString expression() const override {
        QStringList order;
        for (int row = 0; row < axes_->count(); ++row) order << axes_->item(row)->data(Qt::UserRole).toString();
        if (order.isEmpty()) order << "()";
        return source_->currentText() + (dialect() == Dialect::NumPy ? ".transpose(" : ".permute(") + order.join(", ") +
               u')';
    }

private:
    void listAxes() {
        axes_->clear();
        const Tensor* tensor = tensorIn(source_);
        for (int axis = 0; tensor && axis < tensor->rank(); ++axis) {
            auto* item = new QListWidgetItem(axisChoiceText(*tensor, axis), axes_);
            item->setData(Qt::UserRole, axis);
            item->setForeground(theme().axis(tensor->axes[axis].id));
        }
        axes_->setCurrentRow(axes_->count() - 1);
    }

    void moveAxis(int from, int to) {
        if (from < 0 || to < 0 || to >= axes_->count()) return;
        axes_->insertItem(to, axes_->takeItem(from));
        axes_->setCurrentRow(to);
        preview();
    }

    QComboBox* source_;
    QListWidget* axes_;
};

/// Lists the shapes that merge two neighbouring axes, that flatten, and that split the last axis.
QStringList likelyShapes(const Shape& shape) {
    constexpr Index kLargestFactor = 1024;
    const auto textOfShape = [](const Shape& extents) { return listedNumbers(qTuple(extents)).join(", "); };
    QStringList shapes;
    for (Index axis = std::ssize(shape) - 1; axis > 0; --axis) {
        Shape merged = shape;
        merged[axis - 1] = saturatedProduct(merged[axis - 1], merged[axis]);
        merged.erase(merged.begin() + axis);
        shapes << textOfShape(merged);
    }
    for (Index factor = kLargestFactor; factor > 1 && !shape.empty(); --factor) {
        if (factor * factor > shape.back() || shape.back() % factor != 0) continue;
        Shape split = shape;
        split.back() = factor;
        split.push_back(shape.back() / factor);
        shapes << textOfShape(split);
        break;
    }
    shapes << "-1";
    shapes.removeDuplicates();
    return shapes;
}

class ReshapeForm : public LineForm {
public:
    explicit ReshapeForm(FormContext context)
        : LineForm(tr("Reshape"), "reshaped", std::move(context)),
          source_(addTensorField(tr("Tensor"))),
          shape_(addShapeField(tr("New shape"))),
          copies_(addField(tr("Copy"), new QComboBox)) {
        copies_->addItems({tr("If no strides give that shape"), tr("Never")});
        const auto follow = [this] {
            shape_->clear();
            if (tensorIn(source_)) shape_->addItems(likelyShapes(tensorIn(source_)->shape()));
            // NumPy's `view` changes the dtype.
            showField(copies_, dialect() != Dialect::NumPy);
        };
        connect(source_, &QComboBox::currentIndexChanged, this, follow);
        follow();
        preview();
    }

protected:
    QString expression() const override {
        const QStringList extents = listedNumbers(shape_->currentText());
        const bool isView = copies_->currentIndex() == 1 && dialect() != Dialect::NumPy;
        return source_->currentText() + (isView ? ".view(" : ".reshape(") +
               (extents.isEmpty() ? "()" : extents.join(", ")) + u')';
    }

private:
    QComboBox* source_;
    QComboBox* shape_;
    QComboBox* copies_;
};

class ContiguousForm : public LineForm {
public:
    explicit ContiguousForm(FormContext context)
        : LineForm(tr("Contiguous"), "c", std::move(context)),
          source_(addTensorField(tr("Tensor"))),
          copies_(addField(tr("Copy"), new QComboBox)) {
        copies_->addItems({tr("Unless it is row-major already"), tr("Always")});
        preview();
    }

protected:
    QString expression() const override {
        const QString source = source_->currentText();
        const bool always = copies_->currentIndex() == 1;
        if (dialect() == Dialect::NumPy)
            return always ? source + ".copy()" : spelling().inLibrary("ascontiguousarray") + u'(' + source + u')';
        if (!always) return source + ".contiguous()";
        // By itself, PyTorch's clone keeps the order of the axes in memory.
        return source + ".clone(" +
               (dialect() == Dialect::Torch ? "memory_format=" + spelling().inLibrary("contiguous_format") : "") + u')';
    }

private:
    QComboBox* source_;
    QComboBox* copies_;
};

class BandsForm : public LineForm {
public:
    explicit BandsForm(FormContext context)
        : LineForm(tr("Bands"), "banded", std::move(context)), source_(addTensorField(tr("Tensor"))) {
        cut_ = addField(tr("Cut"), new QComboBox);
        cut_->addItems({tr("By halving each image"), tr("By a list of rows")});
        depth_ = addField(tr("Halvings"), new QSpinBox);
        depth_->setRange(0, 16);
        depth_->setValue(2);
        rows_ = addField(tr("Rows"), new QLineEdit);

        const auto follow = [this] {
            showField(depth_, cut_->currentIndex() == 0);
            showField(rows_, cut_->currentIndex() == 1);
            const Index height = tensorIn(source_) ? Geometry::of(tensorIn(source_)->shape()).height : 1;
            const Index first = ceilDivide(height, 3);
            rows_->setText(first < height ? QStringLiteral("%1, %2").arg(first).arg(height - first)
                                          : QString::number(height));
        };
        connect(cut_, &QComboBox::currentIndexChanged, this, follow);
        connect(source_, &QComboBox::currentIndexChanged, this, follow);
        follow();
        preview();
    }

protected:
    QString expression() const override {
        const QString cut = cut_->currentIndex() == 0 ? QStringLiteral("depth=%1").arg(depth_->value())
                                                      : "rows=[" + listedNumbers(rows_->text()).join(", ") + u']';
        return QStringLiteral("bands(%1, %2)").arg(source_->currentText(), cut);
    }

private:
    QComboBox* source_;
    QComboBox* cut_;
    QSpinBox* depth_;
    QLineEdit* rows_;
};

}  // namespace

LineForm* makePermuteForm(FormContext context) {
    return new PermuteForm(std::move(context));
}

LineForm* makeReshapeForm(FormContext context) {
    return new ReshapeForm(std::move(context));
}

LineForm* makeContiguousForm(FormContext context) {
    return new ContiguousForm(std::move(context));
}

LineForm* makeBandsForm(FormContext context) {
    return new BandsForm(std::move(context));
}

}  // namespace stridescope
