#include "widgets/bands/bands_view.h"

#include <QActionGroup>
#include <QSpinBox>
#include <QToolButton>

#include "engine/core/limits.h"
#include "engine/threading/band_explanation.h"
#include "widgets/bands/speed_up_pane.h"
#include "widgets/bands/timeline_plot.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/boxes.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/folding_row.h"
#include "widgets/common/problem_label.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// At this many of the clock's fewest ticks a second, a run plays for 12 seconds.
constexpr double kClockSpeed = 20;

/// The prices of this machine, which are measured once for the process. Empty until then.
std::optional<Prices>& machinePrices() {
    static std::optional<Prices> prices;
    return prices;
}

/// The tensor that "Cut into bands" applies to: the chosen one, else the nearest name above it, else an example.
std::string tensorToCut(const Selection& selection, bool isChosenFit) {
    if (isChosenFit &&
        (selection.operation()->kind != OperationKind::Reduction || selection.operation()->result->rank() > 0)) {
        const LineResult& line = *selection.line();
        const auto [first, end] = selection.operation()->span;
        const bool isOutermost = selection.operation() == &line.operations.back();
        return isOutermost && line.names.size() == 1 ? line.names.front() : line.text.substr(first, end - first);
    }
    const Evaluation& evaluation = *selection.evaluation();
    const auto bindings =
        evaluation.bindingsBefore(evaluation.positionOf(selection.lineId()).value_or(evaluation.lines().size()));
    const auto nearest = std::find_if(bindings.rbegin(), bindings.rend(), [](const Evaluation::Binding& binding) {
        const Tensor* tensor = binding.value ? binding.value->as<Tensor>() : nullptr;
        return tensor != nullptr && tensor->count() > 1 && tensor->isInside();
    });
    return nearest == bindings.rend() ? "randn(3, 600, 800)" : nearest->name;
}

QSpinBox* makeWorkerBox(const char* key, const QString& name, int least) {
    auto* box = new QSpinBox;
    box->setObjectName(key);
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setRange(least, limits::kWorkers);
    box->setKeyboardTracking(false);
    return box;
}

}  // namespace

BandsView::BandsView(Selection& selection) : View(selection, "bands", tr("Bands")) {
    addCommands();
    addEditCommands();
    pages_->addWidget(figure_ = makeFigure());
    pages_->addWidget(absence_ = new AbsencePage(selection));
    inspector_ = new BandsInspector(selection, this);
    inspector_->hide();
    connect(&inspector_->prices(), &PriceForm::edited, this, [this](const Prices& prices) {
        requestSettings([&](Settings& settings) { settings.schedule.prices = prices; });
    });

    setLayout(makeColumn({{pages_, 1}, transport_}, 0));

    transport_->setStepper([this](Index ticks) { return stepBy(ticks); });
    connect(transport_, &TransportBar::moved, this, [this](Index position) {
        if (!scene_) return;
        if (align_->isChecked()) return scene_->goTo(position);
        setClock(position);
    });
    transport_->setSpeed(kClockSpeed);
    connect(&editor_, &PlanEditor::targetChanged, this, &BandsView::showTarget);
    connect(&editor_, &PlanEditor::rewritten, this, [this](LineId line, const QString& text, bool continues) {
        if (!continues) dragKey_ = newMergeKey();
        Q_EMIT rewriteRequested(line, text, dragKey_);
    });
}

