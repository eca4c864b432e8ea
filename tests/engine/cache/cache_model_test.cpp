#include <list>
#include <map>
#include <ranges>
#include <set>

#include "engine/cache/cache_run.h"
#include "engine/cache/miss_cause.h"
#include "engine/cache/order_timing.h"
#include "engine/ops/materialize.h"
#include "engine/ops/run.h"
#include "tests/support/access_log.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

using namespace stridescope;
using namespace stridescope::testing;

class CacheModelTest : public QObject {
    Q_OBJECT

    /// A list for each set, with the newest line at its back.
    struct NaiveCache {
        CacheGeometry geometry;
        std::map<std::uint64_t, std::list<std::uint64_t>> sets;
        CacheCounts counts;

        void touch(std::uint64_t address) {
            const std::uint64_t line = address / geometry.lineBytes;
            std::list<std::uint64_t>& set = sets[line % (geometry.bytes / geometry.lineBytes / geometry.ways)];
            ++counts.accesses;
            if (set.remove(line) == 0) ++counts.misses;
            set.push_back(line);
            if (std::ssize(set) <= geometry.ways) return;
            set.pop_front();
            ++counts.evictions;
        }

        bool misses(std::uint64_t address) {
            const Index before = counts.misses;
            touch(address);
            return counts.misses > before;
        }
    };

    static Sheet sheetEndingIn(const std::string& line, int rows = 9) {
        return Sheet{fmt::format("x = rand(2, 3, {}, 20)", rows), "y = rand(20, dtype=float64)",
                     fmt::format("b = bands(x, rows=[{}, {}])", rows * 2 / 9, rows * 7 / 9), "c = bands(x, depth=2)",
                     line};
    }

    static std::vector<std::string> unfusedLines() {
        return {"r = x",
                "r = x.mT[:, ::-1]",
                "r = x.mT.contiguous()",
                "r = x + y",
                "r = x * 2",
                "r = b + c",
                "r = b + y",
                "r = select(b, x, c)",
                "r = gather(b)",
                "r = x.reshape(-1, 40, 3).transpose(0, 1) + 1",
                "r = bands(c, depth=1)",
                "r = b",
                "r = x.mT.sum()",
                "x[:, 1] = y",
                "x[:] = y",
                "b[1] = x[0]",
                "x[0, 0, :9, :9] = x[1, 1, :9, :9].T",
                "r = x.view(uint8) + 1",
                "r = bands(x.mT, depth=1)",
                "r = x.permute(3, 1, 0, 2).astype(float16)"};
    }

    static std::vector<MemoryAccess> accessesOf(const AccessOrder& order, Index first = 0, Index end = kLargestIndex) {
        std::vector<MemoryAccess> all;
        order.feed(first, end, [&](std::span<const MemoryAccess> batch) {
            all.insert(all.end(), batch.begin(), batch.end());
            return true;
        });
        return all;
    }

    static std::vector<std::uint64_t> addressesOf(std::span<const MemoryAccess> accesses) {
        std::vector<std::uint64_t> addresses;
        for (const MemoryAccess& access : accesses) addresses.push_back(access.address);
        return addresses;
    }

    static CacheCounts countsOf(const Sheet& sheet, bool isAsRun) {
        const Operation& operation = sheet.last().operations.back();
        RunControl control;
        return runCache(*(isAsRun ? AccessOrder::asRun : AccessOrder::asWritten)(operation, 32768), {}, control)
            ->counts();
    }

