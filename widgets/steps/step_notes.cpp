#include "widgets/steps/step_notes.h"

#include "engine/ops/block_gatherer.h"
#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/steps/loop_diagram.h"
#include "widgets/steps/step_formulas.h"

namespace stridescope {
namespace {

/// The characters that fit across the Inspector, and those of an entry of the log after its name.
constexpr qsizetype kNoteColumns = 33;
constexpr qsizetype kLogEntryColumns = 18;
/// A name on a line of its own, after the number of a step, still fits the Inspector of the smallest window.
constexpr qsizetype kLongestNoteName = 24;

/// The names of the participants, padded to one width: that of the longest that has at most `room` characters.
QStringList columnLabels(const Trace& trace, Index step, qsizetype room) {
    QStringList labels;
    qsizetype widest = 1;
    for (int participant = 0; participant < trace.participantCount(); ++participant) {
        labels << ellipsized(qText(trace.participantAt(participant, step).label), kLongestNoteName);
        if (labels.back().size() <= room) widest = std::max(widest, labels.back().size());
    }
    for (QString& label : labels) label = label.leftJustified(widest);
    return labels;
}

/// The width of the column of these names.
qsizetype columnWidthOf(const QStringList& labels, qsizetype room) {
    const qsizetype width = std::ranges::min(labels, {}, &QString::size).size();
    return width <= room ? width : 1;
}

/// Begins a row with a name. One that is wider than its column gets a line to itself.
QString rowHeading(const QString& prefix, const QString& label, qsizetype width) {
    if (label.size() <= width) return prefix + label + u' ';
    return prefix + label + u'\n' + QString(prefix.size() + width + 1, u' ');
}

/// One tuple for each row, with the entries of an axis below each other.
std::vector<Spans> linedUpTuples(const std::vector<QStringList>& rows, const std::vector<AxisTag>& axes) {
    std::vector<Spans> tuples(rows.size(), Spans{{"("}});
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
        qsizetype widest = 0;
        for (const QStringList& row : rows) widest = std::max(widest, row[axis].size());
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (axis > 0) tuples[row].push_back({axes.size() > 4 ? "," : ", "});
            tuples[row].push_back({rows[row][axis].rightJustified(widest), theme().axis(axes[axis].id)});
        }
    }
    for (Spans& tuple : tuples) tuple.push_back({axes.size() == 1 ? ",)" : ")"});
    return tuples;
}

NoteRow logRow(const Moment& logged, int participant, const QString& prefix) {
    const Access& access = *logged.accessOf(participant);
    const QString address =
        (access.band ? QStringLiteral("%1:").arg(*access.band) : "") + QString::number(access.address);
    const Span value = access.cell.code == AccessCode::Outside
                           ? Span{QObject::tr("out of bounds"), theme().failure, true}
                           : Span{access.cell.value ? fittedText(*access.cell.value, 8) : "…"};
    const QString verb = logged.walk->isWritten(participant) ? QObject::tr("Write %1 ← ") : QObject::tr("Read %1 → ");
    const bool isAccumulator = logged.trace().participantAt(participant).isAccumulator;
    NoteRow row = NoteRow::code({{prefix + (isAccumulator ? QObject::tr("Keep ") : verb.arg(address))}, value});
    if (participant == chosenBranch(*logged.walk, logged.step)) row.spans.push_back({" ✓", theme().success, true});
    row.cell = logged.cellOf(participant);
    return row;
}

QString inputName(const Moment& moment, const Tensor& input, const Evaluation& evaluation) {
    if (input.isPlainNumber) return qText(cellAtAddress(input, 0).value->text());
    for (const Participant& read : moment.trace().reads()) {
        if (read.tensor.node == input.node && read.tensor.layout == input.layout) return qText(read.label);
    }
    const std::string owner = evaluation.ownerOf(input.storageId());
    return owner.empty() ? QObject::tr("an inner result") : qText(owner);
}

