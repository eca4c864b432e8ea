#include "widgets/values/axis_bar.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QStandardItemModel>

#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/scrubber.h"
#include "widgets/common/theme.h"

namespace stridescope {

QString axisTitle(const std::vector<AxisTag>& axes, int axis) {
    constexpr int kLongestName = 16;
    const QString name = qText(axes[axis].name);
    return name.isEmpty() ? QObject::tr("axis %1").arg(axis) : ellipsized(name, kLongestName);
}

AxisBar::AxisBar(QWidget* parent) : QScrollArea(parent) {
    setAccessibleName(tr("Axes"));
    markAsControl(this);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    followTheme(this, [this] { rebuild(); });
}

void AxisBar::display(const Slicing& slicing, const std::vector<AxisTag>& axes) {
    const bool hasSameAxes = slicing.shape == slicing_.shape && axes == axes_;
    slicing_ = slicing;
    axes_ = axes;
    if (!hasSameAxes) return rebuild();
    showState();
}

void AxisBar::rebuild() {
    constexpr std::size_t kMaxPlainAxes = 8;
    controls_.clear();
    setWidget(new QWidget);
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
        // Among many, an axis of extent 1 leaves nothing to choose.
        if (slicing_.shape[axis] > 1 || axes_.size() <= kMaxPlainAxes) controls_.push_back(makeControls(axis));
    }
    showState();
}

AxisBar::Controls AxisBar::makeControls(int axis) {
    const Controls made{axis, new QWidget(widget()), new QComboBox, new Scrubber, new QLineEdit};
    const QString title = axisTitle(axes_, axis);
    const QColor colour = theme().axis(axes_[axis].id);
    const Index extent = slicing_.shape[axis];
    QLabel* label = makeLabel(title, TextRole::Heading);
    QPalette ink = label->palette();
    ink.setColor(QPalette::WindowText, colour);
    label->setPalette(ink);
    made.role->addItems({tr("rows"), tr("columns"), tr("facets"), tr("slider")});
    if (slicing_.with(axis, AxisRole::Colour)) made.role->addItem(extent == 3 ? tr("RGB") : tr("RGBA"));
    made.role->setAccessibleName(tr("Show %1 as").arg(title));
    made.slider->setAccessibleName(tr("Slice of %1").arg(title));
    made.slider->setColour(colour);
    made.slider->setLast(std::max<Index>(extent - 1, 0));
    made.index->setAccessibleName(tr("Index of %1").arg(title));
    made.index->setAlignment(Qt::AlignRight);
    made.index->setFixedWidth(QFontMetrics(theme().text).horizontalAdvance(QString::number(extent)) + theme().px(20));

    QLabel* length = makeLabel(QStringLiteral("(%1)").arg(qGrouped(extent)), TextRole::Caption);
    made.box->setLayout(makeRow({label, length, made.role, {made.slider, 1}, made.index}, theme().px(5)));
    made.box->show();

    connect(made.role, &QComboBox::activated, this, [this, axis](int role) {
        if (const std::optional<Slicing> next = slicing_.with(axis, static_cast<AxisRole>(role))) Q_EMIT changed(*next);
    });
    connect(made.slider, &Scrubber::moved, this, [this, axis](Index position) {
        Slicing next = slicing_;
        next.at[axis] = position;
        Q_EMIT changed(next);
    });
    connect(made.index, &QLineEdit::editingFinished, made.slider, [made, extent] {
        bool isNumber = false;
        const Index typed = made.index->text().toLongLong(&isNumber);
        if (isNumber) made.slider->moveTo(typed < 0 ? typed + extent : typed);
        made.index->setText(QString::number(made.slider->position()));
    });
    return made;
}

void AxisBar::showState() {
    for (const Controls& controls : controls_) {
        const AxisRole role = slicing_.roles[controls.axis];
        controls.role->setCurrentIndex(static_cast<int>(role));
        QStandardItem* facets =
            static_cast<QStandardItemModel*>(controls.role->model())->item(static_cast<int>(AxisRole::Facets));
        facets->setEnabled(slicing_.with(controls.axis, AxisRole::Facets).has_value());
        facets->setToolTip(tr("Side by side, at most %1 in all").arg(Slicing::kMaxFacets));
        const bool slides = role == AxisRole::Slider && slicing_.shape[controls.axis] > 1;
        controls.slider->setVisible(slides);
        controls.index->setVisible(slides);
        controls.slider->setPosition(slicing_.at[controls.axis]);
        controls.index->setText(QString::number(slicing_.at[controls.axis]));
    }
    flow();
}

/// Lays the controls out in rows that wrap like text. The sliders of a row share its spare width.
void AxisBar::flow() {
    const int room = width() - verticalScrollBar()->sizeHint().width();
    const int gap = theme().px(16);
    const auto widthOf = [](const Controls& controls) {
        controls.box->layout()->invalidate();
        return controls.box->minimumSizeHint().width() + (controls.slider->isHidden() ? 0 : theme().px(30));
    };
    int top = 0;
    for (auto first = controls_.begin(); first != controls_.end();) {
        auto end = first;
        int spare = room + gap;
        int sliders = 0;
        for (; end != controls_.end() && (end == first || widthOf(*end) + gap <= spare); ++end) {
            spare -= widthOf(*end) + gap;
            sliders += end->slider->isHidden() ? 0 : 1;
        }
        const int height = std::max(first->index->sizeHint().height(), first->role->sizeHint().height());
        for (int left = 0; first != end; ++first) {
            const int length = widthOf(*first) + (first->slider->isHidden() ? 0 : spare / sliders);
            first->box->setGeometry(left, top, length, height);
            left += length + gap;
        }
        top += height + theme().px(4);
    }
    widget()->resize(room, top);
    if (std::exchange(rowsHeight_, top) != top) updateGeometry();
}

void AxisBar::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    flow();
}

QSize AxisBar::sizeHint() const {
    return {theme().px(300), std::min(rowsHeight_, theme().px(104))};
}

QSize AxisBar::minimumSizeHint() const {
    return {theme().px(100), sizeHint().height()};
}

}  // namespace stridescope
