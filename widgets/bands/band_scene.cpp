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
