#include "widgets/steps/shown_tensor.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kMaxShownSources = 4;

bool isRepeated(const Layout& layout, const Coordinate& coordinate) {
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] == 0 && coordinate[axis] > 0) return true;
    }
    return false;
}

/// Whether the innermost loop of a `for` block moves the port over this cell, in the round that has these counters.
bool isInInnerRound(const Port& port, Coordinate counters, const Coordinate& cell) {
    const int axis = port.ownAxes.back();
    if (axis == Port::kNoAxis || !port.lookups.empty()) return false;
    counters.back() += (cell[axis] - port.subscripts[axis].addressOf(counters)) / port.subscripts[axis].strides.back();
    return counters.back() >= 0 && counters.back() < port.layout.shape.back() && port.ownCoordinate(counters) == cell;
}

/// The step to show a source of pieces at: the current one if that reads it, else the first that does.
std::optional<Index> stepReading(const Moment& moment, int source) {
    const Trace& trace = moment.trace();
    if (moment.partOf(0).source == source) return moment.step.step;
    for (int piece = 0; piece < std::ssize(trace.pieces()); ++piece) {
        if (trace.readOfPiece(piece).source == source && countOf(trace.pieces()[piece].extents) > 0)
            return trace.pieces()[piece].firstStep;
    }
    return std::nullopt;
}

}  // namespace

std::vector<ShownTensor> ShownTensor::allOf(const Moment& moment) {
    if (!moment.walk) return {};
    const Trace& trace = moment.trace();
    if (trace.loop() != nullptr) return allOfLoop(moment);
    const int sources = trace.sourceCount();
    const int count = std::min(sources, kMaxShownSources);
    const int first = std::min(moment.partOf(0).source / count * count, sources - count);
    std::vector<ShownTensor> shown;
    shown.reserve(count + 1);
    for (int place = 0; place < count; ++place) {
        if (trace.pieces().empty()) {
            shown.push_back({moment, place + 1 == count ? sources - 1 : place, moment.step.step});
        } else if (const std::optional<Index> step = stepReading(moment, first + place)) {
            shown.push_back({moment, 0, *step});
        }
    }
    if (trace.written()) shown.push_back({moment, trace.participantCount() - 1, moment.step.step});
    return shown;
}

// A tensor is drawn once, however many of its cells a step accesses.
std::vector<ShownTensor> ShownTensor::allOfLoop(const Moment& moment) {
    const int written = moment.trace().participantCount() - 1;
    std::vector<ShownTensor> shown{{moment, written, moment.step.step}};
    for (int read = 0; read < written; ++read) {
        const Participant& accessed = moment.partOf(read);
        const auto same = std::ranges::find_if(shown, [&](const ShownTensor& other) {
            const Tensor& drawn = other.tensor();
            return drawn.storageId() == accessed.own.storageId() && drawn.dtype == accessed.own.dtype &&
                   drawn.layout == accessed.own.layout;
        });
        if (same != shown.end()) {
            same->accessors_.insert(std::ranges::upper_bound(same->accessors_, read), read);
        } else if (!accessed.isTarget) {
            shown.insert(shown.end() - 1, {moment, read, moment.step.step});
        }
    }
    // Of many, the one that is followed stays.
    for (auto lane = shown.end() - 1; std::ssize(shown) > kMaxShownSources + 1;) {
        if (std::ranges::count((--lane)->accessors_, moment.followed) == 0) lane = shown.erase(lane);
    }
    // The page follows the access that is shown.
    for (ShownTensor& tensor : shown) {
        if (std::ranges::count(tensor.accessors_, moment.followed) > 0)
            tensor.current_ = tensor.currentOf(moment.followed);
    }
    return shown;
}

Coordinate ShownTensor::currentOf(int accessor) const {
    return accessors_.size() == 1 ? current_ : moment_.partOf(accessor).cellAt(moment_.step.coordinate);
}

