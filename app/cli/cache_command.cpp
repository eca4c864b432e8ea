#include "app/cli/sheet.h"
#include "engine/cache/miss_cause.h"
#include "engine/cache/sweep.h"
#include "engine/core/text.h"
#include "engine/ops/loop_runner.h"

namespace stridescope::cli {
namespace {

void addKinds(Json& json, const MissKinds& kinds) {
    json["compulsory"] = kinds.compulsory;
    json["capacity"] = kinds.capacity;
    json["conflict"] = kinds.conflict;
    if (kinds.unclassified > 0) json["unclassified"] = kinds.unclassified;
}

std::string kindsText(const MissKinds& kinds) {
    return fmt::format("{} compulsory, {} capacity, {} conflict{}", groupedText(kinds.compulsory),
                       groupedText(kinds.capacity), groupedText(kinds.conflict),
                       kinds.unclassified > 0 ? fmt::format(", {} unclassified", groupedText(kinds.unclassified)) : "");
}

Json cacheJsonOf(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun& run) {
    const CacheCounts& counts = run.counts();
    Json json{{"accesses", counts.accesses},
              {"misses", counts.misses},
              {"hits", counts.hits()},
              {"evictions", counts.evictions},
              {"streams", Json::array()}};
    for (std::size_t k = 0; k < order.streams().size(); ++k) {
        const AccessOrder::Stream& stream = order.streams()[k];
        json["streams"].push_back(
            {{"name", stream.label}, {"write", stream.isWrite}, {"misses", run.missesByStream[k]}});
        if (!order.isAsWritten() || order.steps() == 0) continue;
        Json& moved = json["streams"].back()["bytes_per_step"] = Json::array();
        for (const std::optional<Index>& bytes : order.bytesMoved(static_cast<int>(k)))
            moved.push_back(bytes ? Json(*bytes) : Json());
    }
    addKinds(json, run.analysis.total());
    json["tensors"] = Json::array();
    for (std::size_t k = 0; k < order.tensors().size(); ++k) {
        json["tensors"].push_back({{"name", order.tensors()[k].label}, {"misses", run.analysis.byTensor[k].total()}});
        addKinds(json["tensors"].back(), run.analysis.byTensor[k]);
    }
    json["loops"] = Json::array();
    for (int loop = 0; loop < std::ssize(order.trace().shape()); ++loop)
        json["loops"].push_back(loopNameOf(order.trace(), loop));
    json["cause"] = missCauseOf(order, geometry, run).text();
    return json;
}

void printCacheRun(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun& run) {
    const CacheCounts& counts = run.counts();
    fmt::print("{}: {}, {} ({:.2f}%), {}\n", countText(counts.accesses, "access", "accesses"),
               countText(counts.hits(), "hit"), countText(counts.misses, "miss", "misses"), 100 * counts.missRate(),
               countText(counts.evictions, "eviction"));
    for (std::size_t k = 0; k < order.streams().size(); ++k) {
        const AccessOrder::Stream& stream = order.streams()[k];
        fmt::print("  {} {}: {}\n", stream.isWrite ? "writing" : "reading", printable(stream.label),
                   countText(run.missesByStream[k], "miss", "misses"));
    }
    fmt::print("By kind: {}\n", kindsText(run.analysis.total()));
    for (std::size_t k = 0; k < order.tensors().size(); ++k)
        fmt::print("  {}: {}\n", printable(order.tensors()[k].label), kindsText(run.analysis.byTensor[k]));
    fmt::print("{}\n", printable(missCauseOf(order, geometry, run).text()));
}

Json trialJsonOf(const Trial& trial) {
    Json json{{"name", trial.variant.label}, {"text", trial.variant.text}};
    if (trial.variant.tileSize) json["tile"] = *trial.variant.tileSize;
    if (!trial.refusal.empty()) {
        json["refused"] = trial.refusal;
        return json;
    }
    json["accesses"] = trial.curve.back().counts.accesses;
    json["misses"] = trial.curve.back().counts.misses;
    json["seconds"] = trial.ns ? Json(*trial.ns * 1e-9) : Json();
    json["interpreted"] = trial.isInterpreted;
    return json;
}

Status printSweep(const Subject& subject, Sweep::Over over, const TrialOptions& options, bool asJson) {
    const Sweep sweep = TRY(Sweep::of(*subject.evaluation, *subject.line, over));
    const std::size_t position = *subject.evaluation->positionOf(subject.line->id);
    std::size_t width = 0;
    for (const Sweep::Variant& variant : sweep.variants) width = std::max(width, variant.label.size());
    if (!asJson) {
        fmt::print("In a cache of {}\n{:{}}  {:>16}  {:>13}\n", options.geometry.text(), "", width, "simulated misses",
                   "measured time");
    }
    Json json{{"variants", Json::array()}};
    AnnouncingControl control;
    for (const Sweep::Variant& variant : sweep.variants) {
        const Trial trial = TRY(tryVariant(*subject.evaluation, position, variant, options, control));
        json["variants"].push_back(trialJsonOf(trial));
        if (asJson) continue;
        fmt::print("{:{}}  {}\n", printable(variant.label), width,
                   trial.refusal.empty() ? fmt::format("{:>16}  {:>13}", groupedText(trial.curve.back().counts.misses),
                                                       trial.ns ? durationText(*trial.ns) : "not timed")
                                         : "left out. " + printable(trial.refusal));
    }
    if (!sweep.note.empty()) json["note"] = sweep.note;
    if (asJson) printJson(json);
    if (!asJson && !sweep.note.empty()) fmt::print("{}\n", sweep.note);
    if (!asJson && isInterpreted(subject.line->operations.back())) fmt::print("{}\n", kInterpretedNote);
    return {};
}

struct CacheOptions {
    SubjectFlags sheet;
    std::string cache = "32768,64,8";
    std::string order = "written";
    bool allOrders = false;
    bool tileSweep = false;

