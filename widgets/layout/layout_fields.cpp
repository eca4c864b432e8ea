#include "widgets/layout/layout_fields.h"

#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include "engine/layouts/layout_facts.h"
#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/span_line.h"

namespace stridescope {
namespace {

/// Further axes continue in another block of rows.
constexpr int kMaxAxesPerBlock = 8;
constexpr int kBlockWidth = 480;

/// The width of a spin box that shows so many characters beside its arrows.
int spinWidthFor(qsizetype characters) {
    return std::max(theme().px(52),
                    static_cast<int>(characters) * QFontMetrics(theme().text).horizontalAdvance(u'0') + theme().px(30));
}

}  // namespace

IndexSpin::IndexSpin(QWidget* parent) : QAbstractSpinBox(parent) {
    setAlignment(Qt::AlignRight);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    connect(lineEdit(), &QLineEdit::textEdited, this, [this] { isTyped_ = true; });
    connect(lineEdit(), &QLineEdit::textChanged, this, &QWidget::updateGeometry);
    connect(this, &QAbstractSpinBox::editingFinished, this, [this] {
        if (std::exchange(isTyped_, false)) Q_EMIT committed();
    });
}

std::optional<Index> IndexSpin::value() const {
    bool isNumber = false;
    const Index number = text().remove(u',').replace(u'−', u'-').toLongLong(&isNumber);
    return isNumber ? std::optional(number) : std::nullopt;
}

void IndexSpin::setValue(Index value) {
    lastGood_ = value;
    isTyped_ = false;
    if (this->value() != value) lineEdit()->setText(QString::number(value));
}

void IndexSpin::stepBy(int steps) {
    Index next = 0;
    if (__builtin_add_overflow(value().value_or(lastGood_), steps, &next)) return;
    lineEdit()->setText(QString::number(next));
    isTyped_ = false;
    Q_EMIT committed();
}

QSize IndexSpin::sizeHint() const {
    return minimumSizeHint().expandedTo({theme().px(96), 0});
}

QSize IndexSpin::minimumSizeHint() const {
    constexpr qsizetype kLongestIndex = 20;
    return {spinWidthFor(std::min(text().size(), kLongestIndex)), theme().px(25)};
}

LayoutFields::LayoutFields(QWidget* parent) : QWidget(parent) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    offset_ = makeSpin("offset", tr("Offset"));
    reason_->setObjectName("refusal");
    grid_->addWidget(makeLabel(tr("shape"), TextRole::Caption), 1, 0);
    grid_->addWidget(makeLabel(tr("strides"), TextRole::Caption), 2, 0);
    grid_->setSpacing(3);

    auto* side = new QGridLayout;
    side->setSpacing(3);
    side->addWidget(makeLabel(tr("offset"), TextRole::Caption), 1, 0);
    side->addWidget(offset_, 1, 1);
    side->addWidget(makeButtons(), 2, 0, 1, 2);
    side->setRowStretch(0, 1);
    auto* row = new QHBoxLayout;
    row->addLayout(grid_);
    row->addSpacing(10);
    row->addLayout(side);
    row->addStretch();
    setLayout(makeColumn({row, reason_}));
    followTheme(this, [this] { showValues(); });
}

IndexSpin* LayoutFields::makeSpin(const QString& key, const QString& name) {
    auto* spin = new IndexSpin;
    spin->setObjectName(key);
    spin->setAccessibleName(name);
    connect(spin, &IndexSpin::committed, this, [this, spin] { commit(spin); });
    return spin;
}

QWidget* LayoutFields::makeButtons() {
    auto* buttons = new QWidget;
    QLayout* row = makeRow({}, 3);
    buttons->setLayout(row);
    const auto add = [row](const QString& text, const QString& name) {
        auto* button = new QToolButton;
        button->setText(text);
        button->setToolTip(name);
        button->setAccessibleName(name);
        row->addWidget(button);
        return button;
    };
    const auto changeRank = [this](int by) {
        Layout layout = tensor_->layout;
        layout.shape.resize(std::max(layout.rank() + by, 0), 1);
        layout.strides.resize(layout.shape.size(), 1);
        propose(layout);
    };
    connect(add("+", tr("Add a last axis")), &QToolButton::clicked, this, [changeRank] { changeRank(1); });
    connect(add("−", tr("Remove the last axis")), &QToolButton::clicked, this, [changeRank] { changeRank(-1); });

    QToolButton* examples = add(tr("Try ▾"), tr("Layouts to try over this storage"));
    auto* menu = new QMenu(examples);
    examples->setMenu(menu);
    examples->setPopupMode(QToolButton::InstantPopup);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        for (const LayoutExample& example : layoutExamples(*tensor_))
            menu->addAction(qText(example.name), this, [this, layout = example.layout] { propose(layout); });
    });
    return buttons;
}