    static std::string causeOf(const Sheet& sheet, const CacheGeometry& geometry) {
        RunControl control;
        const AccessOrder order = *AccessOrder::asWritten(sheet.last().operations.back(), geometry.bytes);
        return missCauseOf(order, geometry, *runCache(order, geometry, control, {.analyses = true})).text();
    }

private Q_SLOTS:
    void kindsAndCellsMatchTwoNaiveCaches() {
        Dice dice(4);
        RunControl control;
        std::vector<std::string> lines = unfusedLines();
        lines.insert(lines.end(),
                     {"r = x[0, 0] @ x[0, 0].T", "r = cat([x, x[:1]])", "r = x[:, [2, 0, 2]]", "r = x.sum(2)",
                      "r = as_strided(y, (5, 4), (2, 3), 0) + 1", "r = y.expand(3, 20) + 1"});
        for (const std::string& line : lines) {
            const Sheet sheet = sheetEndingIn(line);
            CacheGeometry geometry{0, Index{8} << dice.between(0, 3), dice.between(1, 4)};
            geometry.bytes = geometry.lineBytes * geometry.ways * dice.between(1, 8);
            const AccessOrder order = *(dice.oneIn(3) ? AccessOrder::asRun : AccessOrder::asWritten)(
                sheet.last().operations.back(), geometry.bytes);
            NaiveCache naive{geometry};
            NaiveCache full{{geometry.bytes, geometry.lineBytes, geometry.lines()}};
            std::set<std::uint64_t> seen;
            std::vector<MissKinds> kinds(order.tensors().size());
            std::map<std::pair<int, std::uint64_t>, std::pair<Index, Index>> cells;
            for (const MemoryAccess& access : accessesOf(order)) {
                const int owner = order.streams()[access.stream].owner;
                const bool misses = naive.misses(access.address);
                const bool fullMisses = full.misses(access.address);
                const bool isNew = seen.insert(access.address / geometry.lineBytes).second;
                if (misses)
                    ++(isNew ? kinds[owner].compulsory : fullMisses ? kinds[owner].capacity : kinds[owner].conflict);
                ++cells[{owner, access.address}].first;
                cells[{owner, access.address}].second += misses ? 1 : 0;
            }
            const CacheRun run = *runCache(order, geometry, control, {.snapshotBytes = 1 << 20, .analyses = true});
            QVERIFY2(run.analysis.byTensor == kinds, line.c_str());

            const CacheMoment moment = *cacheMomentAt(order, geometry, &run, order.steps() - 1, std::nullopt, control);
            for (int k = 0; k < std::ssize(order.tensors()); ++k) {
                const Tensor& tensor = order.tensors()[k].tensor;
                for (Index flat = 0; flat < tensor.count(); ++flat) {
                    const std::uint64_t address = *order.space().addressOf(
                        order.tensors()[k].region, tensor.layout.addressAt(flat) * sizeOf(tensor.dtype));
                    const TensorHits::Square& square = moment.tensors[k].squares[flat];
                    QVERIFY2(std::pair(square.accesses, square.misses) == (cells[{k, address}]), line.c_str());
                    const std::uint64_t held = address / geometry.lineBytes;
                    QCOMPARE(square.line == held, std::ranges::count(naive.sets[held % geometry.sets()], held) > 0);
                }
            }
        }
    }

    void aLargeTensorIsCountedInBlocksAlsoFromASnapshot() {
        const Sheet sheet{"x = zeros(256, 256)", "t = x[::-1].T"};
        RunControl control;
        const AccessOrder order = *AccessOrder::asWritten(sheet.last().operations.back(), kSmallCache.bytes);
        const CacheRun run = *runCache(order, kSmallCache, control, {.snapshotBytes = 1 << 24});
        const TensorHits hits =
            cacheMomentAt(order, kSmallCache, &run, 101 * 256 - 1, std::nullopt, control)->tensors[0];
        QCOMPARE(hits.block, (Shape{2, 2}));
        QCOMPARE(hits.marks.at(0).cell, (Coordinate{100, 255}));
        for (Index square = 0; square < 128 * 128; ++square) {
            const Index row = square / 128;
            QCOMPARE(hits.squares[square].misses, row < 50 ? 4 : row == 50 ? 2 : 0);
            // The last four lines of the one set that this column falls into.
            QCOMPARE(hits.squares[square].line != Cache::kEmpty && row >= 48,
                     row >= 48 && row < 52 && square % 128 >= 126);
        }
    }

