#include "engine/compare/explanation/rearrangement.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "engine/compare/diagnosis/wording.h"
#include "engine/compare/explanation/selection.h"
#include "engine/core/shape.h"
#include "engine/core/text.h"

namespace stridescope::explaining {
namespace {

/// An axis of the reference, or a part of a split one.
struct AxisPart {
    int axis = 0;
    /// The positions of the axis that one position of the part spans.
    Index block = 1;
    /// Mirrored if it is flipped. Its offsets count strides, from 0.
    Track track;
    bool isFlipped = false;
    Index stride = 1;
    /// How far it reaches in the suspect, in cells, and the position whose offset is 0.
    Index span = 0;
    Index lowest = 0;
    Selection selection;
};

/// Adds the part's lowest offset to `base`.
AxisPart axisPartOf(int axis, Index block, const Track& track, Index& base) {
    // The order (1, 0, 2) reads better as a list than as a flip and a roll.
    const bool isFlipped = (track.extent > 8 ? track.cyclicStep() : track.step()).value_or(1) < 0;
    AxisPart part{axis, block, isFlipped ? track.mirrored() : track, isFlipped, 0};
    const auto [lowest, highest] = std::ranges::minmax(part.track.entries, {}, &Track::Entry::offset);
    for (const Track::Entry& entry : track.entries) part.stride = std::gcd(part.stride, entry.offset - lowest.offset);
    for (Track::Entry& entry : part.track.entries)
        entry.offset = (entry.offset - lowest.offset) / std::max<Index>(part.stride, 1);
    part.span = highest.offset - lowest.offset;
    part.lowest = lowest.position;
    base += lowest.offset;
    return part;
}

std::string pitchClause(const Selection& padded, Index block, std::string_view things) {
    return fmt::format("stored with a pitch of {} for each {} {}", padded.extent * block, padded.wanted * block,
                       things);
}

class Rearranger {
public:
    Rearranger(Shape suspect, Shape reference, bool wraps)
        : suspect_(std::move(suspect)), reference_(reference), packed_(std::move(reference)), wraps_(wraps) {}

    /// Adds the next long axis of the reference.
    void add(int axis, const std::vector<Track>& tracks) {
        Index block = 1;
        for (const Track& track : tracks) block *= track.extent;
        packed_[axis] = block;
        for (const Track& track : tracks) parts_.push_back(axisPartOf(axis, block /= track.extent, track, rest_));
    }

    std::optional<Undoing> write(Index base) && {
        rest_ += base;
        for (AxisPart& part : parts_) stored_.push_back(&part);
        std::ranges::stable_sort(stored_, std::greater(), &AxisPart::stride);
        frame_ = {countOf(suspect_)};
        shape_ = suspect_;
        for (auto part = stored_.begin(); part != stored_.end(); ++part) {
            if (!giveAxis(**part, {part + 1, stored_.end()})) return std::nullopt;
        }
        select();
        putInOrder();
        return std::move(undoing_);
    }

private:
    /// Splits the frame's last axis into one for this part and one for those within it. Returns false if they overlap.
    bool giveAxis(AxisPart& part, std::span<AxisPart* const> within) {
        Index span = 0;
        Index lead = 0;
        for (const AxisPart* inner : within) {
            span += inner->span;
            if (inner->track.step()) lead += inner->lowest * inner->stride;
        }
        if (span >= part.stride) return false;
        if (lead + span >= part.stride) lead = 0;

        // Rows that run over into the next, or do not fill the axis, are first shifted and cut to a whole number.
        Index row = rest_ / part.stride - (rest_ % part.stride < 0 ? 1 : 0);
        rest_ -= row * part.stride;
        const bool runsOver = rest_ + span >= part.stride;
        if (runsOver || frame_.back() % part.stride != 0) {
            const Index shift = runsOver ? std::exchange(rest_, lead) - lead : 0;
            Selection window{frame_.back(), roundUp(frame_.back() - shift, part.stride), shift};
            if (part.track.cyclicStep() == 1) {
                const Index start = (row - part.lowest) * part.stride + shift;
                const Index wanted = part.track.extent * part.stride;
                const bool rolls = (wraps_ || !part.track.step()) && wanted == window.extent;
                window = *Selection::of({wanted, {{0, start}, {1, start + 1}}}, window.extent, rolls);
                part.track = Track::straight(part.track.extent, 1, part.track.extent);
                row = 0;
            }
            if (!takeWindow(window)) return false;
        }
        frame_.back() /= part.stride;
        for (Track::Entry& entry : part.track.entries) entry.offset += row;
        std::erase_if(part.track.entries,
                      [&](const Track::Entry& entry) { return entry.offset < 0 || entry.offset >= frame_.back(); });
        if (part.track.entries.size() < 2) return false;
        const std::optional<Selection> selection = Selection::of(part.track, frame_.back(), wraps_);
        if (selection) part.selection = *selection;
        frame_.push_back(part.stride);
        return selection.has_value();
    }

    bool takeWindow(const Selection& window) {
        if (window.wanted <= 0 || window.start >= window.extent || window.start + window.wanted <= 0) return false;
        std::vector<Selection> axes(frame_.size());
        axes.back() = window;
        reshapeTo(frame_);
        const bool isWithin = frame_.size() > 1;
        std::vector<std::string> clauses = window.clauses(isWithin ? "within each stored row" : "in its flat storage");
        if (isWithin && window.isPaddedAtEnd()) clauses = {pitchClause(window, 1, "cells")};
        undoing_.append({codeOf(axes), clauses});
        frame_.back() = window.wanted;
        shape_ = frame_;
        return true;
    }

