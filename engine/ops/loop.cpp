#include "engine/ops/loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/core/text.h"
#include "engine/ops/folding.h"
#include "engine/ops/lookup.h"
#include "engine/ops/loop_runner.h"
#include "engine/ops/loop_threads.h"
#include "engine/ops/run.h"
#include "engine/traversal/cursor.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// "i = 0, j = 3"
std::string countersText(const LoopStatement& statement, const Coordinate& counters) {
    std::vector<std::string> parts;
    parts.reserve(statement.counters.size());
    for (const LoopCounter& counter : statement.counters)
        parts.push_back(fmt::format("{} = {}", counter.name, counter.values.addressOf(counters)));
    return fmt::format("{}", fmt::join(parts, ", "));
}

/// Makes the ports of a block, and finds the first access at which a subscript is outside its axis.
class PortBuilder {
public:
    PortBuilder(const LoopStatement& statement, const std::vector<ops::LoopAccess>& reads, RunControl& control)
        : statement_(statement), reads_(reads), extents_(statement.counters.front().values.shape), control_(control) {}

    Result<Port> portOf(const ops::LoopAccess& access, int operand) {
        TRY(checkInside(access.tensor));
        const Layout& own = access.tensor.layout;
        Port port{TRY(addressesOf(access, own)), access.tensor.dtype, own.shape,
                  std::vector<int>(extents_.size(), Port::kNoAxis)};
        for (int axis = 0; axis < own.rank(); ++axis) {
            const auto& [position, read] = access.subscripts[axis];
            port.subscripts.push_back(position);
            for (std::size_t loop = 0; loop < extents_.size(); ++loop) {
                if (position.strides[loop] != 0 && port.ownAxes[loop] == Port::kNoAxis) port.ownAxes[loop] = axis;
            }
            if (!read) {
                noteFailure(position.firstStepOutside(own.shape[axis]), operand, axis);
                continue;
            }
            const ops::LoopAccess& index = reads_[*read];
            const ops::CheckedIndices checked =
                TRY(ops::checkedIndices(index.tensor, own.shape[axis], own.strides[axis], false, control_));
            const Layout positions = TRY(addressesOf(index, Layout::rowMajor(index.tensor.shape())));
            port.lookups.push_back({axis, own.strides[axis], checked.buffer, positions, *read});
            if (checked.firstBad) noteFailure(TRY(firstBadStep(port.lookups.back(), own.shape[axis])), operand, axis);
        }
        return port;
    }

    std::optional<Failure> failureIn(const LoopNest& nest, const ops::LoopAccess& target) const {
        if (!first_) return std::nullopt;
        const auto [step, operand, axis] = *first_;
        const bool writes = operand == std::ssize(reads_);
        const Port& port = nest.portOf(operand);
        const Coordinate counters = coordinateOf(step, extents_);
        const Coordinate cell = port.ownCoordinate(counters);
        const Index address = port.addressOf(counters);
        const ops::LoopAccess& access = writes ? target : reads_[operand];
        const std::string remark = cell[axis] < 0 && cell[axis] >= -port.ownShape[axis]
                                       ? " Python would wrap round to the end, and C would not."
                                   : address >= 0 && address < access.tensor.storageCount()
                                       ? fmt::format(" C would not notice, and take the cell at address {}.", address)
                                       : "";
        Failure failure = fail(FailureKind::IndexOutOfBounds,
                               "Step {} ({}) {} {}[{}]. Index {} is outside axis {}, whose extent is {}.{}",
                               groupedText(step), countersText(statement_, counters), writes ? "writes" : "reads",
                               access.label, fmt::join(cell, ", "), cell[axis], axis, port.ownShape[axis], remark)
                              .value();
        failure.access = {step, operand, address};
        return failure;
    }

private:
    /// Takes the affine subscripts through a layout of the tensor's shape.
    Result<Layout> addressesOf(const ops::LoopAccess& access, const Layout& own) const {
        constexpr double kFurthestAddress = 0x1p58;
        Layout layout{extents_, Strides(extents_.size()), own.offset};
        double furthest = 0;
        for (int axis = 0; axis < own.rank(); ++axis) {
            const Layout& position = access.subscripts[axis].position;
            const auto stride = static_cast<double>(std::abs(own.strides[axis]));
            furthest += stride * static_cast<double>(std::abs(position.offset));
            for (std::size_t loop = 0; loop < extents_.size(); ++loop)
                furthest += stride * std::abs(static_cast<double>(position.strides[loop])) *
                            std::max(extents_[loop] - 1.0, 0.0);
            if (furthest > kFurthestAddress)
                return fail(FailureKind::LimitExceeded, "The subscripts of {} reach addresses past 2^58.",
                            access.label);
            layout.offset += position.offset * own.strides[axis];
            for (std::size_t loop = 0; loop < extents_.size(); ++loop)
                layout.strides[loop] += extents_[loop] > 1 ? position.strides[loop] * own.strides[axis] : 0;
        }
        return layout;
    }

