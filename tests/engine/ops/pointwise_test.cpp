#include "engine/ops/pointwise.h"
#include <set>

#include "engine/bands/cutting.h"
#include "engine/ops/access.h"
#include "engine/ops/copy.h"
#include "engine/ops/given.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pass.h"
#include "engine/ops/views.h"
#include "engine/ops/write.h"
#include "engine/traversal/broadcast.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "tests/support/targets.h"

namespace stridescope::testing {

/// The run order must give the bits of the written order, on every target and for every worker count.
class PointwiseTest : public QObject {
    Q_OBJECT

    using Op = kernels::Op;

    static inline const std::vector<DType> kTypes{DType::Float32, DType::Float32,  DType::Float64,
                                                  DType::Float16, DType::BFloat16, DType::Int64,
                                                  DType::Int32,   DType::Int16,    DType::UInt8};

    static void forEachSetting(unsigned seed, const std::function<void(Dice&, int workers)>& check) {
        forEachTarget([&] {
            for (const int workers : {1, 2, 7}) {
                Dice dice(seed++);
                check(dice, workers);
            }
        });
    }

    /// Mostly small; sometimes large enough for several tiles and threads.
    static Shape shapeFor(Dice& dice, int round) {
        if (round == 0) return {dice.between(150, 300), dice.between(300, 700)};
        return round == 1 ? permuted(Shape{dice.between(2, 4), dice.between(40, 90), dice.between(200, 400)},
                                     dice.permutation(3))
                          : dice.shape(5, 9);
    }

    static Scalar broadcastCell(const Tensor& tensor, const Shape& shape, Index step) {
        return readCell(*tensor.node->stored(), tensor.dtype, broadcastLayout(tensor.layout, shape).addressAt(step));
    }

    /// Against a reference at every step of a small result, and at a spread of steps of a large one.
    static void compareSteps(const Tensor& result, const std::function<Scalar(Index)>& expected) {
        const std::vector<Scalar> cells = cellsOf(result);
        for (Index step = std::ssize(cells) - 1; step >= 0; step -= std::ssize(cells) / 300 * 2 + 1) {
            const Scalar wanted = expected(step);
            if (!wanted.isNan() || !cells[step].isNan()) QCOMPARE(cells[step], wanted);
        }
    }

    /// In the written order, with no tiles.
    static std::vector<std::byte> bytesOf(const Tensor& tensor) {
        RunControl control;
        std::vector<std::byte> bytes(tensor.bytes());
        hold(tensor, control)->reader().readInto(bytes.data(), 0, tensor.count());
        return bytes;
    }

    /// A double has more than twice the digits of a float32, so rounding its result again is rounding once.
    static Scalar naive(Op op, const Scalar& left, const Scalar& right, DType type) {
        const double a = left.as(type).toDouble();
        const double b = right.as(type).toDouble();
        switch (op) {
            case Op::Less: return Scalar(a < b);
            case Op::NotEqual: return Scalar(a != b);
            case Op::Add: return Scalar(a + b).as(type);
            case Op::Subtract: return Scalar(a - b).as(type);
            case Op::Multiply: return Scalar(a * b).as(type);
            default: return Scalar(a / b).as(type);
        }
    }

private Q_SLOTS:
    void copiesOfEveryElementSizeKeepTheirBits() {
        forEachSetting(100, [](Dice& dice, int workers) {
            for (int round = 0; round < 10; ++round) {
                const DType dtype =
                    dice.among<DType>({DType::UInt8, DType::Int16, DType::Float32, DType::Int64, DType::Complex128});
                const Tensor source = dice.scrambledTensor(shapeFor(dice, round), dtype, workers);
                const Tensor copy = ops::clone(source);
                compareSteps(copy, [&](Index step) { return broadcastCell(source, source.shape(), step); });
                QVERIFY(cellsOf(copy) == cellsOf(source));
            }
        });
    }