void LayoutFields::resizeColumns(int rank) {
    for (; std::ssize(columns_) > rank; columns_.pop_back()) {
        const auto [title, extent, stride] = columns_.back();
        for (QWidget* widget : std::initializer_list<QWidget*>{title, extent, stride}) {
            if (widget == edited_) edited_ = nullptr;
            widget->blockSignals(true);
            widget->hide();
            widget->deleteLater();
        }
    }
    for (auto axis = static_cast<int>(columns_.size()); axis < rank; ++axis) {
        columns_.push_back({new SpanLine(&Theme::title, Qt::AlignHCenter),
                            makeSpin(QStringLiteral("extent%1").arg(axis), tr("Extent of axis %1").arg(axis)),
                            makeSpin(QStringLiteral("stride%1").arg(axis), tr("Stride of axis %1").arg(axis))});
    }
}

/// Puts fewer axes side by side where the numbers are long, so that none is clipped.
void LayoutFields::placeColumns() {
    qsizetype longest = 0;
    for (const Column& column : columns_)
        longest = std::max({longest, column.extent->text().size(), column.stride->text().size()});
    const int across = std::clamp(theme().px(kBlockWidth) / spinWidthFor(longest), 1, kMaxAxesPerBlock);
    for (int axis = 0; axis < std::ssize(columns_); ++axis) {
        const auto [title, extent, stride] = columns_[axis];
        int row = axis / across * 3;
        for (QWidget* widget : std::initializer_list<QWidget*>{title, extent, stride}) {
            grid_->removeWidget(widget);
            grid_->addWidget(widget, row++, 1 + axis % across);
        }
    }
}

void LayoutFields::display(const Tensor& tensor) {
    // The fields may be ahead of the worksheet.
    if (tensor_ && tensor_->node == tensor.node && tensor_->layout == tensor.layout && tensor_->axes == tensor.axes)
        return;
    tensor_ = tensor;
    showValues();
}

void LayoutFields::showValues() {
    if (!tensor_) return;
    const Tensor& tensor = *tensor_;
    showError({});
    resizeColumns(tensor.rank());
    offset_->setValue(tensor.layout.offset);
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const auto [title, extent, stride] = columns_[axis];
        const AxisTag& tag = tensor.axes[axis];
        title->setWordings({{{tag.name.empty() ? tr("axis %1").arg(axis) : qText(tag.name), theme().axis(tag.id)}}});
        extent->setValue(tensor.shape()[axis]);
        stride->setValue(tensor.layout.strides[axis]);
    }
    placeColumns();
}

void LayoutFields::showError(const QString& reason) {
    if (edited_ != nullptr) setRole(edited_, reason.isEmpty() ? TextRole::Plain : TextRole::Failure);
    reason_->setText(edited_ != nullptr && !reason.isEmpty() ? "↑ " + edited_->accessibleName() + ": " + reason
                                                             : reason);
    reason_->setIndent(edited_ != nullptr ? std::min(edited_->geometry().center().x(), width() / 2) : 0);
    reason_->setVisible(!reason.isEmpty());
}

void LayoutFields::propose(const Layout& layout) {
    showValues();
    edited_ = nullptr;
    Q_EMIT gestureBegan();
    Q_EMIT edited(layout);
}

void LayoutFields::commit(IndexSpin* field) {
    const bool wasRefused = !reason_->isHidden();
    showError({});
    if (IndexSpin* before = std::exchange(edited_, field); before != field) {
        // A refused value that was left standing must not be blamed on this field.
        const QString typed = field->text();
        if (wasRefused) showValues();
        field->findChild<QLineEdit*>()->setText(typed);
        Q_EMIT gestureBegan();
    }
    if (!field->value()) return showError(tr("it must be a whole number that fits in 64 bits."));
    Layout layout = tensor_->layout;
    layout.offset = offset_->value().value_or(layout.offset);
    for (int axis = 0; axis < layout.rank(); ++axis) {
        layout.shape[axis] = columns_[axis].extent->value().value_or(layout.shape[axis]);
        layout.strides[axis] = columns_[axis].stride->value().value_or(layout.strides[axis]);
    }
    Q_EMIT edited(layout);
}

}  // namespace stridescope
