#include "widgets/bands/plan_editor.h"

#include "engine/bands/cutting.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

void PlanEditor::setScene(BandScenePtr scene) {
    const auto keyOf = [](const Target& of) { return std::pair(of.call.line, of.label); };
    const auto before = target() ? std::optional(keyOf(*target())) : std::nullopt;
    const bool isSameGeometry = scene && scene_ && scene->plan().geometry() == scene_->plan().geometry();
    scene_ = std::move(scene);
    targets_.clear();
    const auto offer = [this](const std::string& label, const BandPlanPtr& plan) {
        if (canEdit(plan)) return;
        if (auto call = CutCall::find(scene_->evaluation(), plan)) targets_.push_back({qText(label), plan, *call});
    };
    if (scene_ && scene_->run().kind() == BandRun::Kind::Banded) {
        const Operation& operation = scene_->run().operation();
        for (const auto& [label, tensor] : operation.operands) offer(label, tensor.plan());
        offer(operation.label, scene_->run().sharedPlan());
    }
    auto kept = std::ranges::find_if(targets_, [&](const Target& other) { return keyOf(other) == before; });
    if (kept == targets_.end())
        kept = std::ranges::find(targets_, before ? before->first : 0,
                                 [](const Target& other) { return other.call.line; });
    if (kept == targets_.end() || !isSameGeometry) {
        drag_.reset();
        rowToKeep_.reset();
        if (scene_) kept = std::ranges::find(targets_, scene_->run().sharedPlan(), &Target::plan);
    }
    chosen_ = kept == targets_.end() ? 0 : kept - targets_.begin();
    if (!drag_) rows_ = target() ? rowsPerImage(*target()->plan) : BandRows();
    if (const auto row = std::exchange(rowToKeep_, std::nullopt)) scene_->goTo(scene_->run().positionOfRow(*row));
    Q_EMIT explained({});
    Q_EMIT targetChanged();
}

bool PlanEditor::canEdit(const BandPlanPtr& plan) const {
    return std::ranges::count(targets_, plan, &Target::plan) > 0;
}

void PlanEditor::choose(const BandPlanPtr& plan) {
    if (!canEdit(plan) || isTarget(plan)) return;
    chosen_ = std::ranges::find(targets_, plan, &Target::plan) - targets_.begin();
    rows_ = rowsPerImage(*plan);
    Q_EMIT explained({});
    Q_EMIT targetChanged();
}

void PlanEditor::chooseNext() {
    if (target()) choose(targets_[(chosen_ + 1) % targets_.size()].plan);
}

PlanEditor::Place PlanEditor::placeOf(Index row) const {
    Place place{0, row - row % scene_->plan().geometry().height};
    while (place.first + rows_[place.band] <= row) place.first += rows_[place.band++];
    return place;
}

void PlanEditor::split() {
    if (!target()) return;
    const Place place = placeOfStep();
    apply(withBandSplit(rows_, place.band), place.first);
}

void PlanEditor::merge() {
    if (!target()) return;
    const Place place = placeOfStep();
    apply(withBandsMerged(rows_, place.band), place.first);
}

void PlanEditor::moveBorderBy(Index rows) {
    if (!target()) return;
    const Place place = placeOfStep();
    apply(withBorderMoved(rows_, place.band, rows_[place.band] + rows), place.first);
}

void PlanEditor::splitAt(Index row) {
    const Place place = placeOf(row);
    apply(withBandSplit(rows_, place.band, row - place.first), row);
}

void PlanEditor::mergeAt(Index border) {
    const Place place = placeOf(border - 1);
    apply(withBandsMerged(rows_, place.band), place.first);
}

void PlanEditor::grabBorder(Index border) {
    drag_ = Drag{placeOf(border - 1)};
}

void PlanEditor::dragBorderTo(Index border) {
    if (drag_) apply(withBorderMoved(rows_, drag_->place.band, border - drag_->place.first), drag_->place.first);
}

void PlanEditor::setRows(const QString& text) {
    if (target()) apply(parseRows(text.toStdString(), scene_->run().trace().shape()), std::nullopt);
}

void PlanEditor::apply(Result<BandRows> rows, std::optional<Index> rowToKeep) {
    const Status status =
        rows.and_then([this](const BandRows& cut) { return cutByRows(scene_->run().trace().shape(), cut); })
            .map([](const BandPlanPtr&) {});
    Q_EMIT explained(status ? QString() : qText(status.error().message));
    if (!status || *rows == rows_) return;
    rows_ = *std::move(rows);
    rowToKeep_ = rowToKeep;
    const bool continues = drag_ && std::exchange(drag_->hasRewritten, true);
    Q_EMIT targetChanged();
    Q_EMIT rewritten(target()->call.line, qText(target()->call.lineWith(rows_)), continues);
}

}  // namespace stridescope
