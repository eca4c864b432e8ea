#include "engine/traversal/loop_plan.h"
#include <QTest>

#include "engine/traversal/broadcast.h"
#include "tests/support/dice.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class LoopPlanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void mergesWhatEveryOperandWalksAsOne() {
        const Shape shape{8, 1, 5, 6, 7};
        const LoopPlan plan({{Layout::rowMajor(shape), 4}, {broadcastLayout(Layout::rowMajor({5, 1, 1}), shape), 4}});
        QCOMPARE(plan.axes().size(), 3U);
        QCOMPARE(plan.axes().back().sources, (std::vector{3, 4}));
        QCOMPARE(plan.readingOf(1), Reading::Broadcast);
        QVERIFY(!plan.isTiled());
    }

    void tilesAnInputThatLiesAcrossTheOutput() {
        const Shape shape{3000, 3000};
        const LoopPlan plan(
            {{Layout::rowMajor(shape), 4}, {Layout::rowMajor(shape), 4}, {Layout::columnMajor(shape), 4}});
        QVERIFY(plan.isTiled() && plan.tileRows() < 3000 && plan.tileColumns() < 3000);
        QCOMPARE(plan.readingOf(1), Reading::Contiguous);
        QCOMPARE(plan.readingOf(2), Reading::Transposed);
    }

    void blocksAndTilesGrowWithTheCaches() {
        const Shape shape{3072, 3072};
        const auto planFor = [&](const Layout& input, Index scale) {
            return LoopPlan({{Layout::rowMajor(shape), 1}, {input, 1}}, false, {scale << 15, scale << 19});
        };
        QCOMPARE(planFor(Layout::rowMajor(shape), 2).blockSize(), 2 * planFor(Layout::rowMajor(shape), 1).blockSize());
        QCOMPARE(planFor(Layout::columnMajor(shape), 2).tileRows(),
                 2 * planFor(Layout::columnMajor(shape), 1).tileRows());
    }

    void anAxisThatBothSidesWantGoesToTheColumns() {
        const Layout input = permuted(Layout::rowMajor({49, 34, 21, 29}), {3, 0, 2, 1});
        const LoopPlan plan({{Layout::rowMajor(input.shape), 4}, {input, 4}});
        QCOMPARE(plan.rowCount(), 29);
        QCOMPARE(plan.columnCount(), 21 * 34);
    }

    void aGatheredTileFillsItsBoxWithLongRuns() {
        for (const auto& [shape, axes] : {std::pair<Shape, Permutation>({475, 16, 36, 6, 4}, {2, 1, 4, 0, 3}),
                                          {{9001, 14, 8, 3}, {2, 0, 3, 1}},
                                          {{301, 499, 4, 3}, {1, 0, 3, 2}}}) {
            const Layout input = permuted(Layout::rowMajor(shape), axes);
            const LoopPlan plan({{Layout::rowMajor(input.shape), 4}, {input, 4}}, false, CacheSizes());
            QVERIFY(plan.gathersTiles());
            for (const int operand : {0, 1}) {
                const Layout first = plan.boxAround(plan.tileAt(0), operand);
                QVERIFY(permuted(first, first.axisOrder()).merged().shape.back() >= 128);
                for (Index number = 0; number < plan.tileCount(); ++number) {
                    const Tile tile = plan.tileAt(number);
                    const Layout box = plan.boxAround(tile, operand);
                    QCOMPARE(box.count(), tile.rows * tile.columns);
                    QCOMPARE(box.offset, plan.walkOf(operand).addressAt(plan.positionOf(tile)));
                }
            }
        }
    }

    void blocksVisitEveryCellOnceInTheOrderThatItReports() {
        Dice dice(1);
        for (int round = 0; round < 120; ++round) {
            const Shape shape = round % 8 == 0
                                    ? Shape{dice.between(1, 2), dice.between(100, 2500), dice.between(200, 400)}
                                    : dice.shape(5, 7);
            const Layout output = Layout::rowMajor(shape);
            const Layout input = dice.scrambledTensor(shape, DType::Int8).layout;
            const LoopPlan plan({{output, 8}, {input, 8}});
            const Layout written = plan.walkOf(0);
            std::vector<bool> seen(output.count());
            Index step = 0;
            for (Index tile = 0; tile < plan.tileCount(); ++tile) {
                QCOMPARE(plan.cellsBefore(tile), step);
                QCOMPARE(plan.tileWith(plan.positionOf(plan.tileAt(tile))), tile);
                plan.forEachBlock(plan.tileAt(tile), [&](const Block& block) {
                    const Index probe = dice.between(0, block.count - 1);
                    const Coordinate coordinate = plan.coordinateAt(step + probe);
                    QCOMPARE(plan.runStepOf(coordinate), step + probe);
                    QCOMPARE(written.addressAt(block.first + probe), output.addressOf(coordinate));
                    QCOMPARE(plan.walkOf(1).addressAt(block.first + probe), input.addressOf(coordinate));
                    std::fill_n(seen.begin() + block.first, block.count, true);
                    step += block.count;
                });
            }
            QCOMPARE(step, output.count());
            QVERIFY(seen == std::vector<bool>(step, true));
        }
    }
};

STRIDESCOPE_SUITE(LoopPlanTest);

}  // namespace stridescope::testing

#include "loop_plan_test.moc"