    void theSentenceNamesTheLoopAndTheKind() {
        QCOMPARE(
            causeOf(Sheet{"x = zeros(8, 64)"}, kSmallCache),
            "Every miss is compulsory: the inner loop over axis 1 moves x by 4 bytes, and no cache line is fetched "
            "twice, so no order has fewer misses.");
        QCOMPARE(causeOf(Sheet{"x = zeros(8, 64)", "t = x.T"}, kSmallCache),
                 "The inner loop over axis 1 moves t by 256 bytes, so each of its steps needs another cache line, and "
                 "those crowd into 1 of the 8 sets (448 conflict misses).");
        QCOMPARE(causeOf(Sheet{"x = zeros(64, 8)", "t = x.T"}, kSmallCache),
                 "The inner loop over axis 1 moves t by 32 bytes, so each of its steps needs another cache line, and "
                 "those are evicted before axis 0 returns to them (448 capacity misses).");
        QCOMPARE(causeOf(Sheet{"t = zeros(512).expand(3, 512)"}, kSmallCache),
                 "The loop over axis 0 returns to the same cache lines of t, but the cache is too small to keep them "
                 "(128 capacity misses).");
        QCOMPARE(causeOf(Sheet{"x = zeros(64)", "y = x + 1"}, {128, 32, 1}),
                 "The inner loop over axis 0 returns to the same cache lines of x, but other lines of their sets have "
                 "evicted them (56 conflict misses).");
    }

    void piecesAreTimedInBothOrders() {
        RunControl control;
        const Result<OrderTimes> times =
            timeOrders(sheetEndingIn("r = cat([x, x[..., :0], x[..., ::-1]], 3)").last().operations.back(), control);
        QVERIFY(times && times->writtenNs > 0 && times->runNs > 0);
    }

    void theWrittenOrderIsTheTrace() {
        for (const std::string& line : unfusedLines()) {
            const Sheet sheet = sheetEndingIn(line);
            const Trace trace(sheet.last().operations.back());
            const AccessOrder order = *AccessOrder::asWritten(sheet.last().operations.back(), 256);
            const std::vector<MemoryAccess> accesses = accessesOf(order);
            QCOMPARE(std::ssize(accesses), order.count());
            auto next = accesses.begin();
            for (const LogEntry& entry : accessLogOf(trace, 0, trace.total())) {
                const Tensor& tensor = trace.participantAt(entry.participant).tensor;
                if (!trace.participantAt(entry.participant).touchesMemory()) continue;
                const AddressSpace::Place place = order.space().placeOf(next++->address);
                const Index byte = entry.access.address * sizeOf(tensor.dtype);
                QVERIFY2(entry.access.band ? place.leaf == *entry.access.band && place.byte == byte
                                           : order.space().storageByteOf(place) == byte,
                         line.c_str());
                QCOMPARE(order.space().regions()[place.region].bases[place.leaf] % 256, 0U);
                QCOMPARE(order.space().addressOf(place.region, order.space().storageByteOf(place)), next[-1].address);
            }
            QVERIFY(next == accesses.end());
        }
    }

    void theRunOrderMakesTheSameAccesses() {
        for (const std::string& line : unfusedLines()) {
            const Sheet sheet = sheetEndingIn(line);
            const Operation& operation = sheet.last().operations.back();
            std::vector<std::uint64_t> written = addressesOf(accessesOf(*AccessOrder::asWritten(operation, 256)));
            std::vector<std::uint64_t> run = addressesOf(accessesOf(*AccessOrder::asRun(operation, 256)));
            std::ranges::sort(written);
            std::ranges::sort(run);
            QVERIFY2(written == run, line.c_str());
        }
    }