ShownTensor::ShownTensor(Moment moment, int participant, Index step)
    : moment_(std::move(moment)),
      participant_(participant),
      step_(step),
      current_(cellOf(moment_.trace().coordinateAt(step))) {
    const Walk& walk = *moment_.walk;
    if (!walk.run() || !isActive()) return;
    const Segment vector = walk.run()->placeOf(moment_.position).vector;
    vector_.reserve(vector.count);
    for (Index position = vector.first; position < vector.end(); ++position)
        vector_.push_back(cellOf(walk.coordinateAt(position)));
}

Coordinate ShownTensor::cellOf(const Coordinate& counters) const {
    return moment_.trace().hasOneShape() ? counters : part().cellAt(counters);
}

std::vector<AxisTag> ShownTensor::axes() const {
    return moment_.trace().hasOneShape() ? moment_.trace().axes() : moment_.trace().ownAxesOf(part());
}

bool ShownTensor::isOneCell() const {
    return !part().touchesMemory() || tensor().count() == 0 ||
           (part().own.rank() == 0 && !moment_.trace().shape().empty());
}

QString ShownTensor::caption() const {
    const Trace& trace = moment_.trace();
    const Participant& read = part();
    if (isWritten()) {
        if (read.isAccumulator) return QObject::tr("running result");
        if (accessors_.size() > 1) return QObject::tr("read and written");
        return trace.isProduct()          ? QObject::tr("running sums")
               : trace.formula().combiner ? QObject::tr("running results")
                                          : QObject::tr("written");
    }
    if (trace.formula().op == kernels::Op::Select) {
        const QString role = std::array{QObject::tr("mask"), QObject::tr("yes"), QObject::tr("no")}[participant_];
        if (participant_ == chosenBranch(*moment_.walk, moment_.step)) return QObject::tr("%1 ✓ chosen").arg(role);
        return moment_.isFused(participant_) ? QObject::tr("%1, fused").arg(role) : role;
    }
    if (read.isIndex) return QObject::tr("indices");
    if (accessors_.size() > 1) return QObject::tr("read %1 times").arg(accessors_.size());
    if (read.tensor.isPlainNumber) return QObject::tr("plain number");
    if (tensor().count() == 0) return QObject::tr("empty");
    if (moment_.isFused(participant_)) return QObject::tr("fused, not stored");
    if (read.port.bands && read.port.bands != read.tensor.plan()) return QObject::tr("read, aligned");
    if (!read.port.lookups.empty()) return QObject::tr("looked up");
    return tensor().layout.broadcastAxis() ? QObject::tr("read, broadcast") : QObject::tr("read");
}

Coordinate ShownTensor::nearestTo(Coordinate inside) const {
    for (std::size_t axis = 0; axis < inside.size(); ++axis)
        inside[axis] = std::max<Index>(std::min(inside[axis], tensor().shape()[axis] - 1), 0);
    return inside;
}

Cell ShownTensor::cellAt(const Coordinate& coordinate) const {
    const Index address = tensor().layout.addressOf(coordinate);
    return isWritten() ? moment_.walk->replayed(address, moment_.doneBy(participant_))
                       : cellAtAddress(tensor(), address);
}

std::optional<Index> ShownTensor::positionOf(const Coordinate& coordinate) const {
    const Walk& walk = *moment_.walk;
    const Trace& trace = walk.trace();
    if (trace.loop() != nullptr) {
        std::optional<Index> first;
        for (const int accessor : accessors_) {
            const std::optional<Index> visit = walk.firstVisit(accessor, tensor().layout.addressOf(coordinate));
            if (visit && (!first || visit < first)) first = visit;
        }
        return first;
    }
    if (trace.isCellByCell() && !part().isReshaped) return walk.positionOf(coordinate);
    if (part().isReshaped || !part().port.lookups.empty() || (!trace.pieces().empty() && !isWritten()))
        return walk.firstVisit(participant_, tensor().layout.addressOf(coordinate), step_);
    if (trace.isProduct() && !isWritten()) {
        if (const std::optional<Index> position = positionInFold(coordinate)) return position;
    }
    const auto rank = static_cast<int>(trace.shape().size());
    const std::optional<Coordinate> counters = part().port.countersReaching(
        coordinate, trace.isProduct() && !isWritten() ? moment_.step.coordinate : Coordinate(rank),
        identityPermutation(rank));
    return counters ? std::optional(walk.positionOf(*counters)) : std::nullopt;
}

