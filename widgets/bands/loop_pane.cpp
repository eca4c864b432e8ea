#include "widgets/bands/loop_pane.h"

#include <QToolButton>
#include <algorithm>

#include "engine/stepping/narration.h"
#include "engine/threading/band_explanation.h"
#include "widgets/common/boxes.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// "i = 0, j = 3"
Spans counterSpans(const BandRun& run, const Coordinate& counters) {
    Spans spans;
    for (const LoopCounter& counter : run.loop().statement.counters) {
        if (!spans.empty()) spans.push_back({", "});
        spans.push_back({qText(counter.name) + u'=' + QString::number(counter.values.addressOf(counters)),
                         theme().axis(counter.id)});
    }
    return spans;
}

std::array<Index, 2> stepsOfRace(const BandRun& run) {
    return {run.loop().race->firstStep, run.loop().race->secondStep};
}

}  // namespace

LoopPane::LoopPane(Selection& selection) : selection_(selection) {
    sentence_->setObjectName("loopSentence");
    nextShared_ = addAction(tr("Next shared line"), Qt::Key_L, this, [this] { goToNextSharedLine(); });
    nextSharedButton_ = makeButton(nextShared_);
    markAsControl(nextSharedButton_);
    QHBoxLayout* steps = makeRow({}, 8);
    for (std::size_t k = 0; k < raceSteps_.size(); ++k) {
        raceSteps_[k] = addAction(k == 0 ? tr("First step of the race") : tr("Second step of the race"),
                                  k == 0 ? Qt::Key_1 : Qt::Key_2, this, [this, k] {
                                      const BandRun& run = scene_->run();
                                      scene_->pick(run.positionOf(run.trace().coordinateAt(stepsOfRace(run)[k])));
                                      showFocus();
                                  });
        raceSteps_[k]->setCheckable(true);
        QToolButton* button = makeButton(raceSteps_[k]);
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        steps->addWidget(button);
    }
    race_->setLayout(steps);
    setLayout(makeColumn({makeRow({{title_, 2}, {step_, 3}}),
                          {writers_, 1},
                          makeRow({{sentence_, 1}, nextSharedButton_}),
                          lines_,
                          race_},
                         7));
    setScene(nullptr);
}

void LoopPane::setScene(BandScenePtr scene) {
    const bool isSame =
        scene && scene_ && scene->run().operation().result->node == scene_->run().operation().result->node;
    scene_ = std::move(scene);
    const bool hasRace = scene_ && scene_->run().loop().race;
    for (QAction* step : raceSteps_) step->setEnabled(hasRace);
    race_->setVisible(hasRace);
    lines_->setVisible(!hasRace);
    if (!isSame) {
        job_.cancel();
        sharedLines_.reset();
        problem_.clear();
    }
    if (!isSame && scene_ && !hasRace) {
        job_.start([node = scene_->run().operation().result->node](
                       RunControl& control) { return sharedCacheLines(*node, node->workers(), control); },
                   [this](Result<std::vector<Index>> lines) {
                       if (lines) sharedLines_ = std::make_shared<const std::vector<Index>>(std::move(*lines));
                       if (!lines) problem_ = qText(lines.error().message);
                       showSharing();
                   });
    }
    showSharing();
    if (!scene_) return;
    const BandRun& run = scene_->run();
    const Participant& target = *run.trace().written();
    const Spans name{{qText(indexableLabel(target.label)) + u' ' + qTuple(target.own.shape()), theme().muted}};
    title_->setWordings({Spans{{tr("Which block writes "), theme().muted}} + name, name});
    for (std::size_t k = 0; hasRace && k < raceSteps_.size(); ++k) {
        const Index step = stepsOfRace(run)[k];
        raceSteps_[k]->setIconText(
            tr("Step %1: %2").arg(qGrouped(step), textOf(counterSpans(run, run.trace().coordinateAt(step)))));
    }
}

void LoopPane::showSharing() {
    const auto known = sharedLines_ ? sharedLines_ : std::make_shared<const std::vector<Index>>();
    writers_->setScene(scene_, known);
    lines_->setScene(scene_, known);
    nextShared_->setEnabled(!known->empty());
    nextSharedButton_->setVisible(!known->empty());
    if (!scene_) return;
    const BandRun& run = scene_->run();
    const QString sharing = run.blocks().blocks() == 1 || run.loop().race ? QString()
                            : sharedLines_       ? qText(explainSharing(std::ssize(*sharedLines_)))
                            : problem_.isEmpty() ? tr("Counting the cache lines that they share…")
                                                 : problem_;
    sentence_->setText((qText(explainPlan(run)) + u' ' + sharing).trimmed());
    setRole(sentence_, run.loop().race ? TextRole::Failure : TextRole::Plain);
}

void LoopPane::showFocus() {
    if (!scene_) return;
    const BandRun& run = scene_->run();
    const Participant& target = *run.trace().written();
    const Index position = scene_->inFocus();
    const Coordinate counters = run.coordinateAt(position);
    const Spans block{{scene_->taskName(run.plan().cellAtStep(position).leaf) + ": "}};
    const Spans cell =
        indexSpans(qText(indexableLabel(target.label)), target.cellAt(counters), run.trace().ownAxesOf(target));
    step_->setWordings({block + counterSpans(run, counters) + Spans{{" → ", theme().muted}} + cell, block + cell});
    for (std::size_t k = 0; run.loop().race && k < raceSteps_.size(); ++k)
        raceSteps_[k]->setChecked(selection_.step() == stepsOfRace(run)[k]);
    writers_->update();
    lines_->followStep();
}

void LoopPane::goToNextSharedLine() {
    const auto next = std::ranges::upper_bound(*sharedLines_, lines_->currentLine());
    const Index first = (next == sharedLines_->end() ? sharedLines_->front() : *next) * lines_->cellsPerLine();
    for (Index address = first; address < first + lines_->cellsPerLine(); ++address) {
        if (const std::optional<Index> position = lines_->lastWriteTo(address)) return scene_->goTo(*position);
    }
}

}  // namespace stridescope
