#include "widgets/cache/cache_notes.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/ops/loop_runner.h"
#include "widgets/cache/miss_curves.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// The most accesses that are listed. A fused pass may have hundreds.
constexpr std::size_t kMaxListedAccesses = 4;

std::size_t listedTensors(const AccessOrder& order) {
    return std::min<std::size_t>(order.tensors().size(), 8);
}

QString shortLabelOf(const AccessOrder::Stream& stream) {
    constexpr int kLongest = 14;
    return ellipsized(qText(stream.label), kLongest);
}

const AccessOrder::Stream& firstStreamOf(const AccessOrder& order, int region) {
    return *std::ranges::find(order.streams(), region, &AccessOrder::Stream::region);
}

NoteSection stepNotes(const CachePicture& picture) {
    const Cache& cache = picture.moment.cache;
    const CacheGeometry& geometry = cache.geometry();
    NoteSection section{QObject::tr("This step")};
    for (const auto& [access, outcome] : picture.moment.events) {
        if (section.rows.size() >= 2 * kMaxListedAccesses) break;
        const AccessOrder::Stream& stream = picture.order->streams()[access.stream];
        const Index byte = picture.order->space().placeOf(access.address).byte;
        const Index size = sizeOf(stream.tensor.dtype);
        NoteRow row = NoteRow::code(Spans{outcomeSign(outcome.isHit),
                                          {QObject::tr(" %1 %2·%3 = byte %4")
                                               .arg(shortLabelOf(stream), QString::number(byte / size),
                                                    QString::number(size), QString::number(byte))}});
        row.cell = cellAt(*picture.order, access.address);
        section.rows.push_back(row);
        row.spans = {{QObject::tr("  line %1 mod %2 = set %3")
                          .arg(byte / geometry.lineBytes)
                          .arg(geometry.sets())
                          .arg(cache.setOf(cache.lineOf(access.address))),
                      theme().muted}};
        section.rows.push_back(row);
    }
    return section;
}

NoteSection countNotes(const CacheMoment& moment) {
    const CacheCounts& counts = moment.counts;
    NoteSection section{
        moment.since == 0 ? QObject::tr("So far") : QObject::tr("Since step %1").arg(qGrouped(moment.since)),
        {NoteRow::prose(qText(countText(counts.accesses, "access", "accesses"))),
         {{outcomeSign(true), {' ' + qCount(counts.hits(), "hit")}}},
         {{outcomeSign(false),
           {QObject::tr(" %1 (%2)")
                .arg(qText(countText(counts.misses, "miss", "misses")), percentText(counts.missRate()))}}},
         NoteRow::prose(qCount(counts.evictions, "eviction"))}};
    if (moment.since > 0) {
        section.say(QObject::tr("The simulation has not come this far, so the cache was started empty at that step."),
                    theme().muted);
    }
    return section;
}

/// A column of a table, with its heading first.
using NoteColumn = Spans;

/// Adds a table. Columns that do not fit beside the others go into further tables below.
void addTable(NoteSection& section, const NoteColumn& names, const std::vector<NoteColumn>& columns) {
    constexpr qsizetype kCharacters = 31;
    const auto longest = [](const NoteColumn& column) {
        return std::ranges::max(column, {}, [](const Span& cell) { return cell.text.size(); }).text.size();
    };
    qsizetype used = kCharacters;
    for (const NoteColumn& column : columns) {
        const qsizetype width = longest(column) + 2;
        if (used + width > kCharacters) {
            used = longest(names);
            for (Span name : names) {
                name.text = name.text.leftJustified(used);
                section.rows.push_back(NoteRow::code(Spans{name}));
            }
        }
        used += width;
        for (std::size_t row = 0; row < column.size(); ++row) {
            Span& cell = section.rows[section.rows.size() - column.size() + row].spans.emplace_back(column[row]);
            cell.text = cell.text.rightJustified(width);
        }
    }
}

Span headingOf(const AccessOrder::AccessedTensor& accessed) {
    constexpr int kLongest = 10;
    return {ellipsized(qText(accessed.label), kLongest), theme().muted};
}

Span loopSpan(const Trace& trace, int loop) {
    return {qText(loopNameOf(trace, loop)), theme().axis(trace.axes()[loop].id), true};
}

