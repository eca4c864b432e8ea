#include "app/cli/sheet.h"
#include "engine/cache/cache_run.h"
#include "engine/core/text.h"

namespace stridescope::cli {
namespace {

Json cacheJsonOf(const AccessOrder& order, const CacheRun& run) {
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
    }
    return json;
}

void printCacheRun(const AccessOrder& order, const CacheRun& run) {
    const CacheCounts& counts = run.counts();
    fmt::print("{}: {}, {} ({:.2f}%), {}\n", countText(counts.accesses, "access", "accesses"),
               countText(counts.hits(), "hit"), countText(counts.misses, "miss", "misses"), 100 * counts.missRate(),
               countText(counts.evictions, "eviction"));
    for (std::size_t k = 0; k < order.streams().size(); ++k) {
        const AccessOrder::Stream& stream = order.streams()[k];
        fmt::print("  {} {}: {}\n", stream.isWrite ? "writing" : "reading", printable(stream.label),
                   countText(run.missesByStream[k], "miss", "misses"));
    }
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
        const CacheRun run = TRY(runCache(accesses, geometry, control));
        if (sheet.json) {
            printJson(cacheJsonOf(accesses, run));
        } else {
            fmt::print("The {} order, in a cache of {}\n", order, geometry.text());
            printCacheRun(accesses, run);
        }
        return subject.finish(sheet.json);
    }
};

}  // namespace

Command cacheCommand() {
    return commandOf<CacheOptions>("cache", "Count the hits and misses of an operation in a set-associative LRU cache");
}

}  // namespace stridescope::cli
