#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>

#include "app/desktop/forms/forms.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

class SliceForm : public LineForm {
public:
    SliceForm(FormContext context, const CellBox& box)
        : LineForm(tr("Slice"), "part", std::move(context)),
          source_(addTensorField(tr("Tensor"))),
          scroller_(addField(tr("Keep"), makeScroller(new QWidget))) {
        if (box.empty()) addField({}, makeLabel(tr("Or drag over cells in the Values tab."), TextRole::Caption));
        connect(source_, &QComboBox::currentIndexChanged, this, &SliceForm::listAxes);
        listAxes();
        for (std::size_t axis = 0; axis < box.size(); ++axis) {
            const auto& [start, stop, isIndex] = box[axis];
            rows_[axis].isIndex->setChecked(isIndex);
            if (!isIndex && stop - start == tensorIn(source_)->shape()[axis]) continue;
            rows_[axis].start->setText(QString::number(start));
            if (!isIndex) rows_[axis].stop->setText(QString::number(stop));
        }
        preview();
    }

protected:
    QString expression() const override {
        QStringList items;
        for (const Row& row : rows_) items << row.item();
        while (items.size() > 1 && items.back() == ":") items.removeLast();
        // An ellipsis stands for the leading axes only if the items reach the last one.
        const qsizetype whole =
            std::ranges::find_if(items, [](const QString& item) { return item != ":"; }) - items.begin();
        if (items.empty() || (whole > 2 && items.size() == std::ssize(rows_)))
            items = QStringList{"..."} + items.mid(whole);
        return source_->currentText() + u'[' + items.join(", ") + u']';
    }

private:
    struct Row {
        QLineEdit* start;
        QLineEdit* stop;
        QLineEdit* step;
        QCheckBox* isIndex;

        QString item() const {
            const QString from = start->text().trimmed();
            if (isIndex->isChecked()) return from.isEmpty() ? "0" : from;
            const QString by = step->text().trimmed();
            return from + u':' + stop->text().trimmed() + (by.isEmpty() || by == "1" ? QString() : u':' + by);
        }
    };

    void listAxes() {
        constexpr int kAxesInSight = 6;
        auto* table = new QWidget;
        auto* grid = new QGridLayout(table);
        grid->setContentsMargins({});
        grid->setVerticalSpacing(theme().px(4));
        int column = 0;
        for (const QString& title : {tr("from"), tr("up to"), tr("step")})
            grid->addWidget(makeLabel(title, TextRole::Caption), 0, ++column);
        rows_.clear();
        const Tensor* tensor = tensorIn(source_);
        const int rank = tensor ? tensor->rank() : 0;
        for (int axis = 0; axis < rank; ++axis) rows_.push_back(addAxis(*grid, *tensor, axis));
        scroller_->setWidget(table);
        scroller_->setFixedHeight(table->sizeHint().height() * (std::min(rank, kAxesInSight) + 1) / (rank + 1));
        scroller_->setMinimumWidth(table->minimumSizeHint().width() + theme().px(12));
        orderTabs();
    }

    Row addAxis(QGridLayout& grid, const Tensor& tensor, int axis) {
        QLabel* label = makeLabel(axisChoiceText(tensor, axis));
        QPalette ink = label->palette();
        ink.setColor(QPalette::WindowText, theme().axis(tensor.axes[axis].id));
        label->setPalette(ink);
        grid.addWidget(label, axis + 1, 0);
        int column = 0;
        const auto add = [&](const QString& name, Index fallback) {
            auto* field = new QLineEdit;
            field->setAccessibleName(name.arg(axis));
            field->setPlaceholderText(QString::number(fallback));
            field->setMinimumWidth(theme().px(28 + 9.0 * QString::number(tensor.shape()[axis]).size()));
            connect(field, &QLineEdit::textChanged, this, &SliceForm::preview);
            grid.addWidget(field, axis + 1, ++column);
            return field;
        };
        const Row row{add(tr("Start of axis %1"), 0), add(tr("Stop of axis %1"), tensor.shape()[axis]),
                      add(tr("Step of axis %1"), 1), new QCheckBox(tr("one index"))};
        row.isIndex->setAccessibleName(tr("One index of axis %1").arg(axis));
        row.isIndex->setToolTip(tr("The result then lacks this axis"));
        grid.addWidget(row.isIndex, axis + 1, ++column);
        connect(row.isIndex, &QCheckBox::toggled, this, [this, row](bool isIndex) {
            for (QLineEdit* field : {row.stop, row.step}) {
                QSizePolicy policy = field->sizePolicy();
                policy.setRetainSizeWhenHidden(true);
                field->setSizePolicy(policy);
                field->setHidden(isIndex);
            }
            preview();
        });
        return row;
    }

    QComboBox* source_;
    QScrollArea* scroller_;
    std::vector<Row> rows_;
};

}  // namespace

LineForm* makeSliceForm(FormContext context) {
    return new SliceForm(std::move(context), {});
}

LineForm* makeSliceFormFor(FormContext context, const CellBox& box) {
    return new SliceForm(std::move(context), box);
}

}  // namespace stridescope