    void reshapeTo(const Shape& shape) {
        if (shape == shape_) return;
        undoing_.code += shape.size() == 1 ? ".flatten()" : fmt::format(".reshape({})", fmt::join(shape, ", "));
        shape_ = shape;
    }

    std::string whereIs(const AxisPart& part) const {
        std::string where = fmt::format("along axis {}", part.axis);
        if (part.block > 1) where += fmt::format(" in blocks of {}", part.block);
        const Index group = part.block * part.track.extent;
        return group < packed_[part.axis] ? fmt::format("{} within each group of {}", where, group) : where;
    }

    /// Applies the selections, on the suspect's own axes if it has those of the frame.
    void select() {
        const Index step = frame_.back();
        if (step == 1) frame_.pop_back();
        if (step == 1 && std::ranges::all_of(parts_, &Selection::isWhole, &AxisPart::selection)) return;
        const bool isOwn = withoutUnitAxes(shape_) == frame_;
        if (!isOwn) reshapeTo(frame_);
        if (step > 1) {
            if (shape_.back() == 1) reshapeTo(frame_);
            undoing_.append({fmt::format("[..., {}]", rest_), {fmt::format("spread out to one cell in {}", step)}});
            shape_.pop_back();
        }

        std::vector<Selection> axes(shape_.size());
        auto part = stored_.begin();
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            if (shape_[axis] == 1) continue;
            axes[axis] = (*part++)->selection;
            shape_[axis] = axes[axis].wanted;
        }
        undoing_.code += codeOf(axes);
        for (const AxisPart& each : parts_) {
            const Selection seen = each.isFlipped ? each.selection.mirrored() : each.selection;
            std::vector<std::string> clauses = seen.clauses(whereIs(each));
            if (!isOwn && &each != stored_.front() && seen.isPaddedAtEnd())
                clauses = {pitchClause(seen, each.block, fmt::format("positions of axis {}", each.axis))};
            selectionClauses_.insert(selectionClauses_.end(), clauses.begin(), clauses.end());
        }
    }

    StridedWalk walk() const {
        StridedWalk axes;
        for (const AxisPart& part : std::views::reverse(parts_)) {
            Index place = 1;
            for (auto inner = stored_.rbegin(); *inner != &part; ++inner) place *= (*inner)->track.extent;
            if (!axes.empty() && axes.back().end() == place && axes.back().isFlipped == part.isFlipped) {
                axes.back().extent *= part.track.extent;
            } else {
                axes.push_back({part.track.extent, place, part.isFlipped});
            }
        }
        return axes;
    }

    /// Whether the only move is that of the inner part of an axis to the end, as in NC4HW4.
    bool isPacking() const {
        const AxisPart* last = stored_.back();
        return last != &parts_.front() && last[-1].axis == last->axis && last->axis != parts_.back().axis &&
               std::is_sorted(stored_.begin(), stored_.end() - 1) && std::ranges::none_of(parts_, &AxisPart::isFlipped);
    }

    void putInOrder() {
        const StridedWalk axes = walk();
        const Moves moves = movesOf(axes, shape_, packed_);
        std::vector<std::string> clauses = clausesOf(moves, axes, shape_, packed_);
        // A frame's shape is of our own making.
        if (!undoing_.code.empty() && !clauses.empty() && clauses.back().starts_with("reshaped")) clauses.pop_back();
        if (isPacking()) {
            const AxisPart& last = *stored_.back();
            clauses = {fmt::format("with axis {} packed in groups of {}", last.axis, last.track.extent)};
        }
        undoing_.append({codeAfter(moves, ""), clauses});

        std::vector<Selection> cuts(packed_.size());
        for (std::size_t axis = 0; axis < packed_.size(); ++axis) cuts[axis] = {packed_[axis], reference_[axis]};
        undoing_.append({codeOf(cuts), selectionClauses_});
    }

    Shape suspect_;
    Shape reference_;
    /// The reference's shape, with the last group of each packed axis filled up.
    Shape packed_;
    bool wraps_;
    /// In the reference's order, and in the suspect's.
    std::vector<AxisPart> parts_;
    std::vector<AxisPart*> stored_;
    /// A shape of the suspect with one axis for each part so far, and a last one for the others.
    Shape frame_;
    /// Where on that last axis the others begin.
    Index rest_ = 0;
    /// After the operations so far.
    Shape shape_;
    Undoing undoing_;
    std::vector<std::string> selectionClauses_;
};

}  // namespace

std::optional<Undoing> rearrangementOf(const CellMap& map, const Shape& suspect, const Shape& reference, bool wraps) {
    std::vector<std::vector<Track>> parts;
    std::size_t splittable = 0;
    for (const Track& track : map.tracks) splittable += parts.emplace_back(track.parts()).size() > 1 ? 1 : 0;
    // Splitting every axis reads best. If the parts overlap, some axes are left whole.
    for (unsigned whole = 0; whole < 1U << std::min<std::size_t>(splittable, 4); ++whole) {
        Rearranger rearranger(suspect, reference, wraps);
        unsigned choices = whole;
        std::size_t next = 0;
        for (int axis = 0; axis < std::ssize(reference); ++axis) {
            if (reference[axis] == 1) continue;
            const bool staysWhole = parts[next].size() > 1 && std::exchange(choices, choices / 2) % 2 == 1;
            rearranger.add(axis, staysWhole ? std::vector{map.tracks[next]} : parts[next]);
            ++next;
        }
        if (std::optional<Undoing> undoing = std::move(rearranger).write(map.base)) return undoing;
    }
    return std::nullopt;
}

}  // namespace stridescope::explaining
