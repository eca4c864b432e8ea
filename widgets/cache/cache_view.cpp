#include "widgets/cache/cache_view.h"

#include <QToolButton>

#include "engine/stepping/narration.h"
#include "widgets/cache/cache_notes.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/boxes.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

CacheView::CacheView(Selection& selection) : View(selection, "cache", tr("Cache")) {
    notes_->hide();
    addCommands();
    pages_->addWidget(makeFigure());
    pages_->addWidget(absence_ = new AbsencePage(selection));
    setLayout(makeColumn({{pages_, 1}, transport_}, 0));

    progressTimer_.setInterval(100);
    connect(&progressTimer_, &QTimer::timeout, this, [this] { progress_->setValue(qRound(100 * runner_.progress())); });
    connect(&runner_, &CacheRunner::changed, this, &CacheView::showResults);
    connect(&runner_, &CacheRunner::pictureReady, this, &CacheView::showPicture);
    connect(form_, &GeometryForm::edited, this, &CacheView::showOperation);
    connect(transport_, &TransportBar::moved, this, &CacheView::goTo);
    connect(chart_, &MissChart::positionChosen, this, &CacheView::goTo);
    // Also while hidden: what it found would be a step of another operation.
    connect(&selection, &Selection::operationChanged, this, [this] { search_.cancel(); });
}

void CacheView::addCommands() {
    addActions(transport_->actions());
    transport_->addButton(addCommand(tr("Next miss"), Qt::Key_M, [this] { goToNextMiss(); }));
    for (QAction* order : addOrderCommands()) form_->addButton(makeButton(order));
    simulateAll_ = addCommand(tr("Simulate all"), Qt::Key_A, [this] { runner_.simulate(kLargestIndex); });
    time_ = addCommand(tr("Time both"), Qt::Key_T, [this] { runner_.time(); });
    copy_ = addCommand(tr("Copy it"), Qt::Key_C, [this] { requestCopy(); });
    copy_->setToolTip(tr("Adds a line that copies this view, which the engine does in an order of its own"));
    stop_ = addCommand(tr("Stop"), Qt::Key_S, [this] { runner_.stop(); });
}

QWidget* CacheView::makeFigure() {
    markAsControl(form_);
    sentence_->setObjectName("sentence");
    setsAndChart_ = makeRow({{sets_, 9}, {makeColumn({{chart_, 1}, makeWorkRow()}, 0), 11}});

    auto* figure = new QWidget;
    figure->setLayout(
        withMargins(makeColumn({form_, sentence_, {strips_, 5}, {setsAndChart_, 6}}), {16, 10, 16, 6}, 5));
    followTheme(figure, [this] {
        setsAndChart_->setSpacing(theme().px(18));
        // Two lines whatever it says, so that nothing jumps from step to step.
        sentence_->setFixedHeight(2 * QFontMetrics(theme().text).lineSpacing() + 2);
    });
    return figure;
}

QLayout* CacheView::makeWorkRow() {
    progress_->setAccessibleName(tr("Progress of the simulation"));
    progress_->setTextVisible(false);
    markAsControl(progress_);
    QLayout* row = makeRow({{progress_, 1}, BoxPart::space(0)}, 6);
    for (QAction* action : {stop_, simulateAll_, copy_, time_}) {
        QToolButton* button = makeButton(action);
        row->addWidget(button);
        if (action != time_) connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
    }
    return row;
}

QWidget* CacheView::figure() {
    return pages_->currentWidget();
}

QJsonObject CacheView::state() const {
    const std::optional<CacheGeometry> chosen = form_->chosen();
    if (!chosen) return {};
    return {{"cache", QStringLiteral("%1,%2,%3").arg(chosen->bytes).arg(chosen->lineBytes).arg(chosen->ways)}};
}

void CacheView::restoreState(const QJsonObject& state) {
    const Result<CacheGeometry> geometry = CacheGeometry::parse(state["cache"].toString().toStdString());
    form_->setChosen(geometry ? std::optional(*geometry) : std::nullopt);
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
    pages_->setCurrentIndex(status ? 0 : 1);
    transport_->setVisible(status.has_value());
    copy_->setEnabled(status && selection().operation()->kind == OperationKind::View);
    if (status) {
        walk_.emplace(*selection().operation(), isAsRun && runner_.order(WalkOrder::AsRun).pass() != nullptr);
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
    const bool isWorking = runner_.isSimulating() || runner_.isTiming();
    const bool isIdle = !runner_.isEmpty() && !isWorking;
    // A short run is over before a bar could be read.
    const bool isLong = !runner_.isEmpty() && runner_.order(WalkOrder::AsWritten).steps() > 1 << 20;
    stop_->setEnabled(isWorking && isLong);
    simulateAll_->setEnabled(isIdle && !runner_.isComplete());
    time_->setEnabled(isIdle);
    progress_->setVisible(runner_.isSimulating() && isLong);
    if (!runner_.isSimulating()) progressTimer_.stop();
    if (runner_.isSimulating() && !progressTimer_.isActive()) progressTimer_.start();
    if (runner_.isEmpty()) return;
    chart_->display(runner_);
    if (picture_) notes_->setSections(cacheNotesOf(runner_, *picture_));
}

void CacheView::showPicture(const CachePicturePtr& picture) {
    picture_ = picture;
    strips_->setPicture(picture);
    sets_->setPicture(picture);
    arrangeSetsAndChart();
    sentence_->setText(picture ? stepSentenceOf(*picture) : QString());
    notes_->setSections(picture ? cacheNotesOf(runner_, *picture) : std::vector<NoteSection>());
}

// Stacks the sets above the chart if there is room. Beside it, a small cache's few ways would get too tall.
void CacheView::arrangeSetsAndChart() {
    if (!picture_) return;
    constexpr int kFormAndSentence = 95;
    constexpr int kLowestChart = 260;
    const int spare = pages_->height() - strips_->maximumHeight() - theme().px(kFormAndSentence + kLowestChart);
    const bool isStacked = sets_->preferredHeight() <= spare;
    setsAndChart_->setDirection(isStacked ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    sets_->setMaximumHeight(isStacked ? sets_->preferredHeight() : QWIDGETSIZE_MAX);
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
