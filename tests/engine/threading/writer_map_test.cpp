#include "engine/threading/writer_map.h"

#include "engine/threading/band_explanation.h"
#include "engine/threading/speed_up.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class WriterMapTest : public QObject {
    Q_OBJECT

    static BandRun runOn(int workers, const std::string& target, const std::string& block) {
        Sheet sheet{target, block};
        sheet.worksheet().settings.workers = workers;
        sheet.evaluate();
        return *BandRun::of(sheet.last().operations.back());
    }

    static WriterMap mapOf(const BandRun& run, int bins) {
        RunControl control;
        const std::vector<Index> lines = *sharedCacheLines(*run.operation().result->node, run.workers(), control);
        return *WriterMap::of(run, {run.trace().written()->own.shape(), 1}, bins, bins, lines, control);
    }

    /// Each bin as its block, "." for none and "+" for several; a shared line has letters.
    static std::string textOf(const WriterMap& map) {
        std::string text;
        for (int row = 0; row < map.rows; ++row) {
            if (row > 0) text += '/';
            for (int column = 0; column < map.columns; ++column) {
                const WriterMap::Bin& bin = map.at(row, column);
                const char zero = bin.sharedLine == WriterMap::kNoLine ? '0' : 'a';
                text += bin.hasSeveral ? '+' : bin.block < 0 ? '.' : static_cast<char>(zero + bin.block);
            }
        }
        return text;
    }

private Q_SLOTS:
    void aSheetHasEachCellOnce() {
        for (const Shape& shape : std::vector<Shape>{{}, {7}, {100}, {3, 5}, {5, 2, 3}, {2, 3, 2, 4, 5}}) {
            const CellSheet sheet(shape, 2.5);
            for (const Coordinate& cell : coordinatesOf(shape)) {
                const CellSheet::Place place = sheet.placeOf(cell);
                QVERIFY(place.row < sheet.rows() && place.column < sheet.columns());
                QCOMPARE(sheet.cellAt(place), cell);
            }
        }
    }

    void eachCellHasItsWriter() {
        const std::string rows = "for i in prange(3):\n for k in range(5):\n  for j in range(7):\n   x[i, j] += 1";
        const WriterMap map = mapOf(runOn(2, "x = zeros(3, 8, dtype=float64)", rows), 64);
        QCOMPARE(textOf(map), "0000000./0000000./1111111.");
        QCOMPARE((std::pair(map.at(1, 2).first, map.at(1, 2).last)), (std::pair<Index, Index>(37, 65)));
        QCOMPARE(textOf(mapOf(runOn(2, "x = zeros(3, 8)", rows), 64)), "0000000./0000000./1111111.");
        QCOMPARE(textOf(mapOf(runOn(3, "x = zeros(3, 8)", rows), 64)), "aaaaaaa./bbbbbbb./2222222.");
        QCOMPARE(textOf(mapOf(
                     runOn(2, "x = zeros(2, 4)", "for i in range(2):\n for j in prange(4):\n  x[i, 3 - j] = 1"), 64)),
                 "bbaa/bbaa");
        QCOMPARE(textOf(mapOf(runOn(2, "x = zeros(3)", "for k in prange(4):\n for j in range(2):\n  x[j] += 1"), 64)),
                 "++.");
    }

    void aSampleIsNotFooledByAPeriod() {
        const std::string loops = "for t in prange(2):\n for i in range(2**17):\n  ";
        QCOMPARE(textOf(mapOf(runOn(2, "x = zeros(2**18)", loops + "x[2 * i + t] = 1"), 2)), "++/++");
        QCOMPARE(textOf(mapOf(runOn(2, "x = zeros(2**18)", loops + "x[2**17 * t + i] = 1"), 2)), "00/11");
    }

    void positionsGoBlockByBlock() {
        const BandRun run = runOn(2, "x = zeros(2, 3)", "for i in range(2):\n for j in prange(3):\n  x[i, j] = 1");
        const std::vector<Coordinate> order{{0, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 2}, {1, 2}};
        for (Index position = 0; position < 6; ++position) {
            QCOMPARE(run.coordinateAt(position), order[position]);
            QCOMPARE(run.positionOf(order[position]), position);
        }
    }

    void theSpeedUpOfALoopFollowsItsLargestBlock() {
        const BandRun run = runOn(1, "x = zeros(3, 999)", "for i in prange(3):\n for j in range(999):\n  x[i, j] += 1");
        QVERIFY(std::abs(run.predictedSpeedUp(2, {}, {.wakeUpNs = 0}) - 1.5) < 0.01);
        QVERIFY(std::abs(run.predictedSpeedUp(8, {}, {.wakeUpNs = 0}) - 3) < 0.02);
        RunControl control;
        std::size_t measured = 0;
        QVERIFY(measureSpeedUp(run, {1, 2}, {}, control, [&](const auto& samples) { measured = samples.size(); }));
        QCOMPARE(measured, 2U);
        QCOMPARE(valueAt(*run.operation().result, {2, 5}).value->toDouble(), 1.0);
    }

    void aSerialBlockSaysHowToShareIt() {
        const std::string loops = "for k in range(4):\n for j in range(2):\n  ";
        QVERIFY(explainPlan(runOn(2, "x = zeros(3)", loops + "x[j] += 1")).find("Each j writes") != std::string::npos);
        QVERIFY(explainPlan(runOn(2, "x = zeros(3)", loops + "x[0] += 1")).ends_with("a cell of its own."));
    }
};

STRIDESCOPE_SUITE(WriterMapTest);

}  // namespace stridescope::testing

#include "writer_map_test.moc"
