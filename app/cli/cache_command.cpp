#include "app/cli/sheet.h"
#include "engine/cache/miss_cause.h"
#include "engine/core/text.h"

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

struct CacheOptions {
    SubjectFlags sheet;
    std::string cache = "32768,64,8";
    std::string order = "written";

    std::vector<Flag> flags() {
        return sheet.flags(
            {{"--cache", &cache, "The cache's size, line size and ways (default 32768,64,8)", "BYTES,LINE,WAYS"},
             {"--order", &order, "The order of the accesses (default written)", "written|run"}});
    }

    Result<ExitStatus> run() const {
        const CacheGeometry geometry = TRY(CacheGeometry::parse(cache));
        if (order != "written" && order != "run")
            return fail(FailureKind::InvalidArgument, "The order '{}' is neither 'written' nor 'run'.", order);
        const Subject subject = TRY(sheet.subject());
        if (subject.operation == nullptr) return subject.finish(sheet.json);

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
