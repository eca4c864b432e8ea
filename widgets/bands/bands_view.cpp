#include "widgets/bands/bands_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QStackedWidget>

#include "engine/threading/band_story.h"
#include "widgets/bands/band_notes.h"
#include "widgets/bands/buffer_strip.h"
#include "widgets/bands/index_form.h"
#include "widgets/bands/plan_canvas.h"
#include "widgets/bands/price_form.h"
#include "widgets/bands/speed_up_pane.h"
#include "widgets/bands/timeline_plot.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/transport_bar.h"

namespace stridescope {
namespace {

/// The chosen tensor as an expression; else the name of the nearest one above it, else an example.
std::string tensorToCut(const Selection& selection, bool isChosenFit) {
    if (isChosenFit && selection.operation()->kind != OperationKind::Reduction) {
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

}  // namespace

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
        prices_->setPrices(settings.schedule.prices);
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
    const Index totalBefore = scene_ ? scene_->run().trace().total() : 0;
    scene_ = run ? std::make_shared<BandScene>(selection(), std::move(*run)) : nullptr;
    offeredLine_ = qText(fmt::format("{} = bands({}, depth={})", unusedName(*selection().evaluation(), "banded"),
                                     tensorToCut(selection(), scene_ != nullptr), BandRun::kProposedDepth));
    editor_.setScene(scene_);
    plans_->setScene(scene_);
    buffers_->setScene(scene_);
    indexForm_->setScene(scene_);
    pages_->setCurrentIndex(scene_ ? 0 : 1);
    for (QWidget* part : std::initializer_list<QWidget*>{transport_, runNotes_, indexNotes_, indexForm_})
        part->setVisible(scene_ != nullptr);
    if (!scene_) return showAbsence(qText(run.error().message));

    const BandRun& shown = scene_->run();
    const bool aligns = std::ranges::any_of(shown.operation().operands,
                                            [&](const Operand& operand) { return shown.aligns(operand.tensor); });
    story_ = qText(planStoryOf(shown));
    if (!aligns) align_->setChecked(false);
    align_->setEnabled(aligns);
    alignButton_->setVisible(aligns);
    cutButton_->setVisible(shown.kind() != BandRun::Kind::Banded);
    rerun_->setEnabled(shown.record() != nullptr && shown.operation().kind != OperationKind::View);
    if (shown.trace().total() != totalBefore) {
        constexpr double kSecondsToPlay = 20;
        const Index ticks = shown.trace().total() / tickCells();
        transport_->setSpeed(static_cast<double>(ticks) / kSecondsToPlay);
    }
    showPrediction();
}

void BandsView::showAbsence(const QString& reason) {
    if (selection().trace() != nullptr) {
        absence_->say(tr("No bands here"), reason);
    } else {
        absence_->explainLine();
    }
    absence_->offer(tr("Add %1").arg(offeredLine_), [this] { cut_->trigger(); });
    align_->setEnabled(false);
    rerun_->setEnabled(false);
    timeline_->setScene(nullptr, 1);
}

int BandsView::predictedWorkers() const {
    return predictFor_->value() > 0 ? predictFor_->value() : scene_->run().workers();
}

void BandsView::showPrediction() {
    if (!scene_) return;
    const BandRun& run = scene_->run();
    const SchedulePolicy& policy = scene_->settings().schedule;
    const Timeline predicted = run.predicted(predictedWorkers(), policy);
    timeline_->setScene(scene_, predictedWorkers());
    // The plans keep still under a drag that changes the threads.
    if (!editor_.isDragging()) shareHeight();
    runNotes_->setSections(runNotesOf(*scene_, predictedWorkers(), predicted));
    const Index leaves = run.plan().leafCount() / (policy.acrossImages ? 1 : run.plan().geometry().images);
    speedUp_->setTrial(SpeedUpTrial::nearest(run.operandCount(), leaves, predictedWorkers()), policy.prices,
                       run.trace().total());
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
    sentence_->setText(align_->isChecked() ? qText(alignmentStoryOf(scene_->run(), scene_->row())) : story_);
    plans_->followStep();
    indexForm_->followStep();
    const QString place = tr("band %1").arg(qGrouped(scene_->leaf()));
    const QString moment = scene_->run().record() ? tr(" · %1").arg(qText(durationText(timeline_->momentNs()))) : "";
    transport_->display(scene_->position(), scene_->run().trace().total() - 1, place + moment);
}

void BandsView::showFocus() {
    plans_->update();
    buffers_->followStep();
    indexNotes_->setSections({indexNotesOf(*scene_, scene_->inFocus())});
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

Index BandsView::tickCells() const {
    if (!scene_->isPartitioned()) return scene_->plan().geometry().width;
    const LoopPlan& loop = scene_->run().record()->loop;
    return loop.tileCount() > 1 ? loop.tileColumns() : 1;
}

// A tick is a row of one channel; while the alignment is watched, a row of all channels.
bool BandsView::stepBy(Index ticks) {
    if (!scene_) return false;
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
