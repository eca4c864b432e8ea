#include "widgets/bands/band_scene.h"
#include <algorithm>
#include <cmath>

namespace stridescope {

Index BandScene::position() const {
    const Trace& trace = run_.trace();
    return run_.positionOf(trace.coordinateAt(std::clamp<Index>(selection_.step(), 0, trace.total() - 1)));
}

void BandScene::predict(int workers, const Prices& prices, const QString& basis) {
    predictedWorkers_ = workers;
    prices_ = prices;
    basis_ = basis;
    predicted_ = run_.predicted(workers, settings().schedule, prices);
    clock_.reset();
}

void BandScene::setPlaysPrediction(bool playsPrediction) {
    playsPrediction_ = playsPrediction;
    clock_.reset();
}

std::pair<double, double> BandScene::clockRange() const {
    const std::vector<TaskTiming>& tasks = progressAt(0).timeline.tasks;
    const Index start = std::ranges::min(tasks, {}, &TaskTiming::startNs).startNs;
    const Index end = std::ranges::max(tasks, {}, &TaskTiming::endNs).endNs;
    return {static_cast<double>(start), static_cast<double>(std::max(end, start + 1))};
}

double BandScene::timeOf(Index tick) const {
    const auto [start, end] = clockRange();
    return std::lerp(start, end, static_cast<double>(tick) / static_cast<double>(lastTick()));
}

bool BandScene::isClockSet() const {
    return clock_ && clock_->second == selection_.step();
}

Index BandScene::tick() const {
    if (isClockSet()) return clock_->first;
    // Only setting the clock reaches its ends, so that Home and End always have somewhere to go.
    const auto last = static_cast<double>(lastTick());
    const auto [start, end] = clockRange();
    const double tick = end > start ? (progress().nowNs - start) / (end - start) * last : 0;
    return tick >= last - 1 ? lastTick() - 1 : std::max<Index>(static_cast<Index>(tick), position() > 0 ? 1 : 0);
}

Progress BandScene::progress() const {
    return progressAt(isClockSet() ? timeOf(clock_->first)
                                   : Progress::momentOf(plan(), progressAt(0).timeline, position()));
}

std::vector<Index> BandScene::positionsNow() const {
    std::vector<Index> positions = progress().running();
    std::erase_if(positions, [&, own = leaf()](Index other) { return plan().cellAtStep(other).leaf == own; });
    positions.push_back(position());
    return positions;
}

void BandScene::setTick(Index tick) {
    const Progress then = progressAt(timeOf(tick));
    const Index reached = tick == 0            ? 0
                          : tick == lastTick() ? run_.trace().total() - 1
                                               : then.positionOn(then.timeline.tasks[leaf()].thread);
    clock_ = {tick, run_.trace().stepOf(run_.coordinateAt(reached))};
    selection_.setStep(clock_->second);
}

void BandScene::goTo(Index position) const {
    clock_.reset();
    const Trace& trace = run_.trace();
    selection_.setStep(trace.stepOf(run_.coordinateAt(std::clamp<Index>(position, 0, trace.total() - 1))));
}

void BandScene::pick(Index position) const {
    goTo(position);
    selection_.pick(cellAt(position));
}

void BandScene::hover(std::optional<Index> position) const {
    selection_.hover(position ? std::optional(cellAt(*position)) : std::nullopt);
}

std::optional<Index> BandScene::positionOf(const std::optional<CellRef>& cell) const {
    if (!cell) return std::nullopt;
    // The written tensor comes first. Strides alone don't say which step reads a cell through indices or in a piece.
    const Trace& trace = run_.trace();
    const int count = trace.participantCount();
    for (int tried = 0; tried < (trace.pieces().empty() ? count : 1); ++tried) {
        const Participant& part = trace.participantAt((count - 1 + tried) % count);
        const auto coordinate = part.port.lookups.empty() ? cell->coordinateIn(part.tensor) : std::nullopt;
        if (coordinate) return run_.positionOf(*coordinate);
    }
    return std::nullopt;
}

}  // namespace stridescope