NoteSection strideNotes(const CacheRunner& runner, Index step) {
    const AccessOrder& order = runner.order(WalkOrder::AsWritten);
    const MissCause* cause = runner.cause(WalkOrder::AsWritten);
    const Trace& trace = order.trace();
    if (trace.shape().empty()) return {};
    NoteColumn names(1);
    for (int loop = 0; loop < std::ssize(trace.shape()); ++loop) names.push_back(loopSpan(trace, loop));
    std::vector<NoteColumn> columns;
    for (const AccessOrder::AccessedTensor& accessed : std::span(order.tensors()).first(listedTensors(order))) {
        // Streams of one tensor that move alike share a column.
        std::vector<std::vector<std::optional<Index>>> listed;
        for (const int stream : accessed.streams) {
            const auto moved = order.bytesMoved(stream, step);
            if (std::ranges::count(listed, moved) > 0) continue;
            listed.push_back(moved);
            const bool isBlamed = cause != nullptr && cause->loop &&
                                  std::ranges::count(accessed.streams, cause->stream) > 0 &&
                                  order.bytesMoved(cause->stream, step) == moved;
            NoteColumn& column = columns.emplace_back(1, headingOf(accessed));
            for (int loop = 0; loop < std::ssize(moved); ++loop) {
                column.push_back({moved[loop] ? qGrouped(*moved[loop]) : QObject::tr("varies"),
                                  {},
                                  isBlamed && cause->loop == loop});
            }
        }
    }
    NoteSection section{QObject::tr("Bytes moved by one step of")};
    addTable(section, names, columns);
    return section;
}

NoteSection totalNotes(const CacheRunner& runner, WalkOrder which) {
    const CacheRun* run = runner.run(which);
    const AccessOrder& order = runner.order(which);
    if (run == nullptr) return {};
    NoteSection section{!runner.hasRunOrder() ? QObject::tr("Misses in the whole run")
                                              : QObject::tr("Misses %1").arg(runner.nameOf(which))};
    if (run->steps() < order.steps())
        section.title = QObject::tr("Misses in the first %1").arg(qCount(run->steps(), "step"));
    NoteColumn names{{}, {QObject::tr("compulsory")}, {QObject::tr("capacity")}, {QObject::tr("conflict")}};
    const bool hasUnclassified = run->analysis.total().unclassified > 0;
    if (hasUnclassified) names.push_back({QObject::tr("unknown")});
    names.push_back({QObject::tr("all"), {}, true});
    std::vector<NoteColumn> columns;
    for (std::size_t k = 0; k < listedTensors(order); ++k) {
        const MissKinds& kinds = run->analysis.byTensor[k];
        NoteColumn& column = columns.emplace_back(1, headingOf(order.tensors()[k]));
        for (const Index count : {kinds.compulsory, kinds.capacity, kinds.conflict})
            column.push_back({qGrouped(count)});
        if (hasUnclassified) column.push_back({qGrouped(kinds.unclassified)});
        column.push_back({qGrouped(kinds.total()), {}, true});
    }
    addTable(section, names, columns);
    if (const Index more = std::ssize(order.tensors()) - std::ssize(columns); more > 0)
        section.say(QObject::tr("and %1").arg(qCount(more, "more tensor")), theme().muted);
    section.say(
        QObject::tr("%1 of %2 miss.")
            .arg(percentText(run->counts().missRate()), qText(countText(run->counts().accesses, "access", "accesses"))),
        theme().muted);
    if (isInterpreted(runner.operation())) section.say(qText(kInterpretedNote), theme().muted);
    if (runner.times() && !*runner.times()) section.say(qText(runner.times()->error().message), theme().muted);
    return section;
}