    /// An index that no step reads may hold anything.
    Result<std::optional<Index>> firstBadStep(const Lookup& lookup, Index extent) const {
        const Layout visited = Port{lookup.layout}.withoutRepeats();
        const Index cells = std::ssize(lookup.indices->bytes()) / Index{sizeof(Index)};
        const Index end = visited.firstStepOutside(cells).value_or(visited.count());
        Cursor cursor(visited);
        for (Index visit = 0; visit < end; ++visit, cursor.advance()) {
            if (control_.isCancelled()) return Failed(control_.check().error());
            if (const Index index = lookup.data()[cursor.address()]; index < 0 || index >= extent)
                return flatIndexOf(coordinateOf(visit, visited.shape), extents_);
        }
        return std::nullopt;
    }

    void noteFailure(std::optional<Index> step, int operand, int axis) {
        if (step && (!first_ || *step < first_->step)) first_ = {*step, operand, axis};
    }

    struct BadSubscript {
        Index step = 0;
        int operand = 0;
        int axis = 0;
    };

    const LoopStatement& statement_;
    const std::vector<ops::LoopAccess>& reads_;
    const Shape& extents_;
    RunControl& control_;
    std::optional<BadSubscript> first_;
};

/// Whether two accesses name one cell at every step.
bool isSameCell(const Node::Description& description, const Port& one, const Port& other) {
    const auto isSameIndex = [&](const Lookup& left, const Lookup& right) {
        const std::vector<Port>& reads = description.nest.reads;
        return left.stride == right.stride &&
               description.operands[left.port].node == description.operands[right.port].node &&
               reads[left.port].dtype == reads[right.port].dtype && reads[left.port].layout == reads[right.port].layout;
    };
    return one.dtype == other.dtype && one.layout == other.layout &&
           std::ranges::equal(one.lookups, other.lookups, isSameIndex);
}

Failure raceFailure(const LoopStatement& statement, const Port& write, const std::string& label, const DataRace& race) {
    const Coordinate first = coordinateOf(race.firstStep, write.layout.shape);
    const Coordinate second = coordinateOf(race.secondStep, write.layout.shape);
    return fail(FailureKind::DataRace,
                "Steps {} ({}) and {} ({}) both write {}[{}]. They are in different iterations of the prange over {}, "
                "so two threads could write that cell at once.",
                groupedText(race.firstStep), countersText(statement, first), groupedText(race.secondStep),
                countersText(statement, second), label, fmt::join(write.ownCoordinate(first), ", "),
                statement.counters[*statement.parallelLoop].name)
        .value();
}

}  // namespace

// A counter's own stride is its step, and it depends on no inner loop. So the innermost is taken out first.
std::string LoopStatement::textOf(Layout affine) const {
    std::vector<std::pair<Index, std::string>> terms;
    for (std::size_t loop = counters.size(); loop-- > 0;) {
        const Layout& values = counters[loop].values;
        const Index factor = affine.strides[loop] / values.strides[loop];
        for (std::size_t outer = 0; outer <= loop; ++outer) affine.strides[outer] -= factor * values.strides[outer];
        affine.offset -= factor * values.offset;
        if (factor != 0) terms.insert(terms.begin(), {factor, counters[loop].name});
    }
    std::ranges::stable_sort(terms, std::greater(), [](const auto& term) { return std::abs(term.first); });
    if (affine.offset != 0 || terms.empty()) terms.emplace_back(affine.offset, "");
    std::string sum;
    for (const auto& [factor, name] : terms) {
        sum += sum.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
        sum += std::abs(factor) == 1 && !name.empty()
                   ? name
                   : fmt::format("{}{}{}", std::abs(factor), name.empty() ? "" : " * ", name);
    }
    return sum;
}

std::array<std::string, 3> LoopStatement::rangeOf(int loop) const {
    Layout start = counters[loop].values;
    const Index step = std::exchange(start.strides[loop], 0);
    Layout stop = start;
    stop.offset += step * start.shape[loop];
    return {textOf(std::move(start)), textOf(std::move(stop)), std::to_string(step)};
}

Pass recipe::Loop::plan(const Node& node) const {
    Pass pass = Pass::copying(node);
    pass.keepsWrittenOrder = true;
    return pass;
}

