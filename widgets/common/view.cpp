#include "widgets/common/view.h"

#include <QAction>
#include <QActionGroup>

#include "widgets/common/theme.h"

namespace stridescope {

View::View(Selection& selection, QString key, QString title)
    : selection_(selection), key_(std::move(key)), title_(std::move(title)) {
    setObjectName(key_);
    setAccessibleName(title_);
    const auto watch = [this](void (Selection::*signal)(), Change change) {
        connect(&selection_, signal, this, [this, change] { note(change); });
    };
    watch(&Selection::evaluationChanged, EvaluationChanged);
    watch(&Selection::operationChanged, OperationChanged);
    watch(&Selection::valuesArrived, ValuesArrived);
    watch(&Selection::stepChanged, StepChanged);
    watch(&Selection::orderChanged, OrderChanged);
    watch(&Selection::hoverChanged, HoverChanged);
    watch(&Selection::pickChanged, PickChanged);
    followTheme(this, [this] { note(ThemeChanged); });
}

QAction* View::addCommand(const QString& text, const QKeySequence& shortcut, const std::function<void()>& run) {
    return addAction(text, shortcut, this, run);
}

QList<QAction*> View::addOrderCommands() {
    auto* group = new QActionGroup(this);
    const auto add = [&](const QString& text, Qt::Key key, WalkOrder order) {
        QAction* action = group->addAction(addCommand(text, key, [this, order] { selection_.setOrder(order); }));
        action->setCheckable(true);
        action->setChecked(selection_.order() == order);
        connect(&selection_, &Selection::orderChanged, action, [this, action, order] {
            if (selection_.order() == order) action->setChecked(true);
        });
        return action;
    };
    return {add(tr("As written"), Qt::Key_W, WalkOrder::AsWritten), add(tr("As run"), Qt::Key_E, WalkOrder::AsRun)};
}

int View::newMergeKey() {
    static int last = 0;
    return ++last;
}

void View::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    note({});
}

void View::note(Changes changes) {
    missed_ |= changes;
    // A refresh that moves the Selection gets a second call after it returns, never one inside itself.
    if (!isVisible() || isRefreshing_) return;
    isRefreshing_ = true;
    while (missed_) refresh(std::exchange(missed_, {}));
    isRefreshing_ = false;
}

}  // namespace stridescope
