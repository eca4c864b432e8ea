#include "engine/bands/cutting.h"
#include "engine/kernels/block_reader.h"
#include "engine/ops/pass.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class BandsTest : public QObject {
    Q_OBJECT

    static std::vector<Index> rowsOf(const BandPlanPtr& plan) {
        std::vector<Index> rows;
        for (const Band& band : plan ? plan->leaves() : std::vector<Band>()) rows.push_back(band.rows);
        return rows;
    }

    static std::vector<Index> rowsAfter(const std::string& line) {
        return rowsOf(Sheet({"x = arange(16).reshape(8, 2)", "a = bands(x, rows=[3, 5])", "b = bands(x, depth=1)",
                             "c = bands(x, depth=2)", line})
                          .last()
                          .tensor()
                          ->plan());
    }

private Q_SLOTS:
    void geometrySeesImagesChannelsHeightAndWidth() {
        QCOMPARE(Geometry::of({}), (Geometry{1, 1, 1, 1}));
        QCOMPARE(Geometry::of({5}), (Geometry{1, 1, 5, 1}));
        QCOMPARE(Geometry::of({5, 6}), (Geometry{1, 1, 5, 6}));
        QCOMPARE(Geometry::of({2, 3, 4, 5, 6}), (Geometry{6, 4, 5, 6}));
    }

    void cutsEachImage() {
        QCOMPARE(rowsOf(*cutByDepth({2, 1, 7, 1}, 2)), (std::vector<Index>{1, 2, 2, 2, 1, 2, 2, 2}));
        QCOMPARE(rowsOf(*cutByDepth({3}, 1000)), (std::vector<Index>{1, 1, 1}));
        QCOMPARE(rowsOf(*cutByRows({2, 1, 8, 1}, {3, 1, 4})), (std::vector<Index>{3, 1, 4, 3, 1, 4}));
        QCOMPARE(*cutByDepth({4, 0}, 1), nullptr);
        QCOMPARE(cutByRows({4}, {4, 0}).error().kind, FailureKind::InvalidPlan);
        QCOMPARE(cutByRows({4}, {1, 2}).error().kind, FailureKind::InvalidPlan);
        QCOMPARE((*cutByDepth({65'536}, 16))->leafCount(), 65'536);
        QCOMPARE(cutByDepth({65'537}, 17).error().kind, FailureKind::LimitExceeded);
    }

    void eachLeafOwnsItsRowsOfEveryChannel() {
        Dice dice(1);
        for (int round = 0; round < 60; ++round) {
            const Shape shape = dice.shape(5, 5);
            const Sheet sheet({fmt::format("b = bands(arange({}).reshape([{}]), depth={})", countOf(shape),
                                           fmt::join(shape, ","), dice.between(0, 3))});
            const StoragePtr storage = sheet.tensor("b").node->stored();
            const BandPlan& plan = *storage->plan();
            const auto [images, channels, height, width] = plan.geometry();
            Index nextRow = 0;
            for (int leaf = 0; leaf < plan.leafCount(); ++leaf) {
                const auto [first, rows] = plan.leaves()[leaf];
                QCOMPARE(first, std::exchange(nextRow, first + rows));
                QCOMPARE(first / height, (first + rows - 1) / height);
                Index local = 0;
                for (const Coordinate& at : coordinatesOf({channels, rows, width})) {
                    const Index flat = flatIndexOf({first / height, at[0], first % height + at[1], at[2]},
                                                   {images, channels, height, width});
                    QCOMPARE(readCell(*storage->leaves()[leaf], DType::Int64, local), Scalar(flat));
                    QCOMPARE(plan.flatIndexOf({leaf, local}), flat);
                    QCOMPARE(plan.cellOf(flat), (BandCell{leaf, local++}));
                }
            }
            QCOMPARE(nextRow, images * height);
        }
    }

    void theLeftPlanWinsUnlessTheRightHasLessCapacity() {
        const std::vector<Index> halves{4, 4};
        const std::vector<Index> quarters{2, 2, 2, 2};
        QCOMPARE(rowsAfter("a + b"), halves);
        QCOMPARE(rowsAfter("c + b"), quarters);
        QCOMPARE(rowsAfter("x + c"), quarters);
        QCOMPARE(rowsAfter("select(a, c, b)"), quarters);
        QCOMPARE(rowsAfter("select(b, c, a)"), halves);
        QCOMPARE(rowsAfter("2 * sqrt(a)"), (std::vector<Index>{3, 5}));
        QCOMPARE(rowsAfter("bands(a, depth=1)"), halves);
        for (const char* dense : {"select(x, b, 0)", "b + x[0]", "gather(b)", "b.T", "b[1:]"})
            QVERIFY2(rowsAfter(dense).empty(), dense);
    }

    void aWriteGoesToTheBandThatOwnsTheCell() {
        const Sheet sheet({"b = bands(zeros(4, 2, dtype=int8), depth=1)", "b.T[1, 3] = 7"});
        QCOMPARE(sheet.outcome(), "int8 (4, 2) 0 0 0 0 0 0 0 7");
        const StoragePtr before = sheet.line(1).tensor()->node->stored();
        const StoragePtr after = sheet.tensor("b").node->stored();
        QCOMPARE(after->leaves()[0], before->leaves()[0]);
        QCOMPARE(readCell(*after->leaves()[1], DType::Int8, 3).toInteger(), 7);
    }

    void eachOfTheFiveTestsCanKeepARunOnOneThread() {
        const auto tests = [](const Shape& shape, const std::vector<Index>& rows, int workers) {
            return Schedule::of(**cutByRows(shape, rows), ElementCost::forOperands(3), workers, {}).tests();
        };
        QCOMPARE(tests({3, 600, 800}, {300, 300}, 2), (std::array{true, true, true, true, true}));
        QCOMPARE(tests({3, 600, 800}, {300, 300}, 1), (std::array{false, true, true, true, false}));
        QCOMPARE(tests({3, 600, 800}, {600}, 2), (std::array{true, false, true, true, false}));
        QCOMPARE(tests({3, 600, 800}, std::vector<Index>(12, 50), 2), (std::array{true, true, false, true, true}));
        QCOMPARE(tests({3, 600, 200}, {300, 300}, 2), (std::array{true, true, true, false, true}));
        QCOMPARE(tests({3, 600, 800}, {590, 10}, 2), (std::array{true, true, true, true, false}));
    }

    void pricesAlterTheScheduleButNoValue() {
        const std::vector<std::string> lines{"b = bands(randn(2, 3, 40, 50), depth=2)", "r = select(b > 0, b, -b)"};
        const Sheet serial(lines, {.workers = 7});
        const Sheet parallel(lines, {.workers = 7, .schedule = {{.grainNs = 0, .wakeUpNs = 0}, true}});
        QCOMPARE(serial.tensor("r").node->record()->timeline.workers, 1);
        QCOMPARE(parallel.tensor("r").node->record()->timeline.workers, 7);
        QCOMPARE(parallel.tensor("r").node->record()->timeline.tasks.size(), 8U);
        QVERIFY(cellsOf(serial.tensor("r")) == cellsOf(parallel.tensor("r")));
    }
};

STRIDESCOPE_SUITE(BandsTest);

}  // namespace stridescope::testing

#include "bands_test.moc"
