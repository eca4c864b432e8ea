#include "widgets/bands/band_scene.h"

namespace stridescope {

Index BandScene::position() const {
    const Trace& trace = run_.trace();
    return run_.positionOf(trace.coordinateAt(std::clamp<Index>(selection_.step(), 0, trace.total() - 1)));
}

void BandScene::goTo(Index position) const {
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
    if (const auto coordinate = cell->coordinateIn(run_.tensor())) return run_.positionOf(*coordinate);
    for (const Participant& read : run_.trace().reads()) {
        if (const auto coordinate = cell->coordinateIn(read.tensor)) return run_.positionOf(*coordinate);
    }
    return std::nullopt;
}

}  // namespace stridescope