NoteSection loopNotes(const Moment& moment) {
    const RunOrder& run = *moment.walk->run();
    const LoopPlan& loop = run.loopAt(moment.position);
    const Shape shape = moment.plannedShape();
    const auto leading = static_cast<int>(moment.walk->axes().size() - shape.size());
    const auto listed = [&](const std::vector<int>& axes) {
        QStringList numbers;
        for (const int axis : axes) numbers << QString::number(leading + axis);
        return numbers.join(", ");
    };
    NoteSection section{run.pass().plan ? QObject::tr("Loops of this band") : QObject::tr("Loops")};
    std::vector<int> dropped = identityPermutation(static_cast<int>(shape.size()));
    std::erase_if(dropped, [&](int axis) { return shape[axis] != 1; });
    if (!dropped.empty()) section.say(QObject::tr("Dropped, for extent 1: axis %1").arg(listed(dropped)));
    if (!std::ranges::is_sorted(loop.sourceOrder()))
        section.say(QObject::tr("Sorted: axes %1").arg(listed(loop.sourceOrder())));
    for (int place = 0; place < std::ssize(loop.axes()); ++place) {
        const LoopAxis& axis = loop.axes()[place];
        const QString sources = axis.sources.size() > 1 ? QObject::tr("axes %1 merged") : QObject::tr("axis %1");
        section.say(QObject::tr("%1: %2, %3 long")
                        .arg(loopRoleOf(moment, place), sources.arg(listed(axis.sources)), qGrouped(axis.extent)));
    }
    if (run.pass().keepsWrittenOrder && moment.trace().before())
        section.say(QObject::tr("It keeps the written order, which decides its result."));
    const QString tiles = qCount(loop.tileCount(), "tile");
    section.say(
        loop.isTiled()
            ? QObject::tr("%1 of %2 × %3 cells").arg(tiles, qGrouped(loop.tileRows()), qGrouped(loop.tileColumns()))
            : QObject::tr("%1 of %2 in a row").arg(tiles, qCount(loop.tileColumns(), "cell")));
    if (const std::optional<ProductBlocks>& blocks = loop.productBlocks()) {
        section.say(
            QObject::tr(
                "A tile takes the depth in panels of %1. For each it packs its rows of %2 into a buffer, and then its "
                "columns of %3, up to %4 at a time.")
                .arg(qGrouped(blocks->depth), moment.labelOf(0), moment.labelOf(1), qGrouped(blocks->packedColumns)));
        section.say(QObject::tr("A block of %1 × %2 sums stays in registers through a panel.")
                        .arg(qGrouped(blocks->rows), qGrouped(blocks->columns)));
    } else {
        section.say(QObject::tr("Blocks of up to %1").arg(qCount(loop.blockSize(), "cell")));
    }
    if (!moment.trace().pieces().empty()) {
        section.say(
            QObject::tr("The blocks go through the result in memory order, and each is filled piece by piece."));
    } else if (!run.pass().hasStridedInputs) {
        const Participant& source = moment.trace().reads().back();
        section.say(run.readsHits() ? QObject::tr("The mask was packed into bits and counted with the line. The "
                                                  "kernels take its hits from those bits.")
                                    : QObject::tr("The indices were checked with the line."));
        section.say(qText(Gathering(source.port, !moment.trace().before() && isReadInPlace(source.tensor)).sentence()));
    } else {
        section.say(
            QObject::tr("A vector of %1 holds %2 × %3")
                .arg(qText(kernels::targetName()), QString::number(run.lanes()), qText(nameOf(run.laneType()))));
    }
    if (run.pass().writing == Writing::Streamed) section.say(QObject::tr("The result is streamed past the cache."));
    if (run.pass().passesInTurn > 1) section.say(qText(run.pass().turnsSentence()));
    return section;
}

}  // namespace

