#include "engine/cache/miss_cause.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <tuple>

#include "engine/core/text.h"

namespace stridescope {
namespace {

constexpr int kWithinOneStep = -1;

/// How a line comes to be fetched again.
struct RefetchPattern {
    int stream = 0;
    /// The outermost loop that has advanced since the line was last used, and the one that advanced just now.
    int returning = kWithinOneStep;
    int advancing = kWithinOneStep;
};

int outermostChange(const Trace& trace, Index from, Index to) {
    const Coordinate before = trace.coordinateAt(from);
    const Coordinate after = trace.coordinateAt(to);
    const auto differs = std::ranges::mismatch(before, after).in1;
    return differs == before.end() ? kWithinOneStep : static_cast<int>(differs - before.begin());
}

std::optional<RefetchPattern> commonestPattern(const AccessOrder& order, const MissAnalysis& analysis, int tensor) {
    std::map<std::tuple<int, int, int>, int> votes;
    for (const auto& [access, previous, stream] : analysis.refetches) {
        if (order.streams()[stream].owner != tensor) continue;
        const Index step = order.stepOf(access);
        ++votes[{stream, outermostChange(order.trace(), order.stepOf(previous), step),
                 outermostChange(order.trace(), std::max<Index>(step - 1, 0), step)}];
    }
    if (votes.empty()) return std::nullopt;
    const auto [stream, returning, advancing] =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    return RefetchPattern{stream, returning, advancing};
}

class CauseWriter {
public:
    CauseWriter(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun& run)
        : order_(order), geometry_(geometry), analysis_(run.analysis), isWhole_(run.steps() == order.steps()) {
        if (!isWhole_) say(fmt::format("in the first {}, ", countText(run.steps(), "step")));
    }

    MissCause write() && {
        const MissKinds all = analysis_.total();
        if (all.total() == 0) {
            say("nothing reaches the cache");
        } else if (all.unclassified > all.total() / 2) {
            say("too many lines are touched to tell the first access to each from later ones");
        } else if (all.capacity + all.conflict <= all.total() / 10) {
            sayCompulsory(all);
        } else {
            sayRefetched();
        }
        say(".");
        // Every wording starts with a word of its own, and never with a name.
        char& first = cause_.phrases.front().text.front();
        first = static_cast<char>(first - 'a' + 'A');
        return std::move(cause_);
    }

private:
    void say(std::string text) { cause_.phrases.push_back({std::move(text)}); }
    void sayName(int loop) { cause_.phrases.push_back({loopNameOf(order_.trace(), loop), loop}); }

    void sayLoop(int loop) {
        const Trace& trace = order_.trace();
        const bool isInner = std::all_of(trace.shape().begin() + loop + 1, trace.shape().end(),
                                         [](Index extent) { return extent == 1; });
        say(fmt::format("the {}loop {}", isInner ? "inner " : "", trace.axes()[loop].name.empty() ? "over " : ""));
        sayName(loop);
    }

    void sayMove(int stream, int loop, Index bytes) {
        cause_.stream = stream;
        cause_.loop = loop;
        sayLoop(loop);
        say(fmt::format(" moves {} by {}", order_.tensors()[order_.streams()[stream].owner].label,
                        countText(std::abs(bytes), "byte")));
    }

    template <typename Count>
    int tensorWithMost(Count count) const {
        return static_cast<int>(std::ranges::max_element(analysis_.byTensor, {}, count) - analysis_.byTensor.begin());
    }

    void sayCompulsory(const MissKinds& all) {
        const bool isEvery = all.compulsory == all.total();
        say(isEvery ? "every miss is compulsory: "
                    : fmt::format("most misses are compulsory, {} of {}: ", groupedText(all.compulsory),
                                  groupedText(all.total())));
        const int stream = order_.tensors()[tensorWithMost(&MissKinds::total)].streams.front();
        const auto moved = order_.isAsWritten() ? order_.bytesMoved(stream) : std::vector<std::optional<Index>>();
        for (int loop = static_cast<int>(moved.size()) - 1; loop >= 0 && moved[loop]; --loop) {
            if (*moved[loop] == 0 || order_.trace().shape()[loop] == 1) continue;
            sayMove(stream, loop, *moved[loop]);
            say(", and ");
            break;
        }
        say(isEvery ? "no cache line is fetched twice" : "few cache lines are fetched twice");
        if (isEvery && isWhole_ && !order_.trace().failure()) say(", so no order has fewer misses");
    }

    void sayRefetched() {
        const int tensor = tensorWithMost([](const MissKinds& kinds) { return kinds.capacity + kinds.conflict; });
        const MissKinds& kinds = analysis_.byTensor[tensor];
        const bool isConflict = kinds.conflict > kinds.capacity;
        const std::string& label = order_.tensors()[tensor].label;
        const auto pattern = order_.isAsWritten() ? commonestPattern(order_, analysis_, tensor) : std::nullopt;
        const std::optional<Index> bytes = pattern && pattern->advancing != kWithinOneStep
                                               ? order_.bytesMoved(pattern->stream)[pattern->advancing]
                                               : Index{0};
        const char* const fate =
            isConflict ? "other lines of their sets have evicted them" : "the cache is too small to keep them";
        if (!pattern) {
            say(fmt::format("the {} returns to cache lines of {}, but {}", order_.isAsWritten() ? "walk" : "run order",
                            label, fate));
        } else if (pattern->returning == kWithinOneStep) {
            say(fmt::format("one step uses a cache line of {} twice, and its other accesses evict it in between",
                            label));
        } else if (bytes && std::abs(*bytes) >= geometry_.lineBytes && pattern->advancing > pattern->returning) {
            sayLongStride(*pattern, std::abs(*bytes), isConflict);
        } else {
            if (!bytes && !order_.trace().plan()) say("through its indices, ");
            sayLoop(pattern->returning);
            say(fmt::format(" returns to the same cache lines of {}, but {}", label, fate));
        }
        say(fmt::format(" ({})", isConflict ? countText(kinds.conflict, "conflict miss", "conflict misses")
                                            : countText(kinds.capacity, "capacity miss", "capacity misses")));
    }

    void sayLongStride(const RefetchPattern& pattern, Index bytes, bool isConflict) {
        sayMove(pattern.stream, pattern.advancing, bytes);
        say(", so each of its steps needs another cache line, and those ");
        const Index sets = geometry_.sets();
        const Index used = bytes % geometry_.lineBytes == 0 ? sets / std::gcd(sets, bytes / geometry_.lineBytes) : sets;
        if (isConflict && used < sets) {
            say(fmt::format("crowd into {} of the {} sets", groupedText(used), groupedText(sets)));
            return;
        }
        say("are evicted before ");
        sayName(pattern.returning);
        say(" returns to them");
    }

    const AccessOrder& order_;
    const CacheGeometry& geometry_;
    const MissAnalysis& analysis_;
    bool isWhole_;
    MissCause cause_;
};

}  // namespace

std::string MissCause::text() const {
    std::string joined;
    for (const Phrase& phrase : phrases) joined += phrase.text;
    return joined;
}

MissCause missCauseOf(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun& run) {
    return CauseWriter(order, geometry, run).write();
}

std::string loopNameOf(const Trace& trace, int loop) {
    const std::string& name = trace.axes()[loop].name;
    return name.empty() ? fmt::format("axis {}", loop) : name;
}

}  // namespace stridescope