Result<StoragePtr> recipe::Loop::run(Run& run) const {
    LoopRunner runner = TRY(LoopRunner::over(run.node, run.inputs));
    run.record.timeline = TRY(runner.runAll(run.workers, run.control));
    return runner.values();
}

std::optional<Scalar> recipe::Loop::cellAt(const Node& node, Index address, CellEvaluator& cells) const {
    const Port& write = node.nest().write;
    if (write.dtype != node.dtype() || !writesByFibers(node.nest()) || write.lastStepAt(address, write.layout.count()))
        return std::nullopt;
    return cells.at(Tensor::over(node.previous()), address);
}

bool recipe::Loop::accumulates(const Node& node) {
    return std::ranges::count(node.operands(), node.storageId(), &Tensor::storageId) > 0;
}

bool recipe::Loop::writesByFibers(const LoopNest& nest) {
    return nest.write.lookups.empty() && !mayOverlap(nest.write.withoutRepeats());
}

// `cell` has the counters of the last step that writes it. Steps that read what is not finite come first.
Status recipe::Loop::addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const {
    constexpr std::size_t kMaxListedSteps = 1024;
    const LoopNest& nest = node.nest();
    const Index address = nest.write.addressOf(cell);
    std::vector<Index> steps;
    std::optional<Index> earlier = flatIndexOf(cell, nest.extents);
    while (earlier && steps.size() < kMaxListedSteps) {
        steps.push_back(*earlier);
        earlier = accumulates(node) ? nest.write.lastStepAt(address, *earlier) : std::nullopt;
    }
    if (earlier) inputs.markIncomplete();
    const Fiber fiber(nest.extents, nest.folded, cell);
    for (int read = 0; earlier && read < std::ssize(nest.reads); ++read) {
        if (readsTarget(node, read) || !nest.reads[read].lookups.empty()) continue;
        for (const auto test : {CellCondition::Test::Nan, CellCondition::Test::Infinite}) {
            const std::optional<Index> found =
                TRY(inputs.findStep(read, fiber.partOf(nest.reads[read].layout), {test}));
            if (found) steps.push_back(flatIndexOf(fiber.countersAt(*found), nest.extents));
        }
    }
    std::ranges::sort(steps);
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());

    if (accumulates(node)) inputs.addPrevious(cell);
    for (const Index step : steps) {
        for (int read = 0; read < std::ssize(nest.reads); ++read) {
            if (!readsTarget(node, read))
                inputs.add(read, coordinateOf(step, nest.extents), nest.readsIndex(read) ? "index" : "");
        }
    }
    return {};
}

Result<Tensor> ops::loop(LoopStatement statement, const std::vector<LoopAccess>& reads, const LoopAccess& target,
                         RunControl& control) {
    Node::Description description{.workers = target.tensor.workers, .previous = target.tensor.node};
    LoopNest& nest = description.nest;
    nest.extents = statement.counters.front().values.shape;
    TRY(checkedCount(nest.extents));
    PortBuilder ports(statement, reads, control);
    for (const LoopAccess& read : reads) {
        nest.reads.push_back(TRY(ports.portOf(read, static_cast<int>(nest.reads.size()))));
        description.operands.push_back(read.tensor);
        description.workers = std::max(description.workers, read.tensor.workers);
    }
    nest.write = TRY(ports.portOf(target, static_cast<int>(reads.size())));
    for (int read = 0; read < std::ssize(reads); ++read) {
        if (reads[read].tensor.storageId() != target.tensor.storageId()) continue;
        if (nest.readsIndex(read) || !isSameCell(description, nest.reads[read], nest.write)) {
            return fail(FailureKind::InvalidArgument,
                        "Reading another cell of the target is not offered in a loop: {} shares its memory with {}. "
                        "Read from a copy, or write to another tensor.",
                        reads[read].label,
                        reads[read].label == target.label ? "the cell that is written" : target.label);
        }
    }
    for (int loop = 0; recipe::Loop::writesByFibers(nest) && loop < std::ssize(nest.extents); ++loop) {
        if (nest.extents[loop] > 1 && !nest.write.movesWith(loop)) nest.folded.push_back(loop);
    }

    std::optional<Failure> failure = ports.failureIn(nest, target);
    std::optional<DataRace> race;
    if (!failure && statement.parallelLoop) race = TRY(findDataRace(nest.write, *statement.parallelLoop, control));
    if (race) failure = raceFailure(statement, nest.write, target.label, *race);
    if (failure) description.failure = std::make_shared<const Failure>(*std::move(failure));
    description.recipe = std::make_unique<recipe::Loop>(std::move(statement), race);
    Tensor written = target.tensor;
    written.node = std::make_shared<Node>(std::move(description));
    return written;
}

}  // namespace stridescope