NoteSection runningResultNotes(const Moment& moment) {
    const Formula& formula = moment.trace().formula();
    NoteSection section{QObject::tr("Running result")};
    const Trace& trace = moment.trace();
    const QString type = qText(nameOf(formula.operandType));
    const Index length = moment.walk->fiberOf(moment.step.coordinate).length();
    QStringList numbers;
    for (const int loop : trace.folded()) numbers << QString::number(loop);
    const QString folded =
        (numbers.size() == 1 ? QObject::tr("axis %1") : QObject::tr("axes %1")).arg(numbers.join(", "));
    const bool isScan = moment.trace().formula().keepsEveryStep;
    if (trace.written()->isAccumulator) {
        section.say(
            QObject::tr("Every loop is reduced: the write strides are 0, so all steps go into one %1.").arg(type));
    } else if (isScan) {
        section.say(QObject::tr("It runs along %1 as %2, and every step writes it.").arg(folded, type));
    } else if (length == 1) {
        section.say(QObject::tr("Each result has one step."));
    } else {
        section.say(QObject::tr("The write stride is 0 on %1, so %2 go into each result, which runs as %3.")
                        .arg(folded, qCount(length, "step"), type));
    }
    if (formula.findsPosition) section.say(QObject::tr("The result is the position of the first extreme."));
    if (const std::optional<RunOrder>& run = moment.walk->run(); run && !isScan) {
        section.say(run->pass().fold->blocks
                        ? QObject::tr("The kernels sum in %1, panel by panel, and write a tile when it is done.")
                              .arg(qText(nameOf(run->pass().dtype)))
                        : QObject::tr("The kernels may keep one for each lane and chunk, and combine them at the end. "
                                      "This one takes the same cells in the same order, one at a time."));
    }
    if (const std::string sentence = runningResultSentence(*moment.walk, moment.position); !sentence.empty())
        section.say(qText(sentence));
    return section;
}

NoteSection broadcastNotes(const Walk& walk, Index step) {
    const Trace& trace = walk.trace();
    std::vector<QStringList> extents;
    std::vector<QStringList> strides;
    for (int participant = 0; participant < trace.participantCount(); ++participant) {
        const Port& port = trace.participantAt(participant, step).port;
        extents.emplace_back();
        for (const int axis : port.ownAxes)
            extents.back() << (axis == Port::kNoAxis ? "·" : QString::number(port.ownShape[axis]));
        strides.emplace_back();
        for (const Index stride : port.layout.strides) strides.back() << (port.bands ? "·" : QString::number(stride));
    }
    const std::vector<Spans> left = linedUpTuples(extents, walk.axes());
    const std::vector<Spans> right = linedUpTuples(strides, walk.axes());
    const qsizetype room = std::max<qsizetype>(kNoteColumns - 1 - textOf(right[0]).size(), 7);
    const QStringList labels = columnLabels(trace, step, room);
    const QString indent(columnWidthOf(labels, room) + 1, u' ');
    const qsizetype shapeWidth = std::max<qsizetype>(textOf(left[0]).size(), 5) + 1;
    const bool isSideBySide = !trace.plan() && indent.size() + shapeWidth + textOf(right[0]).size() <= kNoteColumns;

    NoteSection section{!trace.hasOneShape()       ? QObject::tr("Loops over %1").arg(qTuple(trace.shape()))
                        : trace.reads().size() > 1 ? QObject::tr("Broadcast")
                                                   : QObject::tr("Layout")};
    const auto addTable = [&](const QString& heading, const std::function<Spans(int)>& entryOf) {
        section.rows.push_back(NoteRow::code({{indent + heading, theme().muted}}));
        for (int row = 0; row < labels.size(); ++row) {
            const Spans spans = Spans{{rowHeading({}, labels[row], indent.size() - 1)}} + entryOf(row);
            // The accesses of a block to one tensor often move alike.
            const auto isSame = [&](const NoteRow& other) { return textOf(other.spans) == textOf(spans); };
            if (trace.loop() == nullptr || std::ranges::none_of(section.rows, isSame))
                section.rows.push_back(NoteRow::code(spans));
        }
    };
    if (trace.loop() != nullptr) {
        QStringList counters;
        for (const AxisTag& loop : trace.axes()) counters << qText(loop.name);
        addTable(QObject::tr("strides of %1").arg(counters.join(", ")), [&](int row) { return right[row]; });
    } else if (isSideBySide) {
        const Spans padding{{QString(shapeWidth - textOf(left[0]).size(), u' ')}};
        addTable(QObject::tr("shape").leftJustified(shapeWidth) + QObject::tr("strides"),
                 [&](int row) { return left[row] + padding + right[row]; });
    } else {
        addTable(QObject::tr("shape"), [&](int row) { return left[row]; });
        if (!trace.plan()) addTable(QObject::tr("strides"), [&](int row) { return right[row]; });
    }
    for (int participant = 0; participant < trace.participantCount(); ++participant) {
        for (const Lookup& lookup : trace.participantAt(participant).port.lookups) {
            section.say(QObject::tr("%1 indexes axis %2 of %3, whose stride is %4.")
                            .arg(labels[lookup.port].trimmed(), QString::number(lookup.axis),
                                 labels[participant].trimmed(), qText(signedText(lookup.stride))));
        }
    }
    if (const std::optional<Participant>& result = trace.written()) {
        if (result->isReshaped) {
            section.say(QObject::tr("The loops fill the storage of %1, which then has the shape %2.")
                            .arg(labels.back().trimmed(), qTuple(result->own.shape())));
        }
        if (!trace.before() && result->own.fill.toDouble() != 0)
            section.say(QObject::tr("A blank cell holds the fill, %1.").arg(qText(result->own.fill.text())));
    }
    if (trace.plan()) {
        section.say(QObject::tr("Walked band by band, through %1. Addresses are local: band:index.")
                        .arg(qCount(trace.plan()->leafCount(), "band")),
                    theme().muted);
    }
    return section;
}

