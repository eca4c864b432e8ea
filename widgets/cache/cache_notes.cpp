#include "widgets/cache/cache_notes.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// The most accesses that are listed. A fused pass may have hundreds.
constexpr std::size_t kMaxListedAccesses = 4;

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

NoteSection totalNotes(const CacheRunner& runner, WalkOrder which) {
    const CacheRun* run = runner.run(which);
    const AccessOrder& order = runner.order(which);
    if (run == nullptr || (which == WalkOrder::AsRun && order.pass() == nullptr)) return {};
    NoteSection section{which == WalkOrder::AsRun ? QObject::tr("Misses as run") : QObject::tr("Misses as written")};
    if (run->steps() < order.steps())
        section.say(QObject::tr("In the first %1 steps").arg(qGrouped(run->steps())), theme().muted);
    for (std::size_t k = 0; k < std::min(order.streams().size(), 2 * kMaxListedAccesses); ++k) {
        const AccessOrder::Stream& stream = order.streams()[k];
        const double share = static_cast<double>(run->missesByStream[k]) / std::max<Index>(run->steps(), 1);
        section.say((stream.isWrite ? QObject::tr("writing %1: %2") : QObject::tr("reading %1: %2"))
                        .arg(shortLabelOf(stream), qGrouped(run->missesByStream[k])) +
                    (order.isUniform() ? QStringLiteral(" (%1)").arg(percentText(share)) : QString()));
    }
    return section;
}

NoteSection runOrderNotes(const AccessOrder& order) {
    NoteSection section{QObject::tr("The run order")};
    const Pass* pass = order.pass();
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
    if (pass->writing == Writing::Streamed)
        section.say(QObject::tr("The CPU writes this result past its cache; in the model, writes allocate."));
    return section;
}

}  // namespace

QColor regionColour(const AccessOrder& order, int region) {
    const std::array reads{theme().read, theme().axis(0), theme().axis(5), theme().axis(6)};
    return firstStreamOf(order, region).isWrite ? theme().write : reads[region % reads.size()];
}

QColor orderColour(WalkOrder order) {
    return theme().axis(order == WalkOrder::AsRun ? 0 : 1);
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

std::vector<NoteSection> cacheNotesOf(const CacheRunner& runner, const CachePicture& picture) {
    return {{QObject::tr("Cache"), {NoteRow::prose(qText(picture.moment.cache.geometry().text()))}},
            stepNotes(picture),
            countNotes(picture.moment),
            totalNotes(runner, WalkOrder::AsWritten),
            totalNotes(runner, WalkOrder::AsRun),
            runOrderNotes(runner.order(WalkOrder::AsRun))};
}

}  // namespace stridescope