    void anyRangeIsPartOfTheWhole() {
        Dice dice(1);
        for (const std::string line : {"r = x.T + 1", "r = bands(x.T, depth=2)", "r = bands(x, depth=3) * x"}) {
            const Sheet sheet{"x = zeros(700, 150)", line};
            for (const auto make : {AccessOrder::asWritten, AccessOrder::asRun}) {
                const AccessOrder order = *make(sheet.last().operations.back(), 256);
                const std::vector<MemoryAccess> all = accessesOf(order);
                for (int round = 0; round < 8; ++round) {
                    const Index first = dice.between(0, order.count() - 1);
                    const Index count = dice.between(1, std::min<Index>(order.count() - first, 5000));
                    QCOMPARE(addressesOf(accessesOf(order, first, first + count)),
                             addressesOf(std::span(all).subspan(first, count)));
                }
            }
        }
    }

    void countsAndMomentsMatchANaiveCache() {
        Dice dice(2);
        RunControl control;
        for (const std::string& line : unfusedLines()) {
            const Sheet sheet = sheetEndingIn(line, 90);
            QVERIFY2(!sheet.last().failure, line.c_str());
            CacheGeometry geometry{0, Index{4} << dice.between(0, 4), dice.between(1, 5)};
            geometry.bytes = geometry.lineBytes * geometry.ways * dice.between(1, 12);
            const AccessOrder order = *(dice.oneIn(2) ? AccessOrder::asRun : AccessOrder::asWritten)(
                sheet.last().operations.back(), geometry.bytes);
            const CacheRun run = *runCache(order, geometry, control, {.snapshotBytes = 1 << 20});
            const Index step = dice.between(0, order.steps() - 1);
            const CacheMoment moment = *cacheMomentAt(order, geometry, &run, step, std::nullopt, control);
            QCOMPARE(moment.events.size(), order.streams().size());

            NaiveCache naive{geometry};
            std::optional<Index> nextMiss;
            for (const MemoryAccess& access : accessesOf(order)) {
                const CacheCounts before = naive.counts;
                naive.touch(access.address);
                if (!nextMiss && before.accesses >= moment.counts.accesses && naive.counts.misses > before.misses)
                    nextMiss = before.accesses / std::ssize(order.streams());
                if (naive.counts.accesses != order.accessesBefore(step + 1)) continue;
                QVERIFY2(moment.counts == naive.counts, line.c_str());
                for (const auto& [set, lines] : naive.sets)
                    QVERIFY(std::ranges::equal(lines | std::views::reverse, moment.cache.linesOf(set)));
            }
            QVERIFY2(run.counts() == naive.counts, line.c_str());
            QCOMPARE(nextMissAfter(order, moment, control), nextMiss);
        }
    }

    void manyWaysEvictLikeANaiveCache() {
        Dice dice(3);
        for (const Index ways : {1, 2, 3, 12, 64, 1024}) {
            const CacheGeometry geometry{ways * 3 * 16, 16, ways};
            Cache cache(geometry);
            NaiveCache naive{geometry};
            for (int access = 0; access < 20'000; ++access) {
                const auto address = static_cast<std::uint64_t>(dice.between(0, geometry.bytes * 3 / 2));
                const CacheCounts before = naive.counts;
                naive.touch(address);
                QCOMPARE(cache.holds(cache.lineOf(address)), naive.counts.misses == before.misses);
                const Cache::Outcome outcome = cache.touch(cache.lineOf(address));
                QCOMPARE(outcome.isHit, naive.counts.misses == before.misses);
                QCOMPARE(outcome.evicted != Cache::kEmpty, naive.counts.evictions > before.evictions);
            }
            for (const auto& [set, lines] : naive.sets)
                QVERIFY(std::ranges::equal(lines | std::views::reverse, cache.linesOf(set)));
        }
    }

    void tilesSaveMostMissesOfATranspose() {
        const Sheet sheet{"x = zeros(1040, 272)", "c = x.T.contiguous()"};
        QCOMPARE(countsOf(sheet, false).misses, 1040 * 272 / 16 * 17);
        QVERIFY(countsOf(sheet, true).misses < 1040 * 272 / 4);
    }

