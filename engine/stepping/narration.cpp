#include "engine/stepping/narration.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/text.h"

namespace stridescope {
namespace {

constexpr std::size_t kLongestLabel = 32;

std::string cellText(const Cell& cell) {
    return cell.value ? cell.value->text() : "a value that is not computed yet";
}

std::string placeText(const Access& access) {
    return fmt::format("address {}{}", signedText(access.address),
                       access.band ? fmt::format(" of band {}", *access.band) : "");
}

/// "21 − 8 − 12 + 1 = 2", with spaces at which a line does not break.
std::string sumText(Index address, const std::vector<Index>& moves) {
    std::string text = signedText(address);
    for (const Index move : moves) {
        text += fmt::format("\u00a0{}\u00a0{}", move < 0 ? "−" : "+", groupedText(std::abs(move)));
        address += move;
    }
    return text + "\u00a0=\u00a0" + signedText(address);
}

std::string failureSentence(const Walk& walk) {
    const FailedAccess& failure = *walk.trace().failure();
    const Participant& culprit = walk.trace().participantAt(failure.operand);
    if (!culprit.port.lookups.empty() || walk.trace().loop() != nullptr)
        return walk.operation().result->node->checkAccesses().error().message;
    return fmt::format("Address {} is out of bounds: the storage of {} has {}. {}", signedText(failure.address),
                       indexableLabel(culprit.label), countText(culprit.tensor.storageCount(), "cell"),
                       walk.trace().before()    ? "A failed write changes nothing."
                       : walk.trace().written() ? "The run ends here with no result, and its inputs are intact."
                                                : "Nothing is read there, and the walk ends.");
}

std::string cursorSentence(const Walk& walk, Index step, int participant) {
    const Cursor cursor = walk.trace().cursorAt(participant, step);
    const std::vector<CursorAxis> axes = cursor.axes();
    if (axes.empty()) return "There is one cell, so the cursor has no axis to move.";
    const auto leading = std::ssize(walk.axes()) - walk.trace().walkAt(participant, step).rank();
    const auto nameOfAxis = [&](const CursorAxis& axis) {
        const std::string& name = walk.axes()[leading + axis.axis].name;
        return name.empty() ? std::to_string(leading + axis.axis) : name;
    };
    const std::string sum = sumText(cursor.address(), cursorMoves(cursor));
    std::vector<std::string> rewound;
    auto moving = axes.begin();
    for (; moving != axes.end() && moving->remaining == 1; ++moving) rewound.push_back(nameOfAxis(*moving));

    if (moving == axes.end())
        return fmt::format("Every axis is on its last cell and rewinds, which leads back to the offset: {}.", sum);
    if (rewound.empty()) {
        return fmt::format("Axis {} has {} remaining, this one included, so the cursor adds its stride{}: {}.",
                           nameOfAxis(*moving), countText(moving->remaining, "cell"),
                           moving->stride == 0 ? ", which is 0, and stays" : "", sum);
    }
    if (rewound.size() == 1) {
        return fmt::format("Axis {} is on its last cell, so it rewinds and the carry moves axis {}: {}.", rewound[0],
                           nameOfAxis(*moving), sum);
    }
    return fmt::format("Axes {} are on their last cell, so {} rewind and the carry moves axis {}: {}.",
                       listText(rewound), rewound.size() == 2 ? "both" : "they", nameOfAxis(*moving), sum);
}

/// Says which cell the indices of this step name.
std::string lookupSentence(const Trace& trace, Index step) {
    const Participant& picked = trace.before() ? *trace.written() : trace.reads().back();
    const Coordinate counters = trace.coordinateAt(step);
    std::vector<std::string> parts;
    parts.reserve(picked.port.lookups.size());
    for (const Lookup& lookup : picked.port.lookups) {
        parts.push_back(fmt::format("{} picks position {} of axis {}",
                                    ownCellName(trace.reads()[lookup.port], counters), lookup.indexAt(counters),
                                    lookup.axis));
    }
    return fmt::format("{}, so the step {} {} at address {}.", fmt::join(parts, ", and "),
                       trace.before() ? "writes" : "reads", ownCellName(picked, counters),
                       signedText(picked.port.addressOf(counters)));
}

/// Says how far the running sum of a product has got, and how the two operands move to its next term.
std::string productSentence(const Walk& walk, Index step) {
    const Trace& trace = walk.trace();
    const Coordinate counters = trace.coordinateAt(step);
    const Fiber fiber = walk.fiberOf(counters);
    const Index term = fiber.positionOf(counters) + 1;
    std::string place = fmt::format("Term {} of {} in {}.", groupedText(term), groupedText(fiber.length()),
                                    ownCellName(*trace.written(), counters));
    if (term == fiber.length()) return place;
    const auto moveOf = [&](const Participant& read) {
        const Index move = read.port.addressOf(fiber.countersAt(term)) - read.port.addressOf(counters);
        return fmt::format("{} by {}{}", indexableLabel(read.label), move > 0 ? "+" : "", signedText(move));
    };
    return fmt::format("{} The next term moves the address in {} and in {}, while that of the result stays.", place,
                       moveOf(trace.reads()[0]), moveOf(trace.reads()[1]));
}

/// Says which result a cell of a reduction goes into.
std::string foldSentence(const Walk& walk, Index step) {
    const Trace& trace = walk.trace();
    const Coordinate counters = trace.coordinateAt(step);
    const Fiber fiber = walk.fiberOf(counters);
    return fmt::format("Cell {} of the {} that fold into {}. ", groupedText(fiber.positionOf(counters) + 1),
                       groupedText(fiber.length()), ownCellName(*trace.written(), counters));
}

/// Says which counter of a `for` block moves next, and how far that moves a participant.
std::string counterSentence(const Trace& trace, Index step, int participant) {
    if (step + 1 == trace.total()) return "This is the last step of every loop.";
    const Coordinate counters = trace.coordinateAt(step);
    const Coordinate next = trace.coordinateAt(step + 1);
    const std::vector<LoopCounter>& loops = trace.loop()->statement.counters;
    const auto moving = std::ranges::mismatch(counters, next).in1 - counters.begin();
    std::vector<std::string> ended;
    for (auto loop = loops.begin() + moving + 1; loop != loops.end(); ++loop) ended.push_back(loop->name);
    const Participant& followed = trace.participantAt(participant);
    const Index move = followed.port.addressOf(next) - followed.port.addressOf(counters);
    return fmt::format("{}{} goes on to {}, {}.",
                       ended.empty() ? "The counter "
                                     : fmt::format("The loop{} over {} {} done, so ", ended.size() > 1 ? "s" : "",
                                                   fmt::join(ended, " and "), ended.size() > 1 ? "are" : "is"),
                       loops[moving].name, signedText(loops[moving].values.addressOf(next)),
                       move == 0 ? fmt::format("and the address in {} stays", indexableLabel(followed.label))
                                 : fmt::format("which moves the address in {} by {}{} ({} bytes)",
                                               indexableLabel(followed.label), move > 0 ? "+" : "", signedText(move),
                                               groupedText(std::abs(move) * sizeOf(followed.port.dtype))));
}

std::string loopSentence(const Walk& walk, Index position, int participant) {
    const RunPlace place = walk.run()->placeOf(position);
    const Index next = position + 1;
    const bool hasLanes = walk.run()->lanes() > 1;
    const std::string lane = hasLanes ? fmt::format("Lane {} of vector {} in block {}.", position - place.vector.first,
                                                    groupedText(place.vector.number), groupedText(place.block.number))
                                      : fmt::format("Cell {} of block {}.", groupedText(position - place.block.first),
                                                    groupedText(place.block.number));
    if (next == walk.length()) return lane + " This is the last cell of the run.";
    const std::string taskEnding =
        fmt::format("The {} ends here; any thread may take the next", walk.run()->pass().taskName());
    const std::string_view ending = next == place.task.end()     ? std::string_view(taskEnding)
                                    : next == place.tile.end()   ? "The tile ends here"
                                    : next == place.block.end()  ? "The block ends here"
                                    : next == place.run.end()    ? "The innermost loop ends here"
                                    : !hasLanes                  ? "The block has more cells"
                                    : next == place.vector.end() ? "The vector is full"
                                                                 : "The next lane shares its instructions";
    return fmt::format("{} {}, and {} goes on at {}.", lane, ending,
                       indexableLabel(walk.trace().participantAt(participant, walk.stepAt(next)).label),
                       placeText(walk.trace().placeOf(participant, walk.coordinateAt(next))));
}

}  // namespace

std::string indexableLabel(const std::string& label) {
    std::string shown = label;
    if (shown.size() > kLongestLabel) {
        std::size_t end = kLongestLabel - 1;
        while (end > 0 && (shown[end] & 0xC0) == 0x80) --end;
        shown = shown.substr(0, end) + "…";
    }
    int depth = 0;
    const bool hasOperator = std::ranges::any_of(label, [&](char letter) {
        depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
        return depth == 0 && std::string_view("+-*/%@<>=!&|^~").find(letter) != std::string_view::npos;
    });
    return hasOperator ? "(" + shown + ")" : shown;
}

std::string ownCellName(const Participant& participant, const Coordinate& counters) {
    std::string label = indexableLabel(participant.label);
    const Coordinate cell = participant.cellAt(counters);
    return cell.empty() ? label : fmt::format("{}[{}]", label, fmt::join(cell, ","));
}

std::string sliceText(const Piece& piece) {
    std::vector<std::string> ranges;
    ranges.reserve(piece.start.size());
    for (std::size_t loop = 0; loop < piece.start.size(); ++loop)
        ranges.push_back(fmt::format("{}:{}", piece.start[loop], piece.start[loop] + piece.extents[loop]));
    return fmt::format("[{}]", fmt::join(ranges, ", "));
}

std::string signedText(Index value) {
    return value < 0 ? "−" + groupedText(value).substr(1) : groupedText(value);
}

std::optional<int> chosenBranch(const Walk& walk, const TraceStep& step) {
    return step.reads.empty() ? std::nullopt : walk.trace().formula().chosenRead(step.reads.front().cell.value);
}

std::vector<Index> cursorMoves(const Cursor& cursor) {
    std::vector<Index> moves;
    for (const CursorAxis& axis : cursor.axes()) {
        moves.push_back(axis.remaining > 1 ? axis.stride : -axis.rewind);
        if (axis.remaining > 1) break;
    }
    return moves;
}

std::string accessSentence(const Walk& walk, const TraceStep& step, int participant) {
    const std::string label = indexableLabel(walk.trace().participantAt(participant, step.step).label);
    const bool isWritten = walk.isWritten(participant);
    if (isWritten ? !step.write : participant >= std::ssize(step.reads)) return failureSentence(walk);
    const Access& access = isWritten ? *step.write : step.reads[participant];
    if (access.cell.code == AccessCode::Outside) return failureSentence(walk);
    if (walk.trace().participantAt(participant).isAccumulator) {
        return fmt::format("The running result becomes {}. It stays in a register, so this step writes no memory.",
                           cellText(access.cell));
    }
    if (isWritten && walk.trace().formula().combiner)
        return fmt::format("The running result of {} at {} becomes {}.", label, placeText(access),
                           cellText(access.cell));
    if (walk.trace().participantAt(participant).isIndex)
        return fmt::format("Reads the index {} from {} at {}.", cellText(access.cell), label, placeText(access));
    if (walk.trace().loop() != nullptr)
        return fmt::format("{} {} {} {} at {}.", isWritten ? "Writes" : "Reads", cellText(access.cell),
                           isWritten ? "to" : "from", label, placeText(access));
    if (isWritten)
        return fmt::format("Scatter: writes {} to {} at {}.", cellText(access.cell), label, placeText(access));

    std::string sentence =
        walk.trace().reads(step.step)[participant].tensor.isPlainNumber
            ? fmt::format("{} is a plain number, which every step reads at address 0.", label)
            : fmt::format("Gather: reads {} from {} at {}.", cellText(access.cell), label, placeText(access));
    const std::optional<int> branch = chosenBranch(walk, step);
    if (!branch) return sentence;
    if (participant == 0)
        return sentence + (branch == 1 ? " Not zero, so it chooses yes." : " Zero, so it chooses no.");
    return sentence + (participant == branch ? " The mask chose this branch."
                                             : " The mask chose the other branch, so this value has no effect.");
}

std::string moveSentence(const Walk& walk, Index position, int participant) {
    const Trace& trace = walk.trace();
    if (trace.failure() && position == trace.failure()->step) return failureSentence(walk);
    if (trace.loop() != nullptr) return counterSentence(trace, position, participant);
    if (trace.formula().reduces()) {
        const Coordinate counters = walk.coordinateAt(position);
        const Fiber fiber = walk.fiberOf(counters);
        const std::string ending =
            fiber.positionOf(counters) + 1 == fiber.length() ? runningResultSentence(walk, position) : "";
        if (!ending.empty()) return ending;
    }
    if (walk.run()) return loopSentence(walk, position, participant);
    if (trace.isProduct()) return productSentence(walk, position);
    if (trace.reads().front().isIndex) return lookupSentence(trace, position);
    const Segment part = walk.segmentAt(Landmark::Band, position);
    if (part.end() == position + 1 && part.end() < trace.total()) {
        if (!trace.pieces().empty())
            return fmt::format("Piece {} is done. The next is copied from {}, with cursors that start afresh.",
                               part.number, indexableLabel(trace.participantAt(0, part.end()).label));
        return fmt::format("Band {} is done. Band {} has a buffer and cursors of its own, which start afresh.",
                           part.number, part.number + 1);
    }
    if (walk.operation().kind == OperationKind::Reduction && !trace.written()->isAccumulator)
        return foldSentence(walk, position) + cursorSentence(walk, position, participant);
    return cursorSentence(walk, position, participant);
}

std::string runningResultSentence(const Walk& walk, Index position) {
    const Trace& trace = walk.trace();
    if (!trace.formula().combiner || (trace.failure() && position == trace.failure()->step)) return {};
    const Coordinate counters = walk.coordinateAt(position);
    const Fiber fiber = walk.fiberOf(counters);
    const Index steps = fiber.positionOf(counters) + 1;
    const std::optional<Scalar> running = walk.runningResult(fiber, steps);
    if (!running) return {};
    const Scalar soFar = trace.formula().finish(*running, steps);
    const std::string quotient =
        trace.formula().dividesByCount ? fmt::format("{} / {} = ", running->text(), groupedText(steps)) : "";
    if (steps < fiber.length() && walk.trace().formula().reduces())
        return quotient.empty() ? "" : fmt::format("The mean so far is {}{}.", quotient, soFar.text());
    const Participant& result = *trace.written();
    const Scalar rounded = soFar.as(result.own.dtype);
    const std::string cell =
        result.isAccumulator ? indexableLabel(walk.operation().label) : ownCellName(result, counters);
    std::string sentence = fmt::format(
        "After {} last step, {} is {}{}{}.", result.isAccumulator ? "the" : "its", cell, quotient, rounded.text(),
        rounded.text() != soFar.text() ? fmt::format(", rounded to {}", nameOf(rounded.dtype())) : "");
    const std::optional<Scalar> stored = valueAt(result.tensor, counters).value;
    if (!stored || stored->text() == rounded.text()) return sentence;
    return fmt::format(
        "{} The stored result is {}, since the kernels {}.", sentence, stored->text(),
        trace.formula().op ? "round the products and their sums in another way" : "combine the cells in another order");
}

const Operation* fusedInto(const Operation& operation, const LineResult& line) {
    if (operation.kind == OperationKind::View) return nullptr;
    for (const Operation& outer : line.operations) {
        const auto record = recordOf(outer);
        if (record && std::ranges::count(record->pass.fused, operation.result->node.get()) > 0) return &outer;
    }
    return nullptr;
}

std::string runSentence(const Walk& walk, const LineResult& line) {
    const Operation& operation = walk.operation();
    if (operation.kind == OperationKind::View)
        return "Nothing ran: a view is only a new layout over the same storage. These steps are the written order.";
    if (walk.trace().failure())
        return "Nothing ran: it is known beforehand to go out of bounds. These steps are the written order.";
    if (walk.trace().total() == 0) return "Nothing ran: there are no cells.";
    if (const recipe::Loop* loop = walk.trace().loop()) {
        return loop->statement.parallelLoop ? "Each thread takes its block of the prange in the written order."
                                            : "A for block runs in exactly the order in which it is written.";
    }
    if (!walk.run()) return "Nothing ran: these values were typed or loaded. These steps are the written order.";

    const auto& record = walk.run()->record();
    if (const Operation* outer = fusedInto(operation, line)) {
        return fmt::format("In its line it ran fused into {}, and was never stored. This is {}.",
                           indexableLabel(outer->label),
                           record ? "a run of its own, made to show it" : "the plan for a run of its own");
    }
    if (!record) return "It has not run. This is the plan that a run would follow.";
    const Timeline& timeline = record->timeline;
    return fmt::format("It ran as {} in {}.{}", countText(std::ssize(timeline.tasks), record->pass.taskName()),
                       durationText(static_cast<double>(timeline.totalNs)),
                       timeline.tasks.size() > 1 ? " The steps line them up one after the other." : "");
}

const Operation* permutationBehind(const Tensor& tensor, const Evaluation& evaluation, std::size_t position) {
    for (std::size_t line = position + 1; line-- > 0;) {
        for (const Operation& operation : evaluation.lines()[line]->operations) {
            if (operation.permutation && operation.result && operation.result->storageId() == tensor.storageId() &&
                operation.result->layout == tensor.layout) {
                return &operation;
            }
        }
    }
    return nullptr;
}

}  // namespace stridescope
