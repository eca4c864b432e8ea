#include "widgets/steps/moment.h"

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

QString Moment::labelOf(int participant) const {
    return qText(indexableLabel(trace().participantAt(participant).label));
}

QColor Moment::colourOf(int participant) const {
    return walk->isWritten(participant) ? theme().write : theme().read;
}

const Access* Moment::accessOf(int participant) const {
    if (access && participant > *access) return nullptr;
    if (walk->isWritten(participant)) return step.write ? &*step.write : nullptr;
    return participant < std::ssize(step.reads) ? &step.reads[participant] : nullptr;
}

QColor Moment::markOf(int participant) const {
    const Access* done = accessOf(participant);
    return done != nullptr && done->cell.code == AccessCode::Outside ? theme().failure : colourOf(participant);
}

std::optional<Scalar> Moment::runningBefore() const {
    if (!trace().formula().combiner || position == 0) return std::nullopt;
    const Coordinate counters = walk->coordinateAt(std::min(position, walk->length() - 1));
    const Fiber fiber = walk->fiberOf(counters);
    const Index done = fiber.positionOf(counters) + (position < walk->length() ? 0 : 1);
    return done > 0 ? walk->runningResult(fiber, done) : std::nullopt;
}

bool Moment::isPassedOver(int participant) const {
    const std::optional<int> branch = chosenBranch(*walk, step);
    return branch && participant == 3 - *branch;
}

bool Moment::isFused(int participant) const {
    return walk->run() && std::ranges::count(walk->run()->pass().fused, tensorOf(participant).node.get()) > 0;
}

}  // namespace stridescope
