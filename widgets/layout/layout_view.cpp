#include "widgets/layout/layout_view.h"

#include <QActionGroup>
#include <QScrollArea>
#include <QToolButton>

#include "engine/stepping/narration.h"
#include "widgets/common/boxes.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/layout/layout_notes.h"

namespace stridescope {
namespace {

int checkedPlace(const QList<QAction*>& choices) {
    return static_cast<int>(std::ranges::find_if(choices, &QAction::isChecked) - choices.begin());
}

}  // namespace

LayoutView::LayoutView(Selection& selection) : View(selection, "layout", tr("Layout")) {
    setFocusProxy(chips_);
    notes_->hide();
    verdict_->setObjectName("verdict");
    reason_->setObjectName("reason");
    grids_->setObjectName("cellGrids");
    storage_->setObjectName("storage");
    broadcast_->setObjectName("broadcast");
    reason_->setAlignment(Qt::AlignTop);
    showsCells_ = addCommand(tr("Cells"), Qt::Key_C, [this] { showOperation(); });
    showsBroadcast_ = addCommand(tr("Broadcast"), Qt::Key_B, [this] { showOperation(); });
    switch_ = makeButtonRow({showsCells_, showsBroadcast_});
    pictures_->addWidget(makeCellsPage());
    pictures_->addWidget(makeBroadcastPage());
    addPageCommands();
    connectGestures();

    QLayout* column = makeColumn({makeRow({{verdict_, 1}, switch_}), reason_, {pictures_, 1}});
    figure_->setLayout(column);
    followTheme(this, [this, column] {
        column->setContentsMargins(theme().px(16), theme().px(10), theme().px(16), theme().px(10));
        reason_->setMinimumHeight(2 * QFontMetrics(theme().text).lineSpacing() + 2);
    });
    pages_->addWidget(absence_);
    pages_->addWidget(makeScroller(figure_));
}

QWidget* LayoutView::makeButtonRow(const QList<QAction*>& choices) {
    auto* group = new QActionGroup(this);
    auto* buttons = new QWidget;
    markAsControl(buttons);
    buttons->setLayout(makeRow({}, 2));
    for (QAction* action : choices) {
        action->setCheckable(true);
        buttons->layout()->addWidget(makeButton(group->addAction(action)));
    }
    choices.back()->setChecked(true);
    return buttons;
}

QWidget* LayoutView::makeCellsPage() {
    auto* page = new QWidget;
    page->setLayout(makeColumn({{grids_, 1}, chips_, sourceStorage_, storage_, fields_}, 4));
    markAsControl(fields_);
    const auto onChips = [this](const std::function<void()>& act) {
        return [this, act] {
            if (chips_->isVisible()) act();
        };
    };
    addCommand(tr("Move the axis left"), QKeyCombination(Qt::ShiftModifier, Qt::Key_Left),
               onChips([this] { chips_->moveCurrent(-1); }));
    addCommand(tr("Move the axis right"), QKeyCombination(Qt::ShiftModifier, Qt::Key_Right),
               onChips([this] { chips_->moveCurrent(1); }));
    addCommand(tr("Name the axis"), Qt::Key_N, onChips([this] { chips_->nameCurrent(); }));
    return page;
}

QWidget* LayoutView::makeBroadcastPage() {
    for (const QString& name : {tr("Align"), tr("Pad"), tr("Expand"), tr("Stride 0")}) {
        const auto number = static_cast<int>(stages_.size());
        stages_ << addCommand(tr("Broadcast: %1").arg(name), Qt::Key_1 + number, [this] {
            showsBroadcast_->setChecked(true);
            showOperation();
        });
        stages_.back()->setIconText(QStringLiteral("%1  %2").arg(number + 1).arg(name));
    }
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->addWidget(makeButtonRow(stages_), 0, Qt::AlignLeft);
    column->addWidget(broadcast_, 1);
    return page;
}

void LayoutView::addPageCommands() {
    const auto add = [this](const QString& text, const QKeySequence& keys, FacetGrid::PageNumber pages) {
        addCommand(text, keys, [this, pages] {
            broadcast_->isVisible() ? broadcast_->scrollPages(pages) : grids_->scrollPages(pages);
        });
    };
    add(tr("Next rows"), Qt::Key_Period, {1, 0});
    add(tr("Previous rows"), Qt::Key_Comma, {-1, 0});
    add(tr("Next columns"), Qt::Key_BracketRight, {0, 1});
    add(tr("Previous columns"), Qt::Key_BracketLeft, {0, -1});
}

void LayoutView::connectGestures() {
    const auto begin = [this] { mergeKey_ = newMergeKey(); };
    connect(chips_, &AxisChips::gestureBegan, this, begin);
    connect(fields_, &LayoutFields::gestureBegan, this, begin);
    connect(fields_, &LayoutFields::edited, this, [this](const Layout& layout) {
        apply([layout](const LayoutEditor& editor, const Tensor&) { return editor.strided(layout); });
    });
    connect(chips_, &AxisChips::reordered, this, [this](const std::vector<int>& axisIds) {
        apply([axisIds](const LayoutEditor& editor, const Tensor& tensor) -> Result<LineEdit> {
            std::vector<Index> axes;
            axes.reserve(axisIds.size());
            for (const int axisId : axisIds)
                axes.push_back(std::ranges::find(tensor.axes, axisId, &AxisTag::id) - tensor.axes.begin());
            return editor.permuted(TRY(checkedPermutation(axes, tensor.rank())));
        });
    });
    connect(chips_, &AxisChips::named, this, [this](int axisId, const QString& name) {
        apply([axisId, name](const LayoutEditor& editor, const Tensor& tensor) {
            std::vector<std::string> names;
            names.reserve(tensor.axes.size());
            for (const AxisTag& tag : tensor.axes) names.push_back(tag.id == axisId ? name.toStdString() : tag.name);
            return editor.named(names);
        });
    });
}

void LayoutView::apply(const Gesture& gesture) {
    if (awaitsNewLine_) {
        waiting_ = gesture;
        return;
    }
    const Selection& chosen = selection();
    const Tensor* tensor = chosen.line() ? subjectOf(*chosen.line(), chosen.operationIndex()) : nullptr;
    if (tensor == nullptr) return;
    const Evaluation& evaluation = *chosen.evaluation();
    const LayoutEditor editor(evaluation, chosen.lineId(), chosen.operationIndex(), unusedName(evaluation, "v"));
    const Result<LineEdit> edit = editor.check().and_then([&] { return gesture(editor, *tensor); });
    if (!edit) return fields_->showError(qText(edit.error().message));
    if (!edit->isNewLine) return Q_EMIT rewriteRequested(edit->line, qText(edit->text), mergeKey_);
    const LineId before = chosen.lineId();
    awaitsNewLine_ = true;
    Q_EMIT lineRequested(qText(edit->text), edit->line);
    // The worksheet may have refused it.
    if (chosen.lineId() == before) awaitsNewLine_ = false;
}

QJsonObject LayoutView::state() const {
    return {{"broadcast", showsBroadcast_->isChecked()}, {"stage", checkedPlace(stages_)}};
}

void LayoutView::restoreState(const QJsonObject& state) {
    (state["broadcast"].toBool(true) ? showsBroadcast_ : showsCells_)->setChecked(true);
    stages_.value(state["stage"].toInt(-1), stages_.back())->setChecked(true);
    if (isVisible()) showOperation();
}

void LayoutView::refresh(Changes changes) {
    if (!(changes & (OperationChanged | ValuesArrived | ThemeChanged | EvaluationChanged))) return;
    // The picture stays up while the line that a gesture added is computed.
    const bool isComputing = selection().lineId() != 0 && !selection().line();
    if (awaitsNewLine_ && (isComputing || !(changes & OperationChanged))) return;
    const Operation* operation = selection().operation();
    if ((changes & OperationChanged) && operation != nullptr && operation->failure) showsBroadcast_->setChecked(true);
    showOperation();
    awaitsNewLine_ = false;
    if (waiting_) apply(std::exchange(waiting_, {}));
}

void LayoutView::showOperation() {
    const Operation* operation = selection().operation();
    const Tensor* tensor =
        operation != nullptr ? subjectOf(*selection().line(), selection().operationIndex()) : nullptr;
    pages_->setCurrentIndex(tensor != nullptr ? 1 : 0);
    if (tensor == nullptr) {
        absence_->explainLine();
        return notes_->setSections({});
    }
    const std::optional<Broadcast> broadcast = Broadcast::of(*operation);
    const bool isBroadcastShown = broadcast && showsBroadcast_->isChecked();
    const auto stage = static_cast<BroadcastStage>(checkedPlace(stages_));
    switch_->setVisible(broadcast.has_value());
    for (QAction* action : stages_ + QList{showsCells_, showsBroadcast_}) action->setEnabled(broadcast.has_value());
    pictures_->setCurrentIndex(isBroadcastShown ? 1 : 0);
    if (broadcast) broadcast_->display(*broadcast, stage);

    const QString name = qText(operation->name == "name" ? indexableLabel(operation->label) : operation->name);
    verdict_->setWordings({Spans{{name + ": "}} + verdictOf(*operation), verdictOf(*operation)});
    reason_->setText(isBroadcastShown ? qText(broadcast->sentenceAt(stage)) : reasonOf(*operation));
    setRole(reason_, operation->failure && (!isBroadcastShown || stage > BroadcastStage::Pad) ? TextRole::Failure
                                                                                              : TextRole::Plain);
    showCells(*tensor);
}

void LayoutView::showCells(const Tensor& tensor) {
    const Operation& operation = *selection().operation();
    const bool isCopy = operation.kind == OperationKind::Copy && !operation.failure;
    const bool hasSource = !operation.failure && !operation.operands.empty() && operation.name != "name" &&
                           operation.name != "name_axes" && (isCopy || operation.kind == OperationKind::View);
    const bool isWhole = writesInPlace(operation.kind) && &tensor == selection().line()->tensor();
    const Operand subject{operation.failure && operation.kind != OperationKind::Loop ? operation.operands.front().label
                          : isWhole                                                  ? selection().line()->names.front()
                                                                                     : operation.label,
                          tensor};
    const Operand* source = hasSource ? &operation.operands.front() : nullptr;

    chips_->display(tensor);
    fields_->display(tensor);
    sourceStorage_->setVisible(isCopy);
    if (isCopy) sourceStorage_->display(*source, false);
    storage_->display(subject, isCopy);
    const bool isEdit = awaitsNewLine_ || shownLine_ == selection().lineId();
    grids_->display({hasSource ? std::optional(*source) : std::nullopt, subject, isCopy}, isEdit && !isCopy);
    shownLine_ = selection().lineId();
    notes_->setSections(layoutNotes(selection(), subject, source));
}

}  // namespace stridescope
