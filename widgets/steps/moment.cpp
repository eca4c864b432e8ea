#include "widgets/steps/moment.h"

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

QString Moment::labelOf(int participant) const {
    return qText(indexableLabel(partOf(participant).label));
}

CellRef Moment::cellOf(int participant) const {
    return CellRef::atAddress(tensorOf(participant), partOf(participant).port.addressOf(step.coordinate));
}

QColor Moment::colourOf(int participant) const {
    return walk->isWritten(participant) ? theme().write : theme().read;
}

CellStyle Moment::unwrittenStyle() const {
    return {.fill = theme().shade, .ink = theme().muted, .isBlank = !trace().before()};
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
    if (!trace().formula().combiner) return std::nullopt;
    const Fiber fiber = walk->fiberOf(step.coordinate);
    const Index done = fiber.positionOf(step.coordinate);
    return done > 0 ? walk->runningResult(fiber, done) : std::nullopt;
}

bool Moment::isPassedOver(int participant) const {
    const std::optional<int> branch = chosenBranch(*walk, step);
    return branch && participant == 3 - *branch;
}

bool Moment::isFused(int participant) const {
    return walk->run() && std::ranges::count(walk->run()->pass().fused, tensorOf(participant).node.get()) > 0;
}

int mostInformativeRead(const Trace& trace) {
    const auto interestOf = [&](const Participant& read) {
        const bool isData = !read.tensor.isPlainNumber && !read.isIndex && !read.isTarget;
        return std::pair(isData, trace.loop() != nullptr ? std::abs(read.port.layout.strides.back()) : 0);
    };
    return static_cast<int>(std::ranges::max_element(trace.reads(), {}, interestOf) - trace.reads().begin());
}

}  // namespace stridescope