void BandsView::addCommands() {
    addActions(transport_->actions());
    addActions(loop_->actions());
    next_ = addCommand(tr("Next band"), Qt::Key_B, [this] { goToBand(1); });
    transport_->addButton(next_);
    previous_ = addCommand(tr("Previous band"), QKeySequence("Shift+B"), [this] { goToBand(-1); });
    addCommand(tr("Zoom in on the rows"), Qt::Key_Z, [this] { plans_->zoomBy(4); });
    addCommand(tr("Zoom out"), QKeySequence("Shift+Z"), [this] { plans_->zoomBy(0.25); });
    rerun_ = addCommand(tr("Run again"), Qt::Key_R, [this] { Q_EMIT rerunRequested(selection().lineId()); });
    cut_ = addCommand(tr("Cut into bands"), Qt::Key_C,
                      [this] { Q_EMIT lineRequested(offeredLine_, selection().lineId()); });

    align_ = addCommand(tr("Watch alignment"), Qt::Key_A, [this] { watchAlignment(align_->isChecked()); });
    align_->setCheckable(true);
    connect(align_, &QAction::toggled, this, [this](bool isWatching) {
        plans_->setShowsAlignment(isWatching);
        if (!isWatching) transport_->setSpeed(kClockSpeed);
        if (scene_ && isVisible() && align_->isEnabled()) showStep();
    });

    playPrediction_ = addCommand(tr("Play the prediction"), Qt::Key_P, [this] {
        if (scene_) scene_->setPlaysPrediction(playPrediction_->isChecked());
        note(StepChanged);
    });
    playPrediction_->setCheckable(true);

    auto* charts = new QActionGroup(this);
    showTimeline_ = charts->addAction(addCommand(tr("Timeline"), Qt::Key_T, [this] { timeline_->replotSoon(); }));
    showSpeedUp_ = charts->addAction(addCommand(tr("Speed-up"), Qt::Key_U, [] {}));
    for (QAction* chart : charts->actions()) chart->setCheckable(true);
    showTimeline_->setChecked(true);
    connect(showSpeedUp_, &QAction::toggled, this, [this](bool isOn) {
        charts_->setCurrentIndex(isOn ? 1 : 0);
        shareHeight();
    });
}

void BandsView::addEditCommands() {
    split_ = addCommand(tr("Split the band"), Qt::Key_S, [this] { editor_.split(); });
    merge_ = addCommand(tr("Merge with the next band"), Qt::Key_M, [this] { editor_.merge(); });
    split_->setIconText(tr("Split"));
    merge_->setIconText(tr("Merge"));
    edits_ = {split_, merge_,
              addCommand(tr("Move the border up"), QKeySequence("Shift+Up"), [this] { editor_.moveBorderBy(-1); }),
              addCommand(tr("Move the border down"), QKeySequence("Shift+Down"), [this] { editor_.moveBorderBy(1); }),
              addCommand(tr("Edit the next plan"), Qt::Key_E, [this] { editor_.chooseNext(); })};
}

QWidget* BandsView::makeFigure() {
    plans_->setContextMenuPolicy(Qt::ActionsContextMenu);
    plans_->addActions(edits_);
    QLabel* problem = makeProblemLabel();
    problem->setObjectName("planProblem");
    problem->setAlignment(Qt::AlignRight);
    connect(&editor_, &PlanEditor::explained, problem, [problem](const QString& text) { showProblem(problem, text); });
    sentence_->setObjectName("sentence");
    charts_->addWidget(timeline_ = new TimelinePlot);
    charts_->addWidget(speedUp_ = new SpeedUpPane);
    // The charts take their share of the height, whatever they would like.
    charts_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

    auto* figure = new QWidget;
    QLayout* column = makeColumn({makePlansHeader(),
                                  problem,
                                  {plans_, 26},
                                  {loop_, 52},
                                  sentence_,
                                  BoxPart::space(),
                                  buffers_,
                                  BoxPart::space(),
                                  makeRunHeader(),
                                  charts_});
    figure->setLayout(withMargins(column, {16, 8, 16, 2}, 6));
    followTheme(figure, [this] {
        // Room for two lines, so that the plans keep still under a drag that changes the sentence.
        sentence_->setMinimumHeight(2 * QFontMetrics(theme().text).lineSpacing() + 2);
        charts_->setMinimumHeight(timeline_->minimumSizeHint().height());
    });
    return figure;
}

