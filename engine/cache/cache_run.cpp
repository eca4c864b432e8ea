#include "engine/cache/cache_run.h"

#include <algorithm>
#include <chrono>

namespace stridescope {
namespace {

constexpr Index kCurvePoints = 1024;
constexpr Index kRememberedAccesses = 4096;
/// What a moment may replay, beyond filling the cache a few times over.
constexpr Index kLongestReplay = Index{1} << 21;

/// Sets a flag in `missed` for each access.
void touchAll(Cache& cache, std::span<const MemoryAccess> accesses, CacheCounts& counts, std::span<Index> byStream,
              std::vector<std::uint8_t>& missed) {
    missed.assign(accesses.size(), 0);
    Index misses = 0;
    Index evictions = 0;
    for (const MemoryAccess& access : accesses) {
        const Cache::Outcome outcome = cache.touch(cache.lineOf(access.address));
        if (outcome.isHit) continue;
        missed[&access - accesses.data()] = 1;
        ++misses;
        ++byStream[access.stream];
        evictions += outcome.evicted != Cache::kEmpty ? 1 : 0;
    }
    counts = {counts.accesses + std::ssize(accesses), counts.misses + misses, counts.evictions + evictions};
}

/// Returns whether the access missed.
bool remember(CacheMoment& moment, const MemoryAccess& access, bool isOfStep) {
    const Cache::Outcome outcome = moment.cache.touch(moment.cache.lineOf(access.address));
    ++moment.counts.accesses;
    moment.counts.misses += outcome.isHit ? 0 : 1;
    if (outcome.evicted != Cache::kEmpty) {
        ++moment.counts.evictions;
        moment.evicted.insert(outcome.evicted);
    }
    moment.wasHit[access.address] = outcome.isHit;
    moment.latest[access.stream] = access.address;
    if (isOfStep) moment.events.push_back({access, outcome});
    return !outcome.isHit;
}

void findTensorHits(CacheMoment& moment, const AccessOrder& order, const CellTallies& tallies) {
    moment.tensors.reserve(order.tensors().size());
    for (int tensor = 0; tensor < std::ssize(order.tensors()); ++tensor)
        moment.tensors.push_back(tallies.hitsOf(order, tensor, moment.cache));
    for (const auto& [access, outcome] : moment.events) {
        if (std::optional<Coordinate> cell = cellOfAccess(order, access, moment.step))
            moment.tensors[order.streams()[access.stream].owner].marks.push_back({*std::move(cell), outcome.isHit});
    }
}

void findResidency(CacheMoment& moment, const AddressSpace& space) {
    const CacheGeometry& geometry = moment.cache.geometry();
    const auto partOf = [&](const AddressSpace::Place& place) {
        return std::min(static_cast<std::size_t>(space.shareOf(place) * CacheMoment::kParts), CacheMoment::kParts - 1);
    };
    moment.residency.resize(space.regions().size());
    for (Index set = 0; set < geometry.sets(); ++set) {
        for (const Cache::Line line : moment.cache.linesOf(set)) {
            AddressSpace::Place place = space.placeOf(line * geometry.lineBytes);
            const std::size_t first = partOf(place);
            place.byte = std::min(place.byte + geometry.lineBytes, space.regions()[place.region].bytesOf(place.leaf));
            for (std::size_t part = first; part <= partOf(place); ++part) moment.residency[place.region].set(part);
        }
    }
}

}  // namespace

Result<CacheRun> runCache(const AccessOrder& order, const CacheGeometry& geometry, RunControl& control,
                          const CacheRunOptions& options) {
    using Clock = std::chrono::steady_clock;
    const Index steps = std::min(order.steps(), options.maxSteps);
    const Index stepsPerPoint = std::max<Index>(ceilDivide(steps, kCurvePoints), 1);
    Cache cache(geometry);
    CellTallies tallies(order);
    std::optional<MissClassifier> classifier;
    if (options.analyses) classifier.emplace(order, geometry);
    std::vector<std::uint8_t> missed;
    const Index snapshots = options.snapshotBytes / (cache.footprint() + tallies.footprint());
    const Index pointsPerSnapshot = std::max(ceilDivide(kCurvePoints, std::max<Index>(snapshots, 1)),
                                             ceilDivide(kRememberedAccesses, stepsPerPoint));
    CacheRun run{.curve = {{}}, .missesByStream = std::vector<Index>(order.streams().size())};
    CacheCounts counts;
    auto reported = Clock::now();
    const auto nextPoint = [&] { return run.steps() + std::min(stepsPerPoint, steps - run.steps()); };
    const auto addPoint = [&] {
        control.advance(nextPoint() - run.steps());
        run.curve.push_back({nextPoint(), counts});
        if (snapshots > 0 && (std::ssize(run.curve) - 1) % pointsPerSnapshot == 0)
            run.snapshots.push_back(
                {run.curve.back(), std::make_shared<Cache>(cache), std::make_shared<CellTallies>(tallies)});
        if (!options.onProgress || Clock::now() - reported < std::chrono::milliseconds(150)) return;
        if (classifier) run.analysis = classifier->analysis();
        options.onProgress(run);
        reported = Clock::now();
    };
    order.feed(0, order.accessesBefore(steps), [&](std::span<const MemoryAccess> batch) {
        while (!batch.empty()) {
            const Index untilPoint = order.accessesBefore(nextPoint()) - counts.accesses;
            const Index taken = std::min(untilPoint, std::ssize(batch));
            touchAll(cache, batch.first(taken), counts, run.missesByStream, missed);
            if (classifier) classifier->add(batch.first(taken), missed);
            if (snapshots > 0) tallies.add(order, batch.first(taken), missed);
            batch = batch.subspan(taken);
            if (taken == untilPoint) addPoint();
        }
        return !control.isCancelled();
    });
    TRY(control.check());
    // A step that fails at once makes no access.
    while (run.steps() < steps) addPoint();
    if (classifier) run.analysis = classifier->analysis();
    return run;
}

Result<CacheMoment> cacheMomentAt(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun* run,
                                  Index step, std::optional<int> accesses, RunControl& control) {
    const Index ownFirst = order.accessesBefore(step);
    const Index end = ownFirst + std::min<Index>(order.accessesBefore(step + 1) - ownFirst, accesses.value_or(1 << 30));
    const Index rememberedFirst = std::max<Index>(ownFirst - kRememberedAccesses, 0);
    const CacheRun::Snapshot* start = nullptr;
    for (const CacheRun::Snapshot& snapshot : run ? std::span(run->snapshots) : std::span<const CacheRun::Snapshot>()) {
        if (snapshot.point.counts.accesses <= rememberedFirst) start = &snapshot;
    }
    Index first = start ? start->point.counts.accesses : 0;
    const Index longest = kLongestReplay + 4 * geometry.lines();
    const bool isExact = ownFirst - first <= longest || (run && step < run->steps());

    CacheMoment moment{step, start && isExact ? *start->cache : Cache(geometry)};
    moment.latest.resize(order.streams().size());
    if (!isExact) {
        moment.since = order.stepOf(ownFirst - longest / 8);
        first = order.accessesBefore(moment.since);
    } else if (start) {
        moment.counts = start->point.counts;
    }
    CellTallies tallies = start && isExact ? *start->tallies : CellTallies(order);
    std::vector<Index> byStream(order.streams().size());
    std::vector<std::uint8_t> missed;
    order.feed(first, end, [&](std::span<const MemoryAccess> batch) {
        const Index forgotten = std::clamp<Index>(rememberedFirst - first, 0, std::ssize(batch));
        touchAll(moment.cache, batch.first(forgotten), moment.counts, byStream, missed);
        first += forgotten;
        for (const MemoryAccess& access : batch.subspan(forgotten))
            missed.push_back(remember(moment, access, first++ >= ownFirst) ? 1 : 0);
        tallies.add(order, batch, missed);
        return !control.isCancelled();
    });
    TRY(control.check());
    findResidency(moment, order.space());
    findTensorHits(moment, order, tallies);
    return moment;
}

std::optional<Index> nextMissAfter(const AccessOrder& order, const CacheMoment& moment, RunControl& control) {
    Cache cache = moment.cache;
    const Index ownEnd = order.accessesBefore(moment.step + 1);
    Index next = order.accessesBefore(moment.step) + std::ssize(moment.events);
    std::optional<Index> found;
    order.feed(next, order.count(), [&](std::span<const MemoryAccess> batch) {
        for (auto access = batch.begin(); access != batch.end() && !found; ++access, ++next) {
            if (!cache.touch(cache.lineOf(access->address)).isHit && next >= ownEnd) found = order.stepOf(next);
        }
        return !found && !control.isCancelled();
    });
    return found;
}

}  // namespace stridescope