NoteSection runOrderNotes(const AccessOrder& order) {
    NoteSection section{QObject::tr("The run order")};
    const Pass* pass = order.pass();
    if (order.trace().loop() != nullptr) {
        section.say(QObject::tr("A for block runs exactly as it is written. It is simulated and timed on one thread."));
        return section;
    }
    if (pass == nullptr) {
        section.say(
            QObject::tr("No kernel walks this, so both orders are the same. A copy of it, or arithmetic on it, has a "
                        "run order of its own."));
        return section;
    }
    const LoopPlan loop = pass->loop(pass->plan ? std::optional(0) : std::nullopt);
    const QString tiles = QObject::tr("%1 × %2").arg(qGrouped(loop.tileRows()), qGrouped(loop.tileColumns()));
    if (loop.productBlocks()) {
        section.say(QObject::tr("Each tile of %1 results packs its rows and columns once, and multiplies them from "
                                "buffers. So it reads a cell once for a tile, and not once for each product.")
                        .arg(tiles));
    } else if (!loop.isTiled()) {
        section.say(
            QObject::tr("It needs no tiles, and goes in blocks of up to %1.").arg(qCount(loop.blockSize(), "cell")));
    } else if (pass->fold) {
        section.say(QObject::tr("It goes in tiles of %1 cells, with a running result for each column, so that it reads "
                                "along memory.")
                        .arg(tiles));
    } else {
        section.say(QObject::tr("It goes in tiles of %1 cells, so that both sides use whole lines.").arg(tiles));
    }
    if (pass->fold && !order.isUniform()) {
        section.say(
            QObject::tr("Running results and buffers are not counted, so each result is written once. A tile's "
                        "accesses are spread evenly over its steps."));
    }
    if (!pass->fused.empty()) {
        section.say(QObject::tr("It also does %1, fused. The written order has only the outermost.")
                        .arg(qCount(std::ssize(pass->fused), "inner operation")));
    }
    if (std::ranges::any_of(order.space().regions(), &AddressSpace::Region::isAlignedCopy))
        section.say(QObject::tr("Aligning the operands is a pass of its own, and counts in neither order."));
    if (pass->passesInTurn > 1) {
        section.say(
            QObject::tr("It took turns with other passes over the same rows. It is simulated and timed alone."));
    }
    if (order.skipsHits()) {
        section.say(
            QObject::tr("The kernels take the hits from the mask's bits, which are not counted. No kernel reads "
                        "them as written, so both measured times are of this one."));
    }
    if (pass->writing == Writing::Streamed)
        section.say(QObject::tr("The CPU writes this result past its cache; in the model, writes allocate."));
    return section;
}

}  // namespace

QColor regionColour(const AccessOrder& order, int region) {
    const std::array reads{theme().read, theme().axis(0), theme().axis(5), theme().axis(6)};
    const AccessOrder::Stream& last = order.streams().back();
    return last.isWrite && last.region == region ? theme().write : reads[region % reads.size()];
}

Span outcomeSign(bool isHit) {
    return {isHit ? "●" : "✕", isHit ? theme().success : theme().failure, true};
}

QString lineName(const CachePicture& picture, Cache::Line line, bool isShort) {
    const Index lineBytes = picture.moment.cache.geometry().lineBytes;
    const AddressSpace& space = picture.order->space();
    const AddressSpace::Place place = space.placeOf(line * lineBytes);
    const bool isBanded = space.regions()[place.region].plan != nullptr;
    const QString label = shortLabelOf(firstStreamOf(*picture.order, place.region));
    const QString number = qGrouped(place.byte / lineBytes);
    if (isShort) return label + (isBanded ? QStringLiteral(" %1:").arg(place.leaf) : " ") + number;
    return isBanded ? QObject::tr("line %1 of band %2 of %3").arg(number, qGrouped(place.leaf), label)
                    : QObject::tr("line %1 of %2").arg(number, label);
}

QString percentText(double share) {
    return QString::number(100 * share, 'g', 3) + '%';
}

std::vector<int> tensorsInSight(const CachePicture& picture, int most) {
    const std::vector<CacheMoment::Event>& events = picture.moment.events;
    const int last = static_cast<int>(picture.order->tensors().size()) - 1;
    const int others = std::min(last, most - 1);
    const bool followsStep = !events.empty() && !picture.order->isUniform();
    const int current = followsStep ? picture.order->streams()[events.front().access.stream].owner : 0;
    std::vector<int> chosen(others + 1);
    std::iota(chosen.begin(), chosen.end(), others > 0 ? std::min(current / others * others, last - others) : 0);
    if (!chosen.empty()) chosen.back() = last;
    return chosen;
}

CellRef cellAt(const AccessOrder& order, std::uint64_t address) {
    const AddressSpace::Place place = order.space().placeOf(address);
    return {order.space().regions()[place.region].tensor.storageId(), order.space().storageByteOf(place)};
}

std::vector<std::uint64_t> addressesOf(const AccessOrder& order, const std::optional<CellRef>& cell) {
    std::vector<std::uint64_t> addresses;
    for (int region = 0; cell && region < std::ssize(order.space().regions()); ++region) {
        if (order.space().regions()[region].tensor.storageId() != cell->storage) continue;
        if (const auto address = order.space().addressOf(region, cell->byte)) addresses.push_back(*address);
    }
    return addresses;
}

