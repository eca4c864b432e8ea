#include "widgets/values/find_bar.h"

#include <QAction>
#include <QLineEdit>
#include <QToolButton>

#include "engine/statistics/cell_search.h"
#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/values/statistics_loader.h"

namespace stridescope {
namespace {

struct FoundCell {
    std::optional<Index> flat;
    bool wrapped = false;
};

/// Finds the next matching cell, wrapping around once. Broadcast axes are collapsed, so no repeat is read.
Result<FoundCell> findWrapping(const Tensor& tensor, const CellCondition& condition, std::optional<Index> from,
                               SearchDirection direction, RunControl& control) {
    const HeldTensor held = TRY(hold(tensor, control));
    const HeldTensor distinct{collapseBroadcastAxes(tensor), held.storage};
    const Shape& shape = distinct.tensor.shape();
    if (from) {
        Coordinate start = coordinateOf(*from, tensor.shape());
        for (std::size_t axis = 0; axis < shape.size(); ++axis) start[axis] %= shape[axis];
        from = flatIndexOf(start, shape);
    }
    FoundCell found{TRY(findCell(distinct, condition, from, direction, control))};
    if (!found.flat && from) found = {TRY(findCell(distinct, condition, std::nullopt, direction, control)), true};
    if (found.flat) found.flat = flatIndexOf(coordinateOf(*found.flat, shape), tensor.shape());
    return found;
}

}  // namespace

FindBar::FindBar(TensorCanvas& canvas, QWidget* parent) : QWidget(parent), canvas_(canvas) {
    condition_->setAccessibleName(tr("Cells to find"));
    condition_->setToolTip(plainToolTip(tr("nan, inf, min, max, a number, or a comparison such as > 0.5")));
    condition_->setEditable(true);
    condition_->setInsertPolicy(QComboBox::NoInsert);
    condition_->setCompleter(nullptr);
    condition_->addItems({"nan", "inf", "min", "max", "== 0", "!= 0", "< 0", "> 1"});
    connect(condition_->lineEdit(), &QLineEdit::returnPressed, this, [this] { find(Jump::Next); });
    message_->hide();

    QLayout* row = makeRow({{makeLabel(tr("Find"), TextRole::Title), 1}});
    const auto offer = [&](const QString& text, const QString& sign, const QKeySequence& keys, Jump jump) {
        auto* action = new QAction(text, this);
        action->setIconText(sign);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, [this, jump] { find(jump); });
        addAction(action);
        QToolButton* button = makeButton(action);
        followTheme(button, [button] { button->setFixedWidth(theme().px(36)); });
        row->addWidget(button);
    };
    offer(tr("Find first"), QStringLiteral("|◀"), Qt::SHIFT | Qt::Key_F, Jump::First);
    offer(tr("Find previous"), QStringLiteral("◀"), Qt::SHIFT | Qt::Key_N, Jump::Previous);
    offer(tr("Find next"), QStringLiteral("▶"), Qt::Key_N, Jump::Next);
    setLayout(withMargins(makeColumn({row, condition_, message_}), {14, 0, 10, 14}, 4));
}

void FindBar::showMessage(const QString& text, bool isFailure) {
    message_->setText(text);
    message_->setVisible(!text.isEmpty());
    setRole(message_, isFailure ? TextRole::Failure : TextRole::Caption);
}

void FindBar::reset() {
    job_.cancel();
    showMessage({});
}

void FindBar::focusCondition() {
    condition_->setFocus();
    condition_->lineEdit()->selectAll();
}

void FindBar::findNext(const QString& condition) {
    condition_->setEditText(condition);
    find(Jump::Next);
}

void FindBar::find(Jump jump) {
    if (!canvas_.tensor()) return;
    reset();
    const Tensor& tensor = *canvas_.tensor();
    const Result<CellCondition> condition = CellCondition::parse(condition_->currentText().toStdString());
    if (!condition) return showMessage(qText(condition.error().message), true);
    if (const QString problem = whyUnreadable(tensor); !problem.isEmpty()) return showMessage(problem, true);
    const std::optional<Coordinate>& current = canvas_.current();
    const auto from =
        current && jump != Jump::First ? std::optional(flatIndexOf(*current, tensor.shape())) : std::nullopt;
    const auto direction = jump == Jump::Previous ? SearchDirection::Backward : SearchDirection::Forward;
    showMessage(tr("Searching…"));
    job_.start([tensor, condition, from,
                direction](RunControl& control) { return findWrapping(tensor, *condition, from, direction, control); },
               [this, from](const Result<FoundCell>& found) {
                   if (!found) return showMessage(qText(found.error().message), true);
                   if (!found->flat) return showMessage(tr("There is no such cell."));
                   const Coordinate coordinate = coordinateOf(*found->flat, canvas_.tensor()->shape());
                   canvas_.pick(coordinate);
                   showMessage((found->flat == from ? tr("The only one is at %1.")
                                : found->wrapped    ? tr("Wrapped around to %1.")
                                                    : tr("Found at %1."))
                                   .arg(qTuple(coordinate)));
               });
}

}  // namespace stridescope
