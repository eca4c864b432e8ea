#include "engine/traversal/cursor.h"
#include <QTest>

#include "tests/support/dice.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class CursorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void carriesLikeAnOdometer() {
        Cursor cursor({{4, 2, 3}, {1, 12, 4}});
        cursor.seek(11);
        QCOMPARE(cursor.address(), 21);
        QCOMPARE(cursor.axes(), (std::vector<CursorAxis>{{2, 3, 1, 4, 8}, {1, 2, 1, 12, 12}, {0, 4, 3, 1, 3}}));
        QCOMPARE(cursor.advance(), 2);
        QCOMPARE(cursor.address(), 2);
    }

    void advancingAndSeekingAgreeWithTheFormula() {
        Dice dice(1);
        for (int round = 0; round < 200; ++round) {
            const Layout layout = dice.layout(dice.shape(5, 4));
            Cursor cursor(layout);
            Index step = 0;
            for (const Coordinate& coordinate : coordinatesOf(layout.shape)) {
                Cursor sought(layout);
                sought.seek(step++);
                QCOMPARE(sought, cursor);
                QCOMPARE(cursor.address(), layout.addressOf(coordinate));
                int rewinding = 0;
                for (int axis = layout.rank() - 1; axis >= 0 && coordinate[axis] == layout.shape[axis] - 1; --axis)
                    rewinding += layout.shape[axis] > 1 ? 1 : 0;
                QCOMPARE(cursor.advance(), rewinding);
            }
            QCOMPARE(cursor, Cursor(layout));
        }
    }

    void runsCoverTheSameSteps() {
        Dice dice(2);
        for (int round = 0; round < 300; ++round) {
            const Layout layout = dice.layout(dice.shape(4, 5));
            Index step = dice.between(0, layout.count() - 1);
            const Index end = dice.between(step, layout.count());
            forEachRun(layout, step, end - step, [&](const Cursor::Run& run) {
                for (Index k = 0; k < run.count; ++k) QCOMPARE(run.address + k * run.stride, layout.addressAt(step++));
            });
            QCOMPARE(step, end);
        }
    }

    void gatherAndScatterTransposeAMatrix() {
        const std::vector<int> in{0, 1, 2, 3, 4, 5};
        std::vector<int> out(6);
        Cursor reading(Layout::rowMajor({2, 3}));
        Cursor writing(Layout::columnMajor({2, 3}));
        for (int step = 0; step < 6; ++step) {
            out[writing.address()] = in[reading.address()];
            reading.advance();
            writing.advance();
        }
        QCOMPARE(out, (std::vector{0, 3, 1, 4, 2, 5}));
    }

    void cursorsMoveInLockstepOverATrillionCells() {
        const Shape shape{1'000'000, 1, 1'000'000};
        Cursor dense(Layout::rowMajor(shape));
        Cursor reversed(Layout{shape, {0, 0, -1}, 999'999});
        dense.seek(999'998'999'999);
        reversed.seek(999'998'999'999);
        QCOMPARE(reversed.address(), 0);
        QCOMPARE(dense.advance(), 1);
        QCOMPARE(reversed.advance(), 1);
        QCOMPARE(dense.address(), 999'999'000'000);
        QCOMPARE(reversed.address(), 999'999);
    }

    void theMappingAgreesWithTheStrides() {
        const Mapping example = *mappingOf(11, {2, 3, 4}, {2, 0, 1});
        QCOMPARE(example.output, (Coordinate{1, 1, 2}));
        QCOMPARE(example.input, (Coordinate{1, 2, 1}));
        QCOMPARE(example.inputFlat, 21);
        Dice dice(3);
        for (int round = 0; round < 100; ++round) {
            const Layout input = Layout::rowMajor(dice.shape(4, 4));
            const Permutation axes = dice.permutation(input.rank());
            Cursor cursor({permuted(input.shape, axes), permuted(input.strides, axes)});
            for (Index flat = 0; flat < input.count(); ++flat, cursor.advance())
                QCOMPARE(mappingOf(flat, input.shape, axes)->inputFlat, cursor.address());
            QCOMPARE(mappingOf(input.count(), input.shape, axes).error().kind, FailureKind::FlatIndexOutOfBounds);
        }
    }
};

STRIDESCOPE_SUITE(CursorTest);

}  // namespace stridescope::testing

#include "cursor_test.moc"