QWidget* BandsView::makePlansHeader() {
    rows_->setObjectName("rows");
    rows_->setAccessibleName(tr("Rows of each band of an image"));
    rows_->setToolTip(tr("Type the rows, or drag a border. A double click splits a band or removes a border."));
    rows_->setMaxLength(limits::kLineBytes);
    setRole(rows_, TextRole::Code);
    connect(rows_, &QLineEdit::editingFinished, this, [this] {
        if (rows_->isModified()) editor_.setRows(rows_->text());
    });
    markAsControl(editBar_);
    editBar_->setLayout(makeRow({rowsLabel_, {rows_, 1}, makeButton(split_), makeButton(merge_)}));
    alignButton_ = makeButton(align_);
    cutButton_ = makeButton(cut_);
    plansHeader_->setLayout(
        makeRow({makeLabel(tr("Plans"), TextRole::Title), BoxPart::space(), {editBar_, 6}, alignButton_, cutButton_}));
    return plansHeader_;
}

QWidget* BandsView::makeRunHeader() {
    workers_ = makeWorkerBox("workers", tr("Workers that run the worksheet"), 1);
    predictFor_ = makeWorkerBox("predictFor", tr("Workers of the prediction"), 0);
    predictFor_->setSpecialValueText(tr("same"));
    acrossImages_->setObjectName("acrossImages");
    acrossImages_->setToolTip(tr("Lets bands of different images run side by side"));
    connect(workers_, &QSpinBox::valueChanged, this,
            [this](int workers) { requestSettings([workers](Settings& settings) { settings.workers = workers; }); });
    connect(predictFor_, &QSpinBox::valueChanged, this, [this] { note(ValuesArrived); });
    connect(acrossImages_, &QCheckBox::clicked, this, [this](bool isOn) {
        requestSettings([isOn](Settings& settings) { settings.schedule.acrossImages = isOn; });
    });

    auto* row = new FoldingRow;
    markAsControl(row);
    for (QAction* action : {showTimeline_, showSpeedUp_, rerun_}) row->addLeading(makeButton(action));
    for (QWidget* part : std::initializer_list<QWidget*>{makeLabel(tr("Workers")), workers_, makeLabel(tr("Predict")),
                                                         predictFor_, acrossImages_})
        row->addTrailing(part);
    return row;
}

QJsonObject BandsView::state() const {
    return {{"predictFor", predictFor_->value()},
            {"speedUp", showSpeedUp_->isChecked()},
            {"aligning", align_->isChecked()}};
}

void BandsView::restoreState(const QJsonObject& state) {
    predictFor_->setValue(state["predictFor"].toInt());
    (state["speedUp"].toBool() ? showSpeedUp_ : showTimeline_)->setChecked(true);
    align_->setChecked(state["aligning"].toBool());
}

QWidget* BandsView::figure() {
    return scene_ ? figure_ : pages_;
}

void BandsView::refresh(Changes changes) {
    if (changes & EvaluationChanged) {
        const Settings& settings = selection().evaluation()->settings();
        const QSignalBlocker quiet(workers_);
        workers_->setValue(settings.effectiveWorkers());
        acrossImages_->setChecked(settings.schedule.acrossImages);
        inspector_->prices().setPrices(settings.schedule.prices);
    }
    // The call that cut a plan may lie in another line, whose text can change without this one being computed again.
    const bool isNew = changes & (EvaluationChanged | OperationChanged | ValuesArrived | ThemeChanged);
    if (isNew) showOperation();
    if (!scene_) return;
    if (isNew || (changes & StepChanged)) showStep();
    showFocus();
}