QString stepSentenceOf(const CachePicture& picture) {
    const Cache& cache = picture.moment.cache;
    if (picture.moment.events.empty())
        return picture.order->isUniform()
                   ? QObject::tr("This step makes no access that reaches the cache.")
                   : QObject::tr(
                         "This step works from buffers and registers. The accesses of its tile count for other steps.");
    QStringList sentences;
    for (const auto& [access, outcome] : picture.moment.events) {
        if (sentences.size() == kMaxListedAccesses) break;
        const Cache::Line line = cache.lineOf(access.address);
        const QString verb =
            picture.order->streams()[access.stream].isWrite ? QObject::tr("Writing") : QObject::tr("Reading");
        const QString result = outcome.isHit ? QObject::tr("hits")
                               : outcome.evicted == Cache::kEmpty
                                   ? QObject::tr("misses")
                                   : QObject::tr("misses and evicts %1").arg(lineName(picture, outcome.evicted));
        sentences << QStringLiteral("%1 %2 %3.").arg(verb, lineName(picture, line), result);
    }
    return sentences.join(' ');
}

Spans causeSpansOf(const MissCause& cause, const Trace& trace) {
    Spans spans;
    spans.reserve(cause.phrases.size());
    for (const auto& [text, loop] : cause.phrases) spans.push_back(loop ? loopSpan(trace, *loop) : Span{qText(text)});
    return spans;
}

QString sweepRemarkOf(const SweepRunner& sweep, const AccessOrder& order) {
    const auto isRefused = [](const Trial& trial) { return !trial.refusal.empty(); };
    const Index refused = std::ranges::count_if(sweep.trials(), isRefused);
    QStringList remarks{qText(sweep.problem()), qText(sweep.note())};
    if (refused > 0)
        remarks << QObject::tr("Left out: %1 that could change the result.").arg(qCount(refused, "variant"));
    static const Index kOwnCacheBytes = CacheGeometry::ofThisCpu().value_or(CacheGeometry{0}).bytes;
    double bytes = 0;
    for (const AddressSpace::Region& region : order.space().regions()) bytes += static_cast<double>(region.bytesOf(0));
    if (!sweep.trials().empty() && bytes <= static_cast<double>(kOwnCacheBytes))
        remarks << QObject::tr(
            "These tensors fit in this CPU's own L1 cache, so the times do not follow the model's misses.");
    remarks.removeAll(QString());
    return remarks.join(u' ');
}

NoteSection sweepNotesOf(const SweepRunner& sweep) {
    NoteSection section{sweep.over() == Sweep::Over::Orders ? QObject::tr("Orders tried")
                                                            : QObject::tr("Tile sizes tried")};
    NoteColumn names(1);
    std::vector<NoteColumn> columns{{{QObject::tr("misses"), theme().muted}}, {{QObject::tr("time"), theme().muted}}};
    QStringList refused;
    QString reason;
    for (const Trial& trial : sweep.trials()) {
        if (!trial.refusal.empty()) {
            refused << qText(trial.variant.label);
            if (reason.isEmpty()) reason = qText(trial.refusal);
            continue;
        }
        const bool isCurrent = sweep.isCurrent(trial);
        names.push_back({qText(trial.variant.label), {}, isCurrent});
        columns.front().push_back({curveOfTrial(trial).missesText(), {}, isCurrent});
        columns.back().push_back({trial.ns ? qText(durationText(*trial.ns)) : "–", {}, isCurrent});
    }
    if (names.size() > 1) addTable(section, names, columns);
    if (!refused.isEmpty()) section.say(QObject::tr("Left out: %1. %2").arg(refused.join(", "), reason), theme().muted);
    for (const std::string& remark : {sweep.note(), sweep.problem()}) {
        if (!remark.empty()) section.say(qText(remark), theme().muted);
    }
    return section;
}

std::vector<NoteSection> cacheNotesOf(const CacheRunner& runner, WalkOrder which, const CachePicture& picture) {
    // A picture of the operation before may still be on screen.
    const Index step = std::min(picture.moment.step, runner.order(which).steps() - 1);
    return {{QObject::tr("Cache"), {NoteRow::prose(qText(picture.moment.cache.geometry().text()))}},
            strideNotes(runner, step),
            totalNotes(runner, which),
            countNotes(picture.moment),
            stepNotes(picture),
            runOrderNotes(runner.order(WalkOrder::AsRun))};
}

}  // namespace stridescope
