#include "widgets/cache/cache_view.h"

#include <QToolButton>

#include <QActionGroup>
#include <algorithm>

#include "engine/stepping/narration.h"
#include "widgets/cache/cache_notes.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/boxes.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// What a session calls the panels.
const QStringList kPanelKeys{"tensors", "memory", "sets"};

}  // namespace

CacheView::CacheView(Selection& selection) : View(selection, "cache", tr("Cache")) {
    notes_->hide();
    addCommands();
    pages_->addWidget(makeFigure());
    pages_->addWidget(absence_ = new AbsencePage(selection));
    setLayout(makeColumn({{pages_, 1}, transport_}, 0));

    progressTimer_.setInterval(100);
    connect(&progressTimer_, &QTimer::timeout, this, [this] {
        progress_->setValue(qRound(100 * (runner_.isSimulating() ? runner_.progress() : sweep_.progress())));
    });
    connect(&sweep_, &SweepRunner::changed, this, &CacheView::showResults);
    connect(chart_, &MissChart::blockChosen, this,
            [this](const QString& text) { Q_EMIT rewriteRequested(this->selection().lineId(), text); });
    connect(&runner_, &CacheRunner::changed, this, &CacheView::showResults);
    connect(&runner_, &CacheRunner::pictureReady, this, &CacheView::showPicture);
    connect(form_, &GeometryForm::edited, this, [this] {
        this->selection().setCacheLineBytes(form_->cacheGeometry().lineBytes);
        showOperation();
    });
    connect(chart_, &MissChart::unpinRequested, this, [this](int pin) {
        pins_.remove(pin);
        showResults();
    });
    connect(transport_, &TransportBar::moved, this, &CacheView::goTo);
    connect(chart_, &MissChart::positionChosen, this, &CacheView::goTo);
    // Also while hidden: what it found would be a step of another operation.
    connect(&selection, &Selection::operationChanged, this, [this] { search_.cancel(); });
}

void CacheView::addCommands() {
    addActions(transport_->actions());
    transport_->addButton(addCommand(tr("Next miss"), Qt::Key_M, [this] { goToNextMiss(); }));
    auto* group = new QActionGroup(this);
    for (const Qt::Key shortcut : {Qt::Key_1, Qt::Key_2, Qt::Key_3}) {
        const auto panel = static_cast<int>(panelChoices_.size());
        panelChoices_ << group->addAction(
            addCommand(panels_[panel]->accessibleName(), shortcut, [this, panel] { showPanel(panel); }));
        panelChoices_.back()->setCheckable(true);
        form_->addButton(makeButton(panelChoices_.back()));
    }
    orders_ = addOrderCommands();
    pin_ = addCommand(tr("Pin this curve"), Qt::Key_K, [this] { pinCurve(); });
    pin_->setToolTip(tr("Keeps this curve in the chart while you try something else"));
    clear_ = addCommand(tr("Clear the other curves"), Qt::Key_X, [this] {
        pins_.clear();
        sweep_.clear();
        showResults();
    });
    clear_->setIconText(tr("Clear"));
    const auto addSweep = [this](const QString& text, Qt::Key shortcut, Sweep::Over over) {
        return addCommand(text, shortcut, [this, over] { sweep_.request(selection(), over, form_->cacheGeometry()); });
    };
    sweeps_ = {addSweep(tr("Try all orders"), Qt::Key_O, Sweep::Over::Orders),
               addSweep(tr("Try tile sizes"), Qt::Key_Z, Sweep::Over::TileSizes)};
    simulateAll_ = addCommand(tr("Simulate all"), Qt::Key_A, [this] { runner_.simulate(kLargestIndex); });
    time_ = addCommand(tr("Time it"), Qt::Key_T, [this] {
        // The worksheet asks before it runs a long block.
        const LineResultPtr& line = this->selection().line();
        const bool isUnrun = line && line->failure && line->failure->kind == FailureKind::NotRun;
        isUnrun ? Q_EMIT rerunRequested(line->id) : runner_.time();
    });
    copy_ = addCommand(tr("Copy it"), Qt::Key_C, [this] { requestCopy(); });
    copy_->setToolTip(tr("Adds a line that copies this view, which the engine does in an order of its own"));
    stop_ = addCommand(tr("Stop"), Qt::Key_S, [this] {
        sweep_.stop();
        runner_.stop();
    });
}

