#include "engine/cache/access_order.h"
#include "engine/ops/block_gatherer.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// The lookups that take many cells at a time. In `arange`, each cell is its own flat index.
class LookupTest : public QObject {
    Q_OBJECT

    static std::vector<Index> integersOf(const Tensor& tensor) {
        std::vector<Index> integers;
        for (const Scalar& cell : cellsOf(tensor)) integers.push_back(cell.toInteger());
        return integers;
    }

    static Gathering gatheringOf(const Tensor& result) { return {result.node->nest().reads.back(), true}; }

private Q_SLOTS:
    void theLabelsSayWhatIsLookedUpAndWhere() {
        const auto last = [](const char* line) { return Sheet({"m = zeros(4, 6)", line}).last().operations.back(); };
        QCOMPARE(last("m[[0, 2]]").operands.front().label, "[0, 2]");
        QCOMPARE(last("m[[1, 3]] = 8").label, "m");
        QCOMPARE(last("m[[1, 3], 0] = 8").label, "m[sliced]");
    }

    void aMaskPicksItsCellsWithoutListingTheirCoordinates() {
        for (const char* share : {"0", "0.001", "0.5", "1"}) {
            const Sheet sheet({"x = arange(7 * 131 * 101, dtype=int32).reshape(7, 131, 101)",
                               fmt::format("m = rand(7, 131, 101) < {}", share), "turned = x.mT.contiguous().mT[m]",
                               "y = x * 0", "y[m] = turned + 1", "r = x[m]"},
                              {.workers = 3});
            const std::vector<Index> mask = integersOf(sheet.tensor("m"));
            std::vector<Index> hits;
            std::vector<Index> written(mask.size());
            for (Index flat = 0; flat < std::ssize(mask); ++flat) {
                if (mask[flat] != 0) written[hits.emplace_back(flat)] = flat + 1;
            }
            QVERIFY(integersOf(sheet.tensor("r")) == hits && integersOf(sheet.tensor("turned")) == hits);
            QVERIFY(integersOf(sheet.tensor("y")) == written);
            QVERIFY(gatheringOf(sheet.tensor("r")).hits != nullptr &&
                    gatheringOf(sheet.tensor("turned")).hits == nullptr);

            const Tensor coordinates = sheet.tensor("r").node->operands()[1];
            QVERIFY(!coordinates.node->stored());
            if (hits.empty()) continue;
            const Index probe = std::ssize(hits) * 2 / 3;
            QCOMPARE(valueAt(coordinates, {probe}).value->toInteger(), hits[probe] / 101 % 131);
            std::ranges::for_each(hits, [](Index& flat) { flat = flat / 101 % 131; });
            QVERIFY(integersOf(coordinates) == hits);
        }
    }

    void theRunOrderOfAMaskReadsNoCoordinates() {
        const Sheet sheet{"x = arange(6).reshape(2, 3)", "x[x > 1]"};
        const Operation& operation = sheet.last().operations.back();
        QCOMPARE(AccessOrder::asWritten(operation, 256)->count(), 4 * 4);
        QCOMPARE(AccessOrder::asRun(operation, 256)->count(), 4 * 2);
    }

    void theHitsOfALongerMaskAreCheckedAsAnyIndices() {
        const Sheet sheet{"x = arange(3)", "x[nonzero(tensor([0, 1, 0, 1]))[0]]"};
        QCOMPARE(sheet.outcome(), "IndexOutOfBounds");
    }

    void rowsAreCopiedWholeAcrossBlocks() {
        for (const Index length : {3, 700, 9001}) {
            const Index rows = 90'000 / length;
            const Sheet sheet({fmt::format("x = arange(2 * {0} * {1}).reshape(2, {0}, {1})", rows, length),
                               fmt::format("i = argsort(rand({}))", rows), "r = x[:, i]",
                               fmt::format("(r == x[:, :1] + i[:, None] * {}).all()", length)},
                              {.workers = 3});
            QCOMPARE(gatheringOf(sheet.tensor("r")).rowLength, length);
            QCOMPARE(sheet.outcome(), "bool () True");
        }
    }

    void streamedLookupsJoinsAndProductsAreWhole() {
        for (const char* line :
             {"r = x[arange(1031)]", "r = x[x >= 0].reshape(x.shape)",
              "r = cat([x[:, :5], x[:, 5:700], x[:, 700:]], 1)",
              "r = stack([x[:, 0], ones(1031, dtype=int64)], 1) @ stack([ones(1033, dtype=int64), x[0]])"}) {
            const Sheet sheet({"x = arange(1031 * 1033).reshape(1031, 1033)", line, "(r == x).all()"}, {.workers = 3});
            QCOMPARE(sheet.tensor("r").node->record()->pass.writing, Writing::Streamed);
            QCOMPARE(sheet.outcome(), "bool () True");
        }
    }

    void aResultOfShortRunsIsNotSaidToBeStreamed() {
        for (const char* line : {"r = stack([x, x], -1)", "r = x.reshape(-1, 4) @ ones(4, 8)"}) {
            const Sheet sheet{"x = ones(1024, 1024)", line};
            QCOMPARE(sheet.tensor("r").node->record()->pass.writing, Writing::Direct);
        }
    }
};

STRIDESCOPE_SUITE(LookupTest);

}  // namespace stridescope::testing

#include "lookup_test.moc"