    void everyPermutationOfShortAndRaggedAxesIsCopiedRight() {
        forEachSetting(150, [](Dice& dice, int workers) {
            for (int round = 0; round < 12; ++round) {
                const Shape shape =
                    round == 0 ? Shape{3000, 5, 6}
                               : Shape{dice.between(1, 70), dice.between(1, 300), dice.between(1, round < 8 ? 5 : 40)};
                const Tensor whole =
                    dice.tensor(shape, dice.among<DType>({DType::UInt8, DType::Int16, DType::Int32}), workers);
                const Tensor source = ops::permute(whole, round == 0       ? Permutation{0, 2, 1}
                                                          : round % 2 == 0 ? Permutation{1, 0, 2}
                                                                           : dice.permutation(3));
                QVERIFY(cellsOf(ops::clone(source)) == cellsOf(source));
            }
        });
    }

    void resultsThatAreStreamedPastTheCacheAreRight() {
        const Sheet sheet({"a = arange(1031 * 1033).reshape(1031, 1033)", "r = a.T + a.reshape(1033, 1031)",
                           "(r == arange(1033)[:, None] * 1032 + arange(1031) * 1034).all()"});
        QCOMPARE(sheet.tensor("r").node->record()->pass.writing, Writing::Streamed);
        QCOMPARE(sheet.outcome(), "bool () True");
    }