QWidget* CacheView::makeFigure() {
    markAsControl(form_);
    sentence_->setObjectName("sentence");
    auto* figure = new QWidget;
    figure->setLayout(withMargins(makeColumn({form_,
                                              sentence_,
                                              {panels_[0], 8},
                                              {panels_[1], 12},
                                              {panels_[2], 7},
                                              makeChartRow(),
                                              sweepRemark_,
                                              {chart_, 5}}),
                                  {16, 8, 16, 2}, 4));
    showPanel(0);
    return figure;
}

QWidget* CacheView::makeChartRow() {
    progress_->setAccessibleName(tr("Progress of the simulation"));
    progress_->setTextVisible(false);
    markAsControl(progress_);
    followTheme(progress_, [this] { progress_->setFixedSize(theme().px(60), theme().px(10)); });
    auto* row = new FoldingRow;
    row->addLeading(makeLabel(tr("Misses by step"), TextRole::Title));
    for (QAction* order : orders_) row->addLeading(orderButtons_.emplace_back(makeButton(order)));
    row->addLeading(progress_);
    for (QAction* action : {stop_, simulateAll_, time_, copy_, clear_, pin_, sweeps_.front(), sweeps_.back()}) {
        QToolButton* button = makeButton(action);
        row->addTrailing(button);
        if (action == time_) timeButton_ = button;
        if (action != time_ && action != pin_) connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
    }
    return row;
}

QWidget* CacheView::figure() {
    return pages_->currentWidget();
}

QJsonObject CacheView::state() const {
    QJsonObject kept;
    if (const std::optional<CacheGeometry> chosen = form_->chosen())
        kept["cache"] = QStringLiteral("%1,%2,%3").arg(chosen->bytes).arg(chosen->lineBytes).arg(chosen->ways);
    if (panel_ != 0) kept["show"] = kPanelKeys[panel_];
    return kept;
}

void CacheView::restoreState(const QJsonObject& state) {
    const Result<CacheGeometry> geometry = CacheGeometry::parse(state["cache"].toString().toStdString());
    form_->setChosen(geometry ? std::optional(*geometry) : std::nullopt);
    selection().setCacheLineBytes(geometry ? std::optional(geometry->lineBytes) : std::nullopt);
    showPanel(std::max(static_cast<int>(kPanelKeys.indexOf(state["show"].toString())), 0));
    pins_.clear();
    sweep_.clear();
    note(OperationChanged);
}

void CacheView::refresh(Changes changes) {
    if (changes & (OperationChanged | ValuesArrived | OrderChanged | ThemeChanged)) return showOperation();
    if (walk_ && (changes & StepChanged)) showStep();
}

void CacheView::showOperation() {
    const bool isAsRun = selection().order() == WalkOrder::AsRun;
    walk_.reset();
    Status status = fail(FailureKind::InvalidArgument, "An empty tensor has no cell to read or write.");
    const Trace* trace = selection().trace();
    if (trace != nullptr && selection().operation()->kind == OperationKind::Search) {
        status = fail(FailureKind::InvalidArgument, "{}", kSearchSentence);
    } else if (trace != nullptr && trace->total() > 0) {
        form_->pickDefaultFor(trace->total());
        status = runner_.start(*selection().operation(), *selection().evaluation(), form_->cacheGeometry());
    }
    sweep_.follow(selection(), form_->cacheGeometry());
    for (QAction* sweep : sweeps_) sweep->setEnabled(status && trace->loop() != nullptr);
    pages_->setCurrentIndex(status ? 0 : 1);
    transport_->setVisible(status.has_value());
    copy_->setEnabled(status && selection().operation()->kind == OperationKind::View);
    if (status) {
        walk_.emplace(*selection().operation(), isAsRun && runner_.hasRunOrder());
        showStep();
    } else {
        runner_.clear();
        absence_->say(trace != nullptr && trace->total() > 0 ? tr("The cache is not simulated for this")
                                                             : tr("Nothing reaches the cache"),
                      qText(status.error().message));
        showPicture(nullptr);
    }
    showResults();
}

void CacheView::showStep() {
    search_.cancel();
    // Only the written order has the accesses of one cell together.
    std::optional<int> accesses;
    if (const std::optional<int> last = selection().access(); last && selection().order() == WalkOrder::AsWritten) {
        accesses =
            !walk_->trace().pieces().empty()
                ? *last + 1
                : std::ranges::count_if(runner_.order(WalkOrder::AsWritten).streams(),
                                        [&](const AccessOrder::Stream& stream) { return stream.source <= *last; });
    }
    runner_.requestPicture(selection().order(), position(), accesses);
    chart_->markPosition(position());
    transport_->displayStep(position(), walk_->length() - 1);
}