NoteSection pieceNotes(const Moment& moment, const std::function<void(Index)>& goTo) {
    constexpr int kListedPieces = 6;
    const Trace& trace = moment.trace();
    const auto count = static_cast<int>(trace.pieces().size());
    const int current = trace.pieceAt(moment.step.step);
    const int first = std::clamp(current - kListedPieces / 2, 0, std::max(count - kListedPieces, 0));
    NoteSection section{qCount(count, "piece")};
    for (int number = first; number < std::min(first + kListedPieces, count); ++number) {
        const Piece& piece = trace.pieces()[number];
        NoteRow& row = section.rows.emplace_back(NoteRow::code(
            {{QStringLiteral("%1 ").arg(number), theme().muted},
             {qText(sliceText(piece)) + " ← " + qText(indexableLabel(trace.readOfPiece(number).label))}}));
        if (number == current) row.highlight = theme().read;
        if (countOf(piece.extents) > 0)
            row.onClick = [goTo, position = moment.walk->positionOfStep(piece.firstStep)] { goTo(position); };
    }
    return section;
}

NoteSection mappingNotes(const Moment& moment, int participant, const Operation& permutation) {
    const Tensor& input = permutation.operands.front().tensor;
    const Tensor& output = *permutation.result;
    const Coordinate own = moment.trace().participantAt(participant).port.ownCoordinate(moment.step.coordinate);
    const Result<Mapping> mapping =
        mappingOf(flatIndexOf(own, output.shape()), input.shape(), *permutation.permutation);
    if (!mapping) return {};

    const qsizetype room =
        kNoteColumns - std::ssize(std::string_view("coordinate in   ")) - qTuple(output.shape()).size();
    const auto brief = [room](const std::string& label, const QString& otherwise) {
        return std::ssize(label) <= std::max<qsizetype>(room, 7) ? qText(label) : otherwise;
    };
    const QString result = brief(moment.trace().participantAt(participant).label, QObject::tr("view"));
    const QString source = brief(permutation.operands.front().label, QObject::tr("source"));
    NoteSection section{QObject::tr("Where %1 comes from").arg(textOf(cellName(moment, participant)))};
    const auto add = [&](const QString& wording, const QString& label, const Spans& value) {
        const QString name = wording.arg(label.leftJustified(std::max(result.size(), source.size()) + 2));
        section.rows.push_back(NoteRow::code(Spans{{name}} + value));
        section.rows.back().cell = CellRef::at(output, own);
    };
    add(QObject::tr("flat index in %1"), result, {{qGrouped(mapping->outputFlat)}});
    add(QObject::tr("coordinate in %1"), result, tupleSpans(mapping->output, output.axes));
    add(QObject::tr("coordinate in %1"), source, tupleSpans(mapping->input, input.axes));
    add(QObject::tr("flat index in %1"), source, {{qGrouped(mapping->inputFlat)}});
    return section;
}

