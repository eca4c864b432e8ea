#include "widgets/cache/sweep_runner.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/loops/loop_block.h"
#include "widgets/cache/cache_runner.h"

namespace stridescope {
namespace {

/// Twice the steps of a product of 512 × 512 matrices.
constexpr Index kMaxSweptSteps = Index{1} << 28;

std::string blockTextOf(const LineResultPtr& line) {
    const std::optional<LoopBlock> block = line ? LoopBlock::of(*line) : std::nullopt;
    return block ? block->text() : std::string();
}

}  // namespace

void SweepRunner::request(const Selection& selection, Sweep::Over over, const CacheGeometry& geometry) {
    clear();
    evaluation_ = selection.evaluation();
    position_ = *evaluation_->positionOf(selection.lineId());
    geometry_ = geometry;
    over_ = over;
    currentText_ = blockTextOf(selection.line());
    Result<Sweep> planned = Sweep::of(*evaluation_, *selection.line(), over);
    if (evaluation_->isWaiting(position_))
        planned = fail(FailureKind::InvalidArgument, "The block is still being computed.");
    isWaiting_ = planned.has_value();
    if (planned) {
        sweep_ = *std::move(planned);
    } else {
        problem_ = planned.error().message;
    }
    Q_EMIT changed();
}

void SweepRunner::resume() {
    if (!std::exchange(isWaiting_, false)) return;
    isTrying_ = true;
    const TrialOptions options{geometry_, kMaxSweptSteps, CacheRunner::kMaxAutomaticSteps};
    job_.startReporting<Result<Trial>>(
        [evaluation = evaluation_, position = position_, variants = sweep_.variants, options](RunControl& control,
                                                                                              const auto& report) {
            for (const Sweep::Variant& variant : variants) {
                const Result<Trial> trial = tryVariant(*evaluation, position, variant, options, control);
                report(trial);
                if (!trial) return;
            }
        },
        [this](Result<Trial> trial) {
            if (trial) {
                trials_.push_back(*std::move(trial));
            } else {
                problem_ = trial.error().message;
            }
            isTrying_ = problem_.empty() && trials_.size() < sweep_.variants.size();
            Q_EMIT changed();
        });
}

void SweepRunner::stop() {
    job_.cancel();
    if (isRunning()) problem_ = fmt::format("Stopped after {} of {}.", trials_.size(), sweep_.variants.size());
    isWaiting_ = isTrying_ = false;
}

void SweepRunner::clear() {
    stop();
    evaluation_.reset();
    sweep_ = {};
    trials_.clear();
    problem_.clear();
}

void SweepRunner::follow(const Selection& selection, const CacheGeometry& geometry) {
    if (isEmpty()) return;
    const std::string before = std::exchange(currentText_, blockTextOf(selection.line()));
    const bool isVariant =
        currentText_ == before || std::ranges::count(sweep_.variants, currentText_, &Sweep::Variant::text) > 0;
    const Evaluation& now = *selection.evaluation();
    if (!isVariant || geometry != geometry_ || now.positionOf(selection.lineId()) != position_ ||
        !std::ranges::equal(std::span(now.lines()).first(position_), std::span(evaluation_->lines()).first(position_)))
        clear();
}

double SweepRunner::progress() const {
    return static_cast<double>(trials_.size()) / static_cast<double>(std::max<std::size_t>(sweep_.variants.size(), 1));
}

}  // namespace stridescope