void CacheView::showResults() {
    if (!runner_.isSimulating() && !runner_.isTiming()) sweep_.resume();
    const bool isWorking = runner_.isSimulating() || runner_.isTiming() || sweep_.isRunning();
    const bool isIdle = !runner_.isEmpty() && !isWorking;
    // A short run is over before a bar could be read.
    const bool isLong = !runner_.isEmpty() && runner_.order(WalkOrder::AsWritten).steps() > 1 << 20;
    const bool showsProgress = (runner_.isSimulating() && isLong) || sweep_.isRunning();
    stop_->setEnabled((isWorking && isLong) || sweep_.isRunning());
    simulateAll_->setEnabled(isIdle && !runner_.isComplete());
    time_->setEnabled(isIdle);
    progress_->setVisible(showsProgress);
    if (!showsProgress) progressTimer_.stop();
    if (showsProgress && !progressTimer_.isActive()) progressTimer_.start();
    sweepRemark_->setText(runner_.isEmpty() ? QString() : sweepRemarkOf(sweep_, runner_.order(WalkOrder::AsWritten)));
    sweepRemark_->setVisible(!sweepRemark_->text().isEmpty());
    const bool hasCurve = !runner_.isEmpty() && runner_.run(selection().order()) != nullptr;
    pin_->setEnabled(hasCurve && !pins_.isPinned(runner_, selection().order()));
    clear_->setEnabled(!pins_.isEmpty() || !sweep_.isEmpty());
    if (runner_.isEmpty()) return;
    timeButton_->setVisible(isIdle && !runner_.times());
    for (QWidget* button : orderButtons_) button->setVisible(runner_.hasRunOrder());
    std::vector<MissCurve> curves = pins_.curvesWith(runner_, selection().order());
    addTrials(curves, sweep_);
    chart_->display(std::move(curves));
    fitHitMaps();
    showWords();
}

void CacheView::showPicture(const CachePicturePtr& picture) {
    picture_ = picture;
    for (CachePanel* panel : panels_) panel->setPicture(picture);
    fitHitMaps();
    showWords();
}

void CacheView::showWords() {
    const WalkOrder which = selection().order();
    if (!picture_ || runner_.isEmpty()) {
        sentence_->setSpans({});
        return notes_->setSections({});
    }
    const MissCause* cause = runner_.cause(which);
    sentence_->setSpans(panel_ != 0        ? Spans{{stepSentenceOf(*picture_)}}
                        : cause != nullptr ? causeSpansOf(*cause, runner_.order(which).trace())
                                           : Spans());
    std::vector<NoteSection> sections = cacheNotesOf(runner_, which, *picture_);
    sections.insert(sections.begin() + 3, sweepNotesOf(sweep_));
    notes_->setSections(std::move(sections));
}

void CacheView::showPanel(int panel) {
    panel_ = panel;
    panelChoices_[panel]->setChecked(true);
    for (CachePanel* other : panels_) other->hide();
    panels_[panel]->show();
    if (isVisible()) fitHitMaps();
    showWords();
}

// The chart gets the height that the tensors cannot use.
void CacheView::fitHitMaps() {
    constexpr int kControlsAndSentence = 125;
    const int room = pages_->height() - theme().px(kControlsAndSentence + (sweepRemark_->isHidden() ? 0 : 18));
    const int forLabels = theme().px(18 + 14.0 * std::min<Index>(std::ssize(chart_->curves()), 8));
    hitMaps_->fitInto(std::min(room * 3 / 5, room - forLabels));
}

void CacheView::pinCurve() {
    const WalkOrder which = selection().order();
    const QString line = runner_.operation().kind == OperationKind::Loop
                             ? runner_.nameOf(which)
                             : ellipsized(qText(selection().line()->text).simplified(), 28);
    pins_.pin(runner_, which, runner_.hasRunOrder() && which == WalkOrder::AsRun ? tr("%1, as run").arg(line) : line);
    showResults();
}

void CacheView::goTo(Index position) {
    if (walk_) selection().setStep(walk_->stepAt(std::clamp<Index>(position, 0, walk_->length() - 1)));
}

void CacheView::requestCopy() {
    Q_EMIT lineRequested(qText(fmt::format("{} = clone({})", unusedName(*selection().evaluation(), "copied"),
                                           selection().operation()->label)),
                         selection().lineId());
}

void CacheView::goToNextMiss() {
    if (!walk_ || !picture_ || picture_->order.get() != &runner_.order(selection().order())) return;
    search_.start(
        [picture = picture_](RunControl& control) { return nextMissAfter(*picture->order, picture->moment, control); },
        [this](std::optional<Index> position) { goTo(position.value_or(kLargestIndex)); });
}

}  // namespace stridescope