std::optional<Index> ShownTensor::positionInFold(const Coordinate& coordinate) const {
    const Trace& trace = moment_.trace();
    if (!trace.formula().combiner || isWritten() || trace.written()->isAccumulator) return std::nullopt;
    const std::optional<Coordinate> counters = part().port.countersReaching(
        coordinate, moment_.step.coordinate, {trace.folded().begin(), trace.folded().end()});
    return counters ? std::optional(moment_.walk->positionOf(*counters)) : std::nullopt;
}

bool ShownTensor::isInGroup(const Coordinate& coordinate) const {
    if (moment_.trace().loop() != nullptr) {
        return std::ranges::any_of(accessors_, [&](int accessor) {
            return isInInnerRound(moment_.partOf(accessor).port, moment_.step.coordinate, coordinate);
        });
    }
    const std::vector<Lookup>& lookups = part().port.lookups;
    if (lookups.empty()) return positionInFold(coordinate).has_value();
    // The cells that the step's indices pick are those of the loops that no index moves on.
    std::vector<int> free = identityPermutation(static_cast<int>(moment_.step.coordinate.size()));
    std::erase_if(free, [&](int loop) { return part().port.isLookedUpOn(loop); });
    return part().port.countersReaching(coordinate, moment_.step.coordinate, std::move(free)).has_value();
}

bool ShownTensor::groupSpansFacets() const {
    const Port& port = part().port;
    const auto isFacetAxis = [&](int axis) {
        return axis != Port::kNoAxis && axis + 2 < std::ssize(port.ownShape) && port.ownShape[axis] > 1;
    };
    return std::ranges::any_of(moment_.trace().folded(), [&](int loop) { return isFacetAxis(port.ownAxes[loop]); }) ||
           std::ranges::any_of(port.lookups, isFacetAxis, &Lookup::axis);
}

CellStyle ShownTensor::styleInLoop(const Coordinate& coordinate) const {
    const Theme& look = theme();
    for (const int accessor : accessors_ | std::views::reverse) {
        if (moment_.accessOf(accessor) != nullptr && coordinate == currentOf(accessor))
            return {look.tint(moment_.markOf(accessor), 0.5), look.ink, true};
    }
    if (const std::optional<Index> first = positionOf(coordinate); first && *first < moment_.position)
        return {look.tint(moment_.colourOf(participant_))};
    return isWritten() ? moment_.unwrittenStyle() : CellStyle();
}

CellStyle ShownTensor::styleOf(const Coordinate& coordinate) const {
    if (moment_.trace().loop() != nullptr) return styleInLoop(coordinate);
    const Theme& look = theme();
    const QColor colour = moment_.colourOf(participant_);
    if (isActive() && coordinate == current_ && moment_.accessOf(participant_) != nullptr) {
        return moment_.isPassedOver(participant_)
                   ? CellStyle{look.tint(look.read), look.muted}
                   : CellStyle{look.tint(moment_.markOf(participant_), 0.5), look.ink, true};
    }
    const Index done = moment_.doneBy(participant_);
    CellStyle style;
    if (const std::optional<Index> folded = positionInFold(coordinate)) {
        style.fill = look.tint(colour, *folded < done ? 0.32 : 0.12);
    } else if (moment_.trace().formula().combiner && !isWritten() && !moment_.trace().written()->isAccumulator) {
        // Cells of other results step back, so that those of this one stand out.
        style.ink = look.muted;
    } else if (const std::optional<Index> position = positionOf(coordinate); position && *position < done) {
        style.fill = look.tint(colour);
    } else if (isWritten()) {
        style = moment_.unwrittenStyle();
    }
    if (std::ranges::count(vector_, coordinate) > 0) style.fill = look.tint(colour, 0.34);
    if (!isOneCell() && isRepeated(tensor().layout, coordinate)) style.ink = look.faint;
    return style;
}

}  // namespace stridescope
