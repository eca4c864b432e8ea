#include "widgets/steps/steps_view.h"

#include <QElapsedTimer>
#include <QMenu>
#include <QScrollArea>
#include <QTimer>
#include <QToolButton>

#include "engine/ops/loop_runner.h"
#include "engine/stepping/narration.h"
#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/steps/step_figure.h"
#include "widgets/steps/step_notes.h"

namespace stridescope {
namespace {

/// Chooses the participant to follow: the one that fails, else the target of a write line, else a read.
int mostInformativeParticipant(const Walk& walk) {
    const Trace& trace = walk.trace();
    if (trace.failure()) return trace.failure()->operand;
    const int read = mostInformativeRead(trace);
    const bool isData =
        read < std::ssize(trace.reads()) && !trace.reads()[read].tensor.isPlainNumber && !trace.reads()[read].isTarget;
    return isData && (!trace.before() || trace.loop() != nullptr) ? read : trace.participantCount() - 1;
}

}  // namespace

StepsView::StepsView(Selection& selection) : View(selection, "steps", tr("Steps")) {
    setFocusPolicy(Qt::StrongFocus);
    notes_->hide();
    stepCommands_ = transport_->actions();
    addActions(stepCommands_);
    addSteppingCommands();
    const QList<QAction*> orders = addOrderCommands();
    stepCommands_ += orders;
    auto* orderSwitch = new QWidget;
    orderSwitch->setLayout(makeRow({makeButton(orders[0]), makeButton(orders[1])}, 2));
    figure_ = new StepFigure(selection, orderSwitch);
    plain_ = addStepCommand(tr("Plain mode"), Qt::Key_M, [this] { setPlain(plain_->isChecked()); });
    plain_->setIconText(tr("Plain"));
    plain_->setCheckable(true);
    transport_->addButton(plain_);

    auto* stepper = new QWidget;
    stepper->setLayout(makeColumn({{makeScroller(figure_), 1}, transport_, seek_}, 0));
    pages_->addWidget(absence_);
    pages_->addWidget(stepper);

    transport_->setStepper([this](Index ticks) { return advance(ticks); });
    const auto go = [this](Index position) { goTo(position); };
    connect(transport_, &TransportBar::moved, this, go);
    connect(seek_, &SeekBar::positionRequested, this, go);
    // Also while hidden: what it found would be a step of another operation.
    connect(&selection, &Selection::operationChanged, seek_, &SeekBar::endSearch);
    connect(&selection, &Selection::operationChanged, this, [this] { runningJob_.cancel(); });
    connect(seek_, &SeekBar::doneTyping, this, qOverload<>(&QWidget::setFocus));
    connect(figure_, &StepFigure::positionRequested, this, go);
    connect(figure_, &StepFigure::followRequested, this, &StepsView::follow);
}

QWidget* StepsView::figure() {
    return moment_.walk ? static_cast<QWidget*>(figure_) : absence_;
}

QJsonObject StepsView::state() const {
    QJsonObject kept{
        {"operand", followed_.value_or(-1)}, {"accesses", byAccess_->isChecked()}, {"until", seek_->condition()}};
    if (plain_->isChecked()) kept["plain"] = true;
    return kept;
}

void StepsView::restoreState(const QJsonObject& state) {
    const int operand = state["operand"].toInt(-1);
    followed_ = operand >= 0 ? std::optional(operand) : std::nullopt;
    byAccess_->setChecked(state["accesses"].toBool());
    seek_->setCondition(state["until"].toString());
    setPlain(state["plain"].toBool());
}

void StepsView::setPlain(bool isPlain) {
    plain_->setChecked(isPlain);
    seek_->setVisible(!isPlain);
    figure_->setPlain(isPlain);
    if (isVisible() && moment_.walk) showMoment();
}

QAction* StepsView::addStepCommand(const QString& text, const QKeySequence& shortcut,
                                   const std::function<void()>& run) {
    return stepCommands_.emplace_back(addCommand(text, shortcut, run));
}

void StepsView::addJump(QMenu& menu, Landmark landmark, const QString& name, Qt::Key key) {
    const auto jump = [this, landmark, name](bool isForward) {
        const Walk& walk = *moment_.walk;
        const auto found =
            isForward ? walk.next(landmark, moment_.position) : walk.previous(landmark, moment_.position);
        if (found) return goTo(*found);
        const bool onlyAsRun =
            !walk.run() && (landmark == Landmark::Tile ||
                            (landmark == Landmark::Band && !walk.trace().plan() && walk.trace().pieces().empty()));
        seek_->report(onlyAsRun   ? tr("The written order of this operation has no %1. Switch to As run.").arg(name)
                      : isForward ? tr("There is no later %1.").arg(name)
                                  : tr("There is no earlier %1.").arg(name));
    };
    QAction* next = addStepCommand(tr("Next %1").arg(name), key, [jump] { jump(true); });
    menu.addAction(next);
    menu.addAction(
        addStepCommand(tr("Previous %1").arg(name), QKeyCombination(Qt::ShiftModifier, key), [jump] { jump(false); }));
    menu.addSeparator();
    if (landmark == Landmark::Carry) seek_->addButton(makeButton(next));
}

void StepsView::addSteppingCommands() {
    byAccess_ = addStepCommand(tr("Step access by access"), Qt::Key_A, [this] { goTo(moment_.position); });
    byAccess_->setIconText(tr("Accesses"));
    byAccess_->setCheckable(true);
    seek_->addButton(makeButton(byAccess_));

    auto* menu = new QMenu(this);
    menu->addAction(addStepCommand(tr("Next access"), Qt::Key_Period, [this] { advanceAccesses(1); }));
    menu->addAction(addStepCommand(tr("Previous access"), Qt::Key_Comma, [this] { advanceAccesses(-1); }));
    menu->addSeparator();
    addJump(*menu, Landmark::Carry, tr("carry"), Qt::Key_C);
    addJump(*menu, Landmark::Run, tr("run"), Qt::Key_R);
    addJump(*menu, Landmark::Tile, tr("tile"), Qt::Key_T);
    addJump(*menu, Landmark::Band, tr("band or chunk"), Qt::Key_B);
    menu->addAction(addStepCommand(tr("Go to the picked cell"), Qt::Key_P, [this] {
        const std::optional<CellRef>& cell = selection().picked();
        for (int tried = 0; cell && tried < moment_.trace().participantCount(); ++tried) {
            const int participant = (moment_.followed + tried) % moment_.trace().participantCount();
            const std::optional<Index> address = cell->addressIn(moment_.tensorOf(participant));
            if (const auto visit =
                    address ? moment_.walk->firstVisit(participant, *address, moment_.step.step) : std::nullopt)
                return goTo(*visit);
        }
        seek_->report(tr("First click a cell that this operation reads or writes."));
    }));
    menu->addAction(addStepCommand(tr("Go to a step or a coordinate…"), Qt::Key_G, [this] {
        setPlain(false);
        seek_->askForPlace();
    }));
    menu->addAction(addStepCommand(tr("Run until…"), Qt::Key_U, [this] {
        setPlain(false);
        seek_->askForCondition();
    }));
    menu->addAction(addStepCommand(tr("Run until, again"), Qt::Key_N, [this] { seek_->runUntilCondition(); }));
    addAction(seek_->stopAction());
    addStepCommand(tr("Follow the next operand"), Qt::Key_O,
                   [this] { follow((moment_.followed + 1) % moment_.trace().participantCount()); });

    auto* jumps = new QToolButton;
    jumps->setText(tr("Jump ▾"));
    jumps->setAccessibleName(tr("Jump"));
    jumps->setMenu(menu);
    jumps->setPopupMode(QToolButton::InstantPopup);
    jumps->setFocusPolicy(Qt::TabFocus);
    seek_->addButton(jumps);
}

void StepsView::refresh(Changes changes) {
    if (changes == HoverChanged || changes == PickChanged) return;
    if (changes & (OperationChanged | ValuesArrived | OrderChanged | ThemeChanged)) rebuildWalk();
    if (!moment_.walk) return showAbsence();
    showMoment();
    catchUpRunningResults();
}

void StepsView::hideEvent(QHideEvent* /*event*/) {
    if (!runningJob_.isRunning()) return;
    runningJob_.cancel();
    // Later, since a hidden widget may still count as visible here.
    QTimer::singleShot(0, this, [this] { note(StepChanged); });
}

void StepsView::catchUpRunningResults() {
    const Walk& walk = *moment_.walk;
    if (walk.replay() != nullptr) return catchUpTarget();
    if (!walk.trace().formula().combiner) return runningJob_.cancel();
    const Index done = std::min(moment_.position + 1, walk.trace().wholeSteps());
    std::vector<Index> wanted;
    for (Index position = std::max<Index>(done - kLoggedAccesses, 0); position < done; ++position)
        wanted.push_back(position);
    for (const Index address : figure_->addressesOfResults()) {
        const std::optional<Index> position = walk.lastWriteTo(address, done);
        if (position && !walk.replayed(address, done).value) wanted.push_back(*position);
    }
    std::vector<Index> lacking = walk.lacking(wanted);
    if (lacking.empty()) return runningJob_.cancel();
    runningJob_.start([walk = moment_.walk, positions = std::move(lacking)](
                          RunControl& control) { return walk->catchUp(positions, control); },
                      [this](const Status& /*status*/) { showMoment(); });
}

void StepsView::catchUpTarget() {
    const Walk& walk = *moment_.walk;
    const Index whole = walk.trace().wholeSteps();
    const Index done = std::min(moment_.doneBy(walk.trace().participantCount() - 1), whole);
    std::vector<LoopReplay::Query> lacking;
    for (Index position = std::max<Index>(moment_.position - kLoggedAccesses, 0);
         position < std::min(moment_.position + 1, whole); ++position)
        lacking.insert(lacking.end(), {walk.targetAt(position, false), walk.targetAt(position, true)});
    for (const Index address : figure_->addressesOfResults()) lacking.push_back({address, done});
    std::erase_if(lacking, [&](const LoopReplay::Query& query) { return walk.replay()->atHand(query).has_value(); });
    // Like the block itself, no value is computed unasked if that takes over a minute.
    const auto tooLong = std::ranges::stable_partition(lacking, [&](const LoopReplay::Query& query) {
        return walk.replay()->predictedSeconds(query) <= LoopRunner::kLongSeconds;
    });
    if (std::exchange(lacksValues_, !tooLong.empty()) != !tooLong.empty()) showNotes();
    lacking.erase(tooLong.begin(), tooLong.end());
    if (lacking.empty()) return runningJob_.cancel();
    // The cells come in one by one, so that a long wait for one does not hold back the others.
    runningJob_.startReporting<bool>(
        [walk = moment_.walk, queries = std::move(lacking)](RunControl& control, const auto& report) {
            QElapsedTimer sinceReport;
            sinceReport.start();
            for (const LoopReplay::Query& query : queries) {
                if (!walk->replay()->compute(query, control)) break;
                if (sinceReport.elapsed() < 200) continue;
                sinceReport.restart();
                report(true);
            }
            report(true);
        },
        [this](bool /*hasMore*/) { showMoment(); });
}

void StepsView::rebuildWalk() {
    const Trace* trace = selection().trace();
    const bool isAsRun = selection().order() == WalkOrder::AsRun && (trace == nullptr || trace->loop() == nullptr);
    moment_ = {};
    runningJob_.cancel();
    permutations_.clear();
    const bool hasSteps =
        trace != nullptr && trace->total() > 0 && selection().operation()->kind != OperationKind::Search;
    for (QAction* action : std::as_const(stepCommands_)) action->setEnabled(hasSteps);
    pages_->setCurrentIndex(hasSteps ? 1 : 0);
    if (!hasSteps) return;

    const Operation& operation = *selection().operation();
    moment_.walk = std::make_shared<const Walk>(operation, isAsRun);
    runRemark_ = isAsRun ? qText(runSentence(*moment_.walk, *selection().line())) : QString();
    const Evaluation& evaluation = *selection().evaluation();
    for (int read = 0; trace->pieces().empty() && read < std::ssize(trace->reads()); ++read) {
        const Tensor& tensor = trace->written() ? operation.operands[read].tensor : *operation.result;
        const Operation* found =
            operation.permutation ? &operation
                                  : permutationBehind(tensor, evaluation, *evaluation.positionOf(selection().lineId()));
        const bool applies = found != nullptr && tensor.shape() == trace->reads()[read].port.ownShape &&
                             trace->reads()[read].port.lookups.empty();
        permutations_.push_back(applies ? std::optional(*found) : std::nullopt);
    }
}

void StepsView::showAbsence() {
    figure_->display(moment_, {});
    seek_->display(moment_);
    const Trace* trace = selection().trace();
    const Operation* operation = selection().operation();
    std::vector<NoteSection> sections;
    if (trace != nullptr && operation->kind == OperationKind::Search) {
        absence_->say(tr("%1 has no steps").arg(qText(indexableLabel(operation->label))), qText(kSearchSentence));
        absence_->offer(tr("Follow a cell back in Values"), [this] { Q_EMIT viewRequested("values"); });
    } else if (trace != nullptr && trace->loop() != nullptr) {
        const auto empty = std::ranges::find(trace->shape(), 0) - trace->shape().begin();
        absence_->say(
            tr("This block has no steps"),
            tr("The range of %1 is empty, so the statement never runs.").arg(qText(trace->axes()[empty].name)));
    } else if (trace != nullptr) {
        const Shape& shape = trace->shape();
        absence_->say(tr("%1 has no steps").arg(qText(indexableLabel(operation->label))),
                      tr("Axis %1 of the shape %2 has extent 0, so there is no cell to read or write, and the cursor "
                         "never starts.")
                          .arg(QString::number(std::ranges::find(shape, 0) - shape.begin()), qTuple(shape)));
        sections.push_back(broadcastNotes(Walk(*operation, false), 0));
    } else {
        absence_->explainLine();
    }
    if (operation != nullptr && operation->failure && operation->failure->kind == FailureKind::ShapeMismatch)
        absence_->offer(tr("Line the shapes up in Layout"), [this] { Q_EMIT viewRequested("layout"); });
    notes_->setSections(std::move(sections));
}

void StepsView::showMoment() {
    const Walk& walk = *moment_.walk;
    moment_.position = walk.positionOfStep(selection().step());
    moment_.step = walk.at(moment_.position);
    moment_.access = selection().access();
    const bool isOffered = followed_ && *followed_ < walk.trace().participantCount();
    moment_.followed = moment_.access ? *moment_.access : isOffered ? *followed_ : mostInformativeParticipant(walk);

    const bool hasRunAlone =
        walk.run() && walk.run()->record() && fusedInto(walk.operation(), *selection().line()) == nullptr;
    figure_->display(moment_, hasRunAlone ? QString() : runRemark_);
    seek_->display(moment_);
    transport_->displayStep(moment_.position, walk.length() - 1);
    showNotes();
}

void StepsView::showNotes() {
    const Walk& walk = *moment_.walk;
    std::vector<NoteSection> sections;
    if (const std::optional<Failure>& failure = selection().line()->failure)
        sections.push_back({qText(nameOf(failure->kind)),
                            {NoteRow::prose(qText(failure->message),
                                            failure->kind == FailureKind::NotRun ? theme().ink : theme().failure)}});
    if (walk.replay() != nullptr && lacksValues_) {
        sections.push_back(
            {tr("Values"),
             {NoteRow::prose(tr("The cells that show … follow from so many earlier steps that they would take "
                                "over a minute to compute. Their addresses are exact."))}});
    }
    if (const recipe::Loop* loop = walk.trace().loop(); loop != nullptr && loop->race) {
        for (const Index step : {loop->race->firstStep, loop->race->secondStep}) {
            NoteRow& row = sections.front().rows.emplace_back(
                NoteRow::prose(tr("Go to step %1").arg(qGrouped(step)), theme().accent));
            row.onClick = [this, step] { goTo(step); };
        }
    }
    if (const Operation& operation = walk.operation();
        !operation.partOf.empty() && operation.partOf != operation.name) {
        sections.push_back(
            {tr("Part of %1").arg(qText(operation.partOf)),
             {NoteRow::prose(tr("The function stands for several operations. Each has a chip on the line's card."))}});
    }
    if (!runRemark_.isEmpty()) sections.push_back({tr("As run"), {NoteRow::prose(runRemark_)}});
    if (walk.trace().formula().combiner) sections.push_back(runningResultNotes(moment_));
    if (!walk.trace().pieces().empty())
        sections.push_back(pieceNotes(moment_, [this](Index position) { goTo(position); }));
    if (walk.run()) {
        std::ranges::move(runNotes(moment_, *selection().evaluation()), std::back_inserter(sections));
    } else {
        sections.push_back(broadcastNotes(walk, moment_.step.step));
        for (const std::string& note : walk.operation().notes) sections.back().say(qText(note), theme().muted);
        for (int read = 0; read < std::ssize(permutations_); ++read) {
            if (permutations_[read]) sections.push_back(mappingNotes(moment_, read, *permutations_[read]));
        }
    }
    sections.push_back(
        accessLogNotes(moment_, [this](Index position, int participant) { goTo(position, participant); }));
    code_.appendTo(sections);
    notes_->setSections(std::move(sections));
}

void StepsView::goTo(Index position, std::optional<int> access) {
    if (!moment_.walk) return;
    selection().setStep(moment_.walk->stepAt(std::clamp<Index>(position, 0, moment_.walk->length() - 1)), access);
}

void StepsView::follow(int participant) {
    followed_ = participant;
    goTo(moment_.position);
    showMoment();
}

bool StepsView::advance(Index ticks) {
    if (!moment_.walk) return false;
    if (byAccess_->isChecked()) return advanceAccesses(ticks);
    const Index before = moment_.position;
    goTo(before + std::min(ticks, moment_.walk->length() - 1 - before));
    return moment_.position != before;
}

// A whole step has all its accesses behind it.
bool StepsView::advanceAccesses(Index count) {
    const auto before = std::pair(moment_.position, moment_.access);
    const Trace& trace = moment_.trace();
    const Index each = trace.participantCount();
    const Index reached = moment_.access.value_or(each - 1) + count;
    Index access = (reached % each + each) % each;
    Index steps = (reached - access) / each;
    const Index ahead = moment_.walk->length() - 1 - moment_.position;
    if (steps < -moment_.position) access = 0;
    if (steps > ahead) access = each - 1;
    steps = std::clamp(steps, -moment_.position, ahead);
    if (steps == ahead && trace.failure()) {
        const int failing = mostInformativeParticipant(*moment_.walk);
        access = std::min<Index>(access, count < 0 && access > failing ? std::max(failing - 1, 0) : failing);
    }
    goTo(moment_.position + steps, static_cast<int>(access));
    return before != std::pair(moment_.position, moment_.access);
}

}  // namespace stridescope