NoteSection accessLogNotes(const Moment& moment, const std::function<void(Index, int)>& goTo) {
    const Trace& trace = moment.trace();
    const qsizetype digits = QString::number(moment.position).size();
    // A long number stands once above its accesses.
    const bool isLong = digits > 4;
    const Index steps = std::max<Index>(kLoggedAccesses / (trace.participantCount() + (isLong ? 1 : 0)), 2);
    NoteSection section{QObject::tr("Access log")};
    for (Index position = std::max<Index>(moment.position - steps + 1, 0); position <= moment.position; ++position) {
        const bool isCurrent = position == moment.position;
        const Moment logged = isCurrent ? moment : Moment{moment.walk, position, moment.walk->at(position)};
        const qsizetype room = kNoteColumns - kLogEntryColumns - (isLong ? 1 : digits + 2);
        const QStringList labels = columnLabels(trace, logged.step.step, room);
        if (isLong)
            section.rows.push_back(NoteRow::code({{QObject::tr("step %1").arg(qGrouped(position)), theme().muted}}));
        const QString number = isLong ? QString() : QString::number(position).rightJustified(digits) + u' ';
        for (int participant = 0; participant < trace.participantCount(); ++participant) {
            if (logged.accessOf(participant) == nullptr) break;
            const QString heading = rowHeading(number, labels[participant], columnWidthOf(labels, room));
            NoteRow& row = section.rows.emplace_back(logRow(logged, participant, heading));
            if (isCurrent && moment.access.value_or(participant) == participant)
                row.highlight = moment.markOf(participant);
            row.onClick = [goTo, position, participant] { goTo(position, participant); };
        }
    }
    return section;
}

std::vector<NoteSection> runNotes(const Moment& moment, const Evaluation& evaluation) {
    const RunOrder& run = *moment.walk->run();
    const Pass& pass = run.pass();
    const LoopPlan& loop = run.loopAt(moment.position);
    NoteSection strides{QObject::tr("Strides in those loops")};
    for (int operand = 0; operand < loop.operandCount(); ++operand) {
        const QString name = operand == 0 ? moment.labelOf(moment.trace().participantCount() - 1)
                                          : inputName(moment, pass.inputs[operand - 1], evaluation);
        const QString how = operand > 0                          ? qText(nameOf(loop.readingOf(operand)))
                            : moment.trace().formula().reduces() ? QObject::tr("reduced")
                                                                 : QObject::tr("written");
        strides.rows.push_back(
            NoteRow::code({{name + u' ' + qTuple(loop.walkOf(operand).strides) + u' '}, {how, theme().muted}}));
    }
    NoteSection program{QObject::tr("Each block runs")};
    for (const std::string& instruction : pass.listing())
        program.rows.push_back(NoteRow::code(QStringLiteral("%1. ").arg(program.rows.size() + 1) + qText(instruction)));
    if (program.rows.empty())
        program.rows.push_back(
            NoteRow::code(pass.inputs.empty() ? qText(moment.walk->operation().name) : QObject::tr("copy")));
    if (!pass.fused.empty()) {
        program.say(QObject::tr("%1 fused into this pass, and never stored.")
                        .arg(qCount(std::ssize(pass.fused), "inner operation")),
                    theme().muted);
    }
    return {loopNotes(moment), std::move(strides), std::move(program)};
}

}  // namespace stridescope