void BandsView::showOperation() {
    Result<BandRun> run = selection().trace() ? BandRun::of(*selection().operation()) : Failed(Failure());
    // A run in which the threads did not meet would not show what a prange is.
    if (run && (!scene_ || run->record() != scene_->run().record())) playPrediction_->setChecked(run->missedThreads());
    playPrediction_->setEnabled(run && run->record() != nullptr);
    scene_ = run ? std::make_shared<BandScene>(selection(), std::move(*run)) : nullptr;
    if (scene_) scene_->setPlaysPrediction(playPrediction_->isChecked());
    offeredLine_ = qText(fmt::format("{} = bands({}, depth={})", unusedName(*selection().evaluation(), "banded"),
                                     tensorToCut(selection(), scene_ != nullptr), BandRun::kProposedDepth));
    const bool isLoop = scene_ && scene_->isLoop();
    const BandScenePtr planned = isLoop ? nullptr : scene_;
    editor_.setScene(planned);
    plans_->setScene(planned);
    buffers_->setScene(planned);
    loop_->setScene(isLoop ? scene_ : nullptr);
    loop_->setVisible(isLoop);
    for (QWidget* part : std::initializer_list<QWidget*>{plansHeader_, plans_, sentence_, buffers_})
        part->setVisible(!isLoop);
    acrossImages_->setEnabled(!isLoop);
    cut_->setEnabled(selection().operation() == nullptr || selection().operation()->kind != OperationKind::Loop);
    inspector_->setScene(scene_);
    pages_->setCurrentIndex(scene_ ? 0 : 1);
    transport_->setVisible(scene_ != nullptr);
    if (!scene_) return showAbsence(qText(run.error().message));

    const BandRun& shown = scene_->run();
    const bool aligns = std::ranges::any_of(shown.operation().operands,
                                            [&](const Operand& operand) { return shown.aligns(operand.tensor); });
    explanation_ = qText(explainPlan(shown));
    next_->setText(tr("Next %1").arg(scene_->taskName()));
    next_->setToolTip(next_->text() + " (B)");
    for (QToolButton* button : transport_->findChildren<QToolButton*>()) {
        if (button->defaultAction() == next_) button->setAccessibleName(next_->text());
    }
    previous_->setText(tr("Previous %1").arg(scene_->taskName()));
    if (!aligns) align_->setChecked(false);
    align_->setEnabled(aligns);
    alignButton_->setVisible(aligns);
    cutButton_->setVisible(shown.kind() != BandRun::Kind::Banded);
    rerun_->setEnabled(shown.record() != nullptr && shown.operation().kind != OperationKind::View);
    showPrediction();
}

void BandsView::showAbsence(const QString& reason) {
    if (selection().trace() != nullptr) {
        absence_->say(tr("No bands here"), reason);
    } else {
        absence_->explainLine();
    }
    if (cut_->isEnabled()) absence_->offer(tr("Add %1").arg(offeredLine_), [this] { cut_->trigger(); });
    align_->setEnabled(false);
    rerun_->setEnabled(false);
    timeline_->setScene(nullptr);
    speedUp_->setScene(nullptr);
}

// The default prices are fixed, so that a worksheet is scheduled alike everywhere. They would predict this machine
// badly.
void BandsView::showPrediction() {
    if (!scene_) return;
    const Prices& set = scene_->settings().schedule.prices;
    const bool isDefault = set == Prices();
    const Prices prices = isDefault ? machinePrices().value_or(set) : set;
    if (isDefault && !machinePrices() && !pricing_.isRunning()) {
        pricing_.start([](RunControl& control) { return measurePrices(control); },
                       [this](const Result<Prices>& measured) {
                           machinePrices() = measured.value_or(Prices());
                           note(ValuesArrived);
                       });
    }
    scene_->predict(predictFor_->value() > 0 ? predictFor_->value() : scene_->run().workers(), prices,
                    scene_->isLoop() ? (scene_->run().record() ? tr("at the measured pace") : tr("at a guessed pace"))
                    : !isDefault     ? tr("at your prices")
                    : prices == set  ? tr("at the default prices")
                                     : tr("at this machine's prices"));
    timeline_->setScene(scene_);
    // The plans keep still under a drag that changes the threads.
    if (!editor_.isDragging()) shareHeight();
    inspector_->showRun();
    // Two measurements at once would spoil each other.
    speedUp_->setScene(isDefault && !machinePrices() ? nullptr : scene_);
}

void BandsView::shareHeight() {
    constexpr int kSharePerLane = 5;
    const int share = showSpeedUp_->isChecked() ? 32 : std::clamp(kSharePerLane * timeline_->threadCount(), 24, 56);
    static_cast<QBoxLayout*>(figure_->layout())->setStretchFactor(charts_, share);
    // Once the lanes are easy to read, the plans get the rest.
    charts_->setMaximumHeight(
        theme().px(showSpeedUp_->isChecked() ? 480 : std::max(330, 66 + 19 * timeline_->threadCount())));
}