    std::vector<Flag> flags() {
        return sheet.flags(
            {{"--cache", &cache, "The cache's size, line size and ways (default 32768,64,8)", "BYTES,LINE,WAYS"},
             {"--order", &order, "The order of the accesses (default written)", "written|run"},
             {"--all-orders", &allOrders, "Simulate and time each order of a for block's loops"},
             {"--tile-sweep", &tileSweep, "Simulate and time a for block with each tile size"}});
    }

    Result<ExitStatus> run() const {
        const CacheGeometry geometry = TRY(CacheGeometry::parse(cache));
        if (order != "written" && order != "run")
            return fail(FailureKind::InvalidArgument, "The order '{}' is neither 'written' nor 'run'.", order);
        if (allOrders && tileSweep)
            return fail(FailureKind::InvalidArgument, "Give either --all-orders or --tile-sweep, and not both.");
        const Worksheet worksheet = TRY(sheet.worksheet());
        const EvaluationPtr evaluation = TRY(AnnouncingControl().evaluate(worksheet));
        printAssumptions(*evaluation);
        const Subject subject = TRY(sheet.subjectIn(evaluation));
        if (subject.operation == nullptr) return subject.finish(sheet.json);
        if (allOrders || tileSweep) {
            TRY(printSweep(subject, allOrders ? Sweep::Over::Orders : Sweep::Over::TileSizes, {geometry}, sheet.json));
            return subject.finish(sheet.json);
        }

        AccessOrder accesses = TRY(order == "run" ? AccessOrder::asRun(*subject.operation, geometry.bytes)
                                                  : AccessOrder::asWritten(*subject.operation, geometry.bytes));
        accesses.nameStreams(*subject.evaluation);
        AnnouncingControl control;
        const CacheRun run = TRY(runCache(accesses, geometry, control, {.analyses = true}));
        if (sheet.json) {
            printJson(cacheJsonOf(accesses, geometry, run));
        } else {
            fmt::print("The {} order, in a cache of {}\n", order, geometry.text());
            printCacheRun(accesses, geometry, run);
        }
        return subject.finish(sheet.json);
    }
};

}  // namespace

Command cacheCommand() {
    return commandOf<CacheOptions>("cache", "Count the hits and misses of an operation in a set-associative LRU cache");
}

}  // namespace stridescope::cli