    void largeRandomLayoutsAreCopiedRightInTheReportedOrder() {
        Dice dice(14);
        for (int round = 0; round < 60; ++round) {
            Shape shape;
            while (countOf(shape) < 70'000)
                shape.push_back(dice.oneIn(4) && countOf(shape) < 3000 ? dice.between(20, 90) : dice.between(2, 7));
            const Tensor whole = dice.tensor(shape, dice.among<DType>({DType::UInt8, DType::Int32, DType::Int64}), 3);
            Tensor source = ops::permute(whole, dice.permutation(whole.rank()));
            if (dice.oneIn(4))
                source.layout.offset +=
                    (source.shape()[0] - 1) * std::exchange(source.layout.strides[0], -source.layout.strides[0]);
            const Tensor copy = ops::clone(source);
            QVERIFY(bytesOf(copy) == bytesOf(source));
            const LoopPlan& loop = copy.node->record()->loop;
            for (Index step = 0; step < loop.count(); step += 997)
                QCOMPARE(loop.runStepOf(loop.coordinateAt(step)), step);
        }
    }

    void streamedCopiesAreRightAcrossTilesPanelsAndBands() {
        for (const auto& [shape, axes] : {std::pair("2101, 2099", "1, 0"),
                                          {"1199, 1201, 3", "1, 0, 2"},
                                          {"211, 209, 100", "1, 0, 2"},
                                          {"45, 41, 43, 59", "3, 2, 1, 0"},
                                          {"17, 13, 34, 21, 29", "4, 1, 0, 3, 2"},
                                          {"19, 19, 23, 31, 17", "3, 2, 1, 4, 0"},
                                          {"601, 599, 4, 3", "1, 0, 3, 2"}}) {
            const Sheet sheet({fmt::format("x = (rand({}) * 30000).astype(int16)", shape),
                               fmt::format("t = x.permute({})", axes), "r = t.clone()"},
                              {.workers = 3});
            QCOMPARE(sheet.tensor("r").node->record()->pass.writing, Writing::Streamed);
            QVERIFY(bytesOf(sheet.tensor("r")) == bytesOf(sheet.tensor("t")));
        }
    }

    void shortAndTangledAxesAreGatheredInTiles() {
        for (const auto& [shape, axes] : {std::pair("4001, 5, 6", "0, 2, 1"),
                                          {"150, 131, 2, 2", "1, 0, 3, 2"},
                                          {"311, 14, 8, 3", "2, 0, 3, 1"},
                                          {"13, 57, 51, 3", "1, 3, 2, 0"},
                                          {"9, 7, 43, 3, 5, 4", "2, 1, 0, 4, 3, 5"}}) {
            // The write leaves pages over the storage, so that it is not read where it lies.
            for (const char* change : {"x", "x.flat[7] = -1"}) {
                const Sheet sheet(
                    {fmt::format("x = (rand({}) * 1000).int()", shape), change, fmt::format("t = x.permute({})", axes),
                     "r = t.clone()", "twice = r + t", "(twice == 2 * r).all()"},
                    {.workers = 3});
                const LoopPlan& loop = sheet.tensor("r").node->record()->loop;
                QVERIFY(loop.gathersTiles());
                QVERIFY(bytesOf(sheet.tensor("r")) == bytesOf(sheet.tensor("t")));
                QCOMPARE(sheet.outcome(), "bool () True");
            }
        }
    }

    void operandsThatAreNotCleanAreTurnedToo() {
        const Sheet sheet({"x = arange(300 * 700).reshape(300, 700)", "x[5, 7] = -1", "x[299, 0] = -2",
                           "plain = x.T.clone()", "p = x.reshape(-1, 3).T.clone()"});
        for (const std::string name : {"plain", "p"}) {
            const Tensor copy = sheet.tensor(name);
            QCOMPARE(copy.node->record()->loop.readingOf(1), Reading::Transposed);
            QVERIFY(bytesOf(copy) == bytesOf(copy.node->operands().front()));
        }
    }

    void binaryRunsMatchTheWrittenOrder() {
        forEachSetting(200, [](Dice& dice, int workers) {
            for (int round = 0; round < 12; ++round) {
                const Shape shape = shapeFor(dice, round);
                std::vector<Tensor> operands{dice.scrambledTensor(shape, dice.among(kTypes), workers),
                                             dice.scrambledTensor(dice.narrowed(shape), dice.among(kTypes))};
                if (dice.oneIn(2)) std::swap(operands[0], operands[1]);
                const Op op = dice.among<Op>({Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Less, Op::NotEqual});
                const Tensor result = *ops::pointwise(op, operands);
                QCOMPARE(result.layout, Layout::rowMajor(shape));
                QCOMPARE(result.workers, workers);
                const DType type = result.node->as<recipe::Pointwise>()->operandType;
                compareSteps(result, [&](Index step) {
                    return naive(op, broadcastCell(operands[0], shape, step), broadcastCell(operands[1], shape, step),
                                 type);
                });
            }
        });
    }

    void selectCopiesTheChosenBitsDenseOrBanded() {
        forEachSetting(300, [](Dice& dice, int workers) {
            for (int round = 0; round < 10; ++round) {
                const Shape shape = shapeFor(dice, round);
                const DType dtype = dice.among(kTypes);
                const Tensor mask = dice.scrambledTensor(dice.oneIn(2) ? shape : dice.narrowed(shape),
                                                         dice.among<DType>({DType::Bool, DType::Float32}));
                const Tensor yes = dice.scrambledTensor(shape, dtype, workers);
                const Tensor no = dice.scrambledTensor(dice.oneIn(2) ? shape : dice.narrowed(shape), dtype);
                const auto cut = [&](const Tensor& dense) {
                    return dice.oneIn(2) ? dense : ops::onPlan(dense, *cutByDepth(dense.shape(), dice.between(0, 3)));
                };
                compareSteps(*ops::select(cut(mask), cut(yes), cut(no)), [&](Index step) {
                    return broadcastCell(broadcastCell(mask, shape, step).isZero() ? no : yes, shape, step);
                });
            }
        });
    }

    void fusedRunsAndSingleCellsHaveTheBitsOfSeparateRuns() {
        forEachSetting(400, [](Dice& dice, int workers) {
            for (int round = 0; round < 6; ++round) {
                const Shape shape = shapeFor(dice, round);
                const Tensor a = dice.scrambledTensor(shape, dice.among(kTypes), workers);
                const Tensor b = dice.scrambledTensor(dice.narrowed(shape), dice.among(kTypes));
                const Permutation axes = dice.permutation(a.rank());
                const auto build = [&](bool storesEach) {
                    RunControl control;
                    const auto step = [&](const Result<Tensor>& inner) {
                        return storesEach ? hold(*inner, control)->tensor : *inner;
                    };
                    const Tensor product = step(ops::pointwise(Op::Multiply, {a, b}));
                    const Tensor curved = step(ops::pointwise(Op::Tanh, {step(ops::pointwise(Op::Subtract, {b, a}))}));
                    const Tensor chosen = step(ops::select(step(ops::pointwise(Op::Less, {a, b})), product, curved));
                    return *ops::pointwise(Op::Add, {ops::permute(chosen, axes), *ops::plainNumber(Scalar(0.1))});
                };
                const std::vector<Scalar> separate = cellsOf(build(true));
                const Tensor fused = build(false);
                const Tensor unstored = build(false);
                compareSteps(fused, [&](Index step) { return separate[step]; });
                compareSteps(fused, [&](Index step) { return *valueAtFlat(unstored, step).value; });
                QCOMPARE(fused.node->record()->pass.fused.size(), 5U);
            }
        });
    }

    void aWriteChangesItsCellsAndNoOthers() {
        forEachSetting(500, [](Dice& dice, int workers) {
            for (int round = 0; round < 8; ++round) {
                const Shape shape = round == 1 ? Shape{dice.between(20, 40), 900} : dice.shape(4, 8);
                Tensor target = dice.scrambledTensor(shape, dice.among(kTypes), workers);
                if (dice.oneIn(3)) target = ops::onPlan(target, *cutByDepth(shape, 2));
                const std::vector<Scalar> before = cellsOf(target.storageView());
                if (target.rank() > 0 && !dice.oneIn(3))
                    target = *ops::index(target, {dice.between(0, shape.front() - 1)});
                const Tensor source = dice.scrambledTensor(dice.narrowed(target.shape()), dice.among(kTypes));

                std::vector<Scalar> expected = before;
                for (Index step = 0; step < target.count(); ++step) {
                    expected[target.layout.addressAt(step)] =
                        broadcastCell(source, target.shape(), step).as(target.dtype);
                }
                const std::vector<Scalar> after = cellsOf(ops::write(target, source)->storageView());
                QVERIFY(std::ranges::equal(after, expected, [](const Scalar& a, const Scalar& b) {
                    return a == b || (a.isNan() && b.isNan());
                }));
                QVERIFY(cellsOf(target.storageView()) == before);
            }
        });
    }

    void aRunStopsAtItsFirstFailingAccess() {
        Dice dice(600);
        for (int round = 0; round < 300; ++round) {
            const Shape shape = dice.shape(3, 4);
            const Tensor storage = dice.tensor({dice.between(20, 50)}, DType::Int32);
            const std::vector<Tensor> operands{*ops::asStrided(storage, dice.layout(shape)),
                                               *ops::asStrided(storage, dice.layout(shape))};
            Index access = 0;
            while (access < 2 * countOf(shape) &&
                   valueAtFlat(operands[access % 2], access / 2).code == AccessCode::Inside)
                ++access;

            RunControl control;
            const Result<StoragePtr> result = materialize(ops::pointwise(Op::Add, operands)->node, control);
            QCOMPARE(result.has_value(), access == 2 * countOf(shape));
            if (result) continue;
            QCOMPARE(result.error().code(), AccessCode::Outside);
            QCOMPARE(result.error().access->step * 2 + result.error().access->operand, access);
            QCOMPARE(result.error().access->address, operands[access % 2].layout.addressAt(access / 2));
        }
    }
};

STRIDESCOPE_SUITE(PointwiseTest);

}  // namespace stridescope::testing

#include "pointwise_test.moc"