void BandsView::showTarget() {
    const PlanEditor::Target* target = editor_.target();
    editBar_->setVisible(target != nullptr);
    for (QAction* edit : edits_) edit->setEnabled(target != nullptr);
    if (target == nullptr) return;
    constexpr int kLongestLabel = 10;
    rowsLabel_->setText(target->label.size() > kLongestLabel ? tr("Rows") : tr("Rows of %1").arg(target->label));
    rows_->setText(qText(rowsText(editor_.rows())));
    rows_->setCursorPosition(0);
}

void BandsView::showStep() {
    sentence_->setText(align_->isChecked() ? qText(explainAlignment(scene_->run(), scene_->row())) : explanation_);
    if (!scene_->isLoop()) plans_->followStep();
    inspector_->showStep();
    if (align_->isChecked())
        return transport_->display(scene_->position(), scene_->run().trace().total() - 1,
                                   tr("row %1").arg(qGrouped(scene_->row())));
    const QString label = scene_->playsPrediction() ? tr("predicted t = %1") : tr("t = %1");
    transport_->display(scene_->tick(), scene_->lastTick(), label.arg(qText(durationText(scene_->progress().nowNs))));
}

void BandsView::showFocus() {
    plans_->update();
    if (!scene_->isLoop()) buffers_->followStep();
    loop_->showFocus();
    inspector_->showFocus();
    if (timeline_->isVisible()) timeline_->followFocus();
}

void BandsView::requestSettings(const std::function<void(Settings&)>& change) {
    Settings settings = selection().evaluation()->settings();
    change(settings);
    Q_EMIT settingsRequested(settings);
}

void BandsView::watchAlignment(bool isWatching) {
    if (!scene_ || !isWatching) return transport_->setPlaying(false);
    constexpr double kSecondsToAlign = 15;
    scene_->goTo(0);
    transport_->setSpeed(static_cast<double>(scene_->plan().geometry().rows()) / kSecondsToAlign);
    transport_->setPlaying(true);
}

// The clock may move while the step stays.
void BandsView::setClock(Index tick) {
    scene_->setTick(tick);
    note(StepChanged);
}

Index BandsView::tickCells() const {
    if (!scene_->isPartitioned()) return scene_->plan().geometry().width;
    const LoopPlan& loop = scene_->run().record()->loop;
    return loop.tileCount() > 1 ? loop.tileColumns() * loop.depth() : 1;
}

// Playing moves the clock, and a key moves the step by a row of one channel. While the alignment is watched, both go by
// a row of all channels.
bool BandsView::stepBy(Index ticks) {
    if (!scene_) return false;
    if (transport_->isPlaying() && !align_->isChecked()) {
        const Index from = scene_->tick();
        const Index stride = scene_->lastTick() / BandScene::kFewestTicks;
        const Index distance = std::clamp(ticks, -BandScene::kFewestTicks, BandScene::kFewestTicks) * stride;
        setClock(from + std::clamp(distance, -from, scene_->lastTick() - from));
        return scene_->tick() != from;
    }
    const BandRun& run = scene_->run();
    const Index before = scene_->position();
    const auto moved = [ticks](Index from, Index last) { return from + std::clamp(ticks, -from, last - from); };
    if (align_->isChecked()) {
        scene_->goTo(run.positionOfRow(moved(scene_->row(), run.plan().geometry().rows() - 1)));
    } else {
        scene_->goTo(moved(before / tickCells(), (run.trace().total() - 1) / tickCells()) * tickCells());
    }
    return scene_->position() != before;
}

void BandsView::goToBand(int distance) {
    if (!scene_) return;
    const int leaf = scene_->leaf() + distance;
    if (leaf < scene_->plan().leafCount()) scene_->goTo(scene_->plan().firstStepOf(std::max(leaf, 0)));
}

}  // namespace stridescope