    void aFusedPassTouchesNoInnerResult() {
        const Sheet sheet{"x = zeros(4096)", "r = x * 2 + x * 3"};
        QCOMPARE(countsOf(sheet, false).accesses, 3 * 4096);
        QVERIFY(countsOf(sheet, true) == (CacheCounts{2 * 4096, 2 * 256, 0}));
    }

    void aRunThatLeavesItsStorageStopsThere() {
        const Sheet sheet{"x = zeros(8)", "r = x + as_strided(x, (8,), (2,), 0)"};
        QCOMPARE(countsOf(sheet, false).accesses, 4 * 3 + 1);
        QCOMPARE(countsOf(sheet, true).accesses, 4 * 3 + 1);
        QCOMPARE(countsOf(Sheet{"as_strided(zeros(8), (2,), (1,), 9)"}, false).accesses, 0);
        QCOMPARE(countsOf(Sheet{"zeros(0, 3) + 1"}, true).accesses, 0);
    }

    void aFarStepIsWarmedUpAndALongRunCanBeCancelled() {
        const Sheet sheet{"r = zeros(1000).expand(10**9, 1000)"};
        const AccessOrder order = *AccessOrder::asWritten(sheet.last().operations.back(), 32768);
        RunControl control;
        const CacheMoment moment = *cacheMomentAt(order, {}, nullptr, order.steps() - 1, std::nullopt, control);
        QVERIFY(moment.since > 0 && moment.events.front().outcome.isHit);
        control.cancel();
        QCOMPARE(runCache(order, {}, control).error().kind, FailureKind::Cancelled);
    }

    void aReductionRunsInMemoryOrderAndOnlyReads() {
        const Sheet sheet{"x = zeros(1040, 272)", "x.T.max()"};
        QVERIFY(countsOf(sheet, false).misses == 1040 * 272);
        QCOMPARE(countsOf(sheet, true).accesses, 1040 * 272);
        QCOMPARE(countsOf(sheet, true).misses, 1040 * 272 / 16);
    }

    void theTimedLoopComputesTheResult() {
        RunControl control;
        const SchedulePolicy policy;
        for (const std::string line :
             {"r = x.mT.contiguous()", "r = x + y", "r = select(x > 0.5, x, y)", "r = b * y"}) {
            const Sheet sheet = sheetEndingIn(line);
            const Tensor result = sheet.tensor("r");
            RunRecord record{Pass::asWritten(*result.node)};
            Run run{*result.node, record, *materializeInputs(*result.node, record.pass, control), 1, control, policy};
            const StoragePtr values = *result.node->recipe().run(run);
            QVERIFY(std::ranges::is_sorted(record.loop.sourceOrder()) && !record.loop.isTiled());
            QCOMPARE(std::memcmp(values->pieceAt(0).data, result.node->stored()->pieceAt(0).data, result.bytes()), 0);
        }
        for (const std::string& line : unfusedLines()) {
            const Result<OrderTimes> times = timeOrders(sheetEndingIn(line).last().operations.back(), control);
            QVERIFY2(times && times->writtenNs > 0 && times->runNs > 0, line.c_str());
        }
    }

    void anImpossibleGeometryIsRefused() {
        QCOMPARE(CacheGeometry::parse("48 KiB,64,12")->sets(), 64);
        for (const char* text : {"", "64,64", "100,32,2", "0,64,8", "96,48,2", "128,32,0", "-128,32,2", "1x,1,1",
                                 "4096M,1,1", "1M,64,2048", "9999999999999M,64,8", "64,4611686018427387904,4"})
            QVERIFY2(!CacheGeometry::parse(text), text);
    }
};

STRIDESCOPE_SUITE(CacheModelTest);
#include "cache_model_test.moc"
