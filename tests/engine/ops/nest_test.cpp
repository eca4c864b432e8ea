#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "engine/cache/access_order.h"
#include "engine/ops/given.h"
#include "engine/ops/lookup.h"
#include "engine/ops/materialize.h"
#include "engine/ops/run.h"
#include "engine/stepping/narration.h"
#include "engine/threading/band_run.h"
#include "tests/support/random_nests.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "tests/support/targets.h"

namespace stridescope::testing {

/// Folds, products, lookups and assemblies: the kernels, the trace, the run order and the cache's accesses.
/// STRIDESCOPE_NEST_SEED picks other operations.
class NestTest : public QObject {
    Q_OBJECT

    using Kind = RandomNests::Kind;
    using Size = RandomNests::Size;
    using Values = RandomNests::Values;

    /// A running result of the plain loop.
    struct Running {
        Scalar value;
        Index steps = 0;
        Index position = 0;
    };

    static Scalar arithmeticOf(kernels::Op op, const Scalar& left, const Scalar& right) {
        const bool adds = op == kernels::Op::Add;
        if (isFloat(left.dtype()))
            return Scalar(adds ? left.toDouble() + right.toDouble() : left.toDouble() * right.toDouble());
        const std::uint64_t bits = adds ? left.bits() + right.bits() : left.bits() * right.bits();
        return {left.dtype(), &bits};
    }

    static void combine(const Formula& formula, Running& running, const Scalar& value) {
        using enum kernels::Op;
        const Index step = running.steps++;
        if (step > 0 && (formula.combiner == Add || formula.combiner == Multiply)) {
            running.value = arithmeticOf(*formula.combiner, running.value, value);
            return;
        }
        // Only small integers and those that wrapped round are met, and a double tells them apart.
        const auto [best, cell] = std::pair(running.value.toDouble(), value.toDouble());
        const bool isBeyond = formula.combiner == Maximum || formula.combiner == Or ? cell > best : cell < best;
        if (step == 0 || isBeyond || (std::isnan(cell) && !std::isnan(best))) running = {value, running.steps, step};
    }

    /// Goes through the nest in row-major order, by the tensors' own coordinates and never by addresses.
    static std::vector<Scalar> plainLoopOver(const Tensor& result) {
        const Node& node = *result.node;
        const LoopNest& nest = node.nest();
        const Formula formula = node.recipe().formula();
        std::vector<std::vector<Scalar>> operands;
        operands.reserve(node.operands().size());
        for (const Tensor& operand : node.operands()) operands.push_back(cellsOf(operand));
        Tensor before = result;
        before.node = node.previous();
        std::vector<Scalar> cells = before.node ? cellsOf(before) : std::vector<Scalar>(result.count());
        std::vector<Running> running(formula.combiner ? countOf(nest.extents) : 0);
        for (const Coordinate& counters : coordinatesOf(nest.extents)) {
            const auto read = [&](std::size_t k) {
                const Port& port = nest.reads[k];
                return operands[k][flatIndexOf(port.ownCoordinate(counters), port.ownShape)].as(formula.operandType);
            };
            const auto piece =
                std::ranges::find_if(nest.pieces, [&](const Piece& box) { return box.contains(counters); });
            Scalar value = read(nest.pieces.empty() ? operands.size() - 1 : piece - nest.pieces.begin());
            if (formula.op) value = arithmeticOf(*formula.op, read(0), value);
            if (formula.combiner) {
                Coordinate first = counters;
                for (const int loop : nest.folded) first[loop] = 0;
                Running& own = running[flatIndexOf(first, nest.extents)];
                combine(formula, own, value);
                value = formula.findsPosition ? Scalar(own.position) : formula.finish(own.value, own.steps);
            }
            cells[flatIndexOf(nest.write.ownCoordinate(counters), result.shape())] = value.as(result.dtype);
        }
        return cells;
    }

    /// Either zero counts as the same number, and so does any NaN.
    static bool areSameNumbers(const Scalar& left, const Scalar& right) {
        return left == right || (left.isZero() && right.isZero()) || (left.isNan() && right.isNan());
    }

    static QByteArray describe(const Operation& operation, int round) {
        const LoopNest& nest = operation.result->node->nest();
        return fmt::format("round {}: extents ({}), folded ({}), {}", round, fmt::join(nest.extents, ", "),
                           fmt::join(nest.folded, ", "), nameOf(operation.result->dtype))
            .c_str();
    }

    static std::vector<std::uint64_t> addressesIn(const AccessOrder& order, Index first = 0,
                                                  Index end = kLargestIndex) {
        std::vector<std::uint64_t> addresses;
        order.feed(first, end, [&](std::span<const MemoryAccess> batch) {
            for (const MemoryAccess& access : batch) addresses.push_back(access.address);
            return true;
        });
        return addresses;
    }

    /// The bytes of the storages that the accesses of an order go to: those that it writes, or those that it reads.
    static std::vector<std::pair<StorageId, Index>> bytesIn(const AccessOrder& order, bool areWrites) {
        std::vector<std::pair<StorageId, Index>> bytes;
        order.feed(0, kLargestIndex, [&](std::span<const MemoryAccess> batch) {
            for (const MemoryAccess& access : batch) {
                const AccessOrder::Stream& stream = order.streams()[access.stream];
                if (stream.isWrite == areWrites)
                    bytes.emplace_back(stream.tensor.storageId(),
                                       order.space().storageByteOf(order.space().placeOf(access.address)));
            }
            return true;
        });
        return bytes;
    }

    /// The same for the steps of a walk.
    static std::vector<std::pair<StorageId, Index>> bytesIn(const Walk& walk, bool areWrites) {
        std::vector<std::pair<StorageId, Index>> bytes;
        for (Index position = 0; position < walk.length(); ++position) {
            for (int k = 0; k < walk.trace().participantCount(); ++k) {
                const Participant& part = walk.trace().participantAt(k, walk.stepAt(position));
                if (walk.isWritten(k) == areWrites && !part.isAccumulator)
                    bytes.emplace_back(part.own.storageId(),
                                       part.port.addressOf(walk.coordinateAt(position)) * sizeOf(part.own.dtype));
            }
        }
        return bytes;
    }

    static void addKinds() {
        QTest::addColumn<int>("kind");
        for (int kind = 0; const char* name : {"reduction", "scan", "product", "lookup", "picked write", "assembly"})
            QTest::newRow(name) << kind++;
    }

    /// Checks some small operations of the row's kind and then some large ones, up to the first that fails.
    static void forEachOperation(int small, int large, const std::function<void(const Operation&)>& check) {
        QFETCH(int, kind);
        RandomNests nests(qEnvironmentVariableIntValue("STRIDESCOPE_NEST_SEED"), 3, Values::Whole);
        for (int round = 0; round < small + large; ++round) {
            const Operation operation = nests.next(static_cast<Kind>(kind), round < small ? Size::Small : Size::Large);
            check(operation);
            if (QTest::currentTestFailed()) QFAIL(describe(operation, round));
        }
    }

private Q_SLOTS:
    void theKernelsAgreeWithAPlainLoop_data() { addKinds(); }
    void theKernelsAgreeWithAPlainLoop() {
        forEachOperation(150, 4, [](const Operation& operation) {
            const std::vector<Scalar> computed = cellsOf(*operation.result);
            QVERIFY(std::ranges::equal(computed, plainLoopOver(*operation.result), areSameNumbers));
        });
    }

    void productsOfManyTilesAndPanelsAreRightInEveryLayout() {
        forEachTarget([] {
            for (const char* left : {"a", "a.T.contiguous().T"}) {
                for (const char* right : {"b", "b.T.contiguous().T"}) {
                    const Sheet sheet({"a = (rand(13, 300) * 9).floor()", "b = (rand(300, 601, seed=1) * 9).floor()",
                                       fmt::format("p = {} @ {}", left, right),
                                       "(p == (a[..., None] * b).sum(1)).all()"});
                    QCOMPARE(sheet.outcome(), "bool () True");
                }
            }
        });
    }

    void productsAgreeOnEveryTarget() {
        forEachTarget([] {
            RandomNests nests(5, 1, Values::Whole);
            for (int round = 0; round < 20; ++round) {
                const Tensor result = *nests.next(round % 2 == 0 ? Kind::Product : Kind::Reduction, Size::Small).result;
                const std::vector<Scalar> computed = cellsOf(result);
                QVERIFY(std::ranges::equal(computed, plainLoopOver(result), areSameNumbers));
            }
        });
    }

    void theBitsAreTheSameForEveryWorkerCount_data() { addKinds(); }
    void theBitsAreTheSameForEveryWorkerCount() {
        QFETCH(int, kind);
        RandomNests alone(3, 1, Values::Fractions);
        RandomNests shared(3, 5, Values::Fractions);
        for (int round = 0; round < 6; ++round) {
            const Operation operation = alone.next(static_cast<Kind>(kind), Size::Large);
            QVERIFY2(cellsOf(*operation.result) == cellsOf(*shared.next(static_cast<Kind>(kind), Size::Large).result),
                     describe(operation, round));
        }
    }

    void aCancelledRunStoresNothing_data() { addKinds(); }
    void aCancelledRunStoresNothing() {
        forEachOperation(0, 2, [](const Operation& operation) {
            const Node& node = *operation.result->node;
            RunControl control;
            RunRecord record{Pass::of(node)};
            const std::vector<StoragePtr> inputs = *materializeInputs(node, record.pass, control);
            control.cancel();
            const SchedulePolicy policy;
            Run run{node, record, inputs, 3, control, policy};
            QCOMPARE(node.recipe().run(run).error().kind, FailureKind::Cancelled);
            QVERIFY(!materialize(operation.result->node, control) && !node.stored());
        });
    }

    void aReplayEndsOnTheStoredResult_data() { addKinds(); }
    void aReplayEndsOnTheStoredResult() {
        forEachOperation(40, 0, [](const Operation& operation) {
            const Tensor& result = *operation.result;
            const std::vector<Scalar> stored = cellsOf(result);
            for (const bool asRun : {false, true}) {
                const Walk walk(operation, asRun);
                const Port& port = walk.trace().written()->port;
                std::vector<Scalar> replayed = stored;
                RunControl control;
                for (Index position = 0; position < walk.length(); ++position) {
                    if (walk.trace().formula().combiner) QVERIFY(walk.catchUp(walk.lacking({&position, 1}), control));
                    const TraceStep step = walk.at(position);
                    const Index steps = walk.fiberOf(step.coordinate).length();
                    replayed[flatIndexOf(port.ownCoordinate(step.coordinate), result.shape())] =
                        walk.trace().formula().finish(step.write->cell.value.value(), steps).as(result.dtype);
                    QCOMPARE(walk.lastWriteTo(port.addressOf(step.coordinate), position + 1), position);
                    QVERIFY(!moveSentence(walk, position, 0).empty());
                }
                QVERIFY(std::ranges::equal(replayed, stored, areSameNumbers));
            }
        });
    }

    void theRunOrderHasEveryStepOnce_data() { addKinds(); }
    void theRunOrderHasEveryStepOnce() {
        forEachOperation(40, 6, [](const Operation& operation) {
            std::ignore = cellsOf(*operation.result);
            const Walk walk(operation, true);
            const BandRun chunks = BandRun::of(operation).value();
            for (Index position = 0; position < walk.length(); position += 1 + walk.length() / 701) {
                const Coordinate counters = walk.coordinateAt(position);
                QVERIFY(checkCoordinate(counters, walk.trace().shape()));
                QCOMPARE(walk.positionOf(counters), position);
                const RunPlace place = walk.run()->placeOf(position);
                for (const Segment& part : {place.task, place.tile, place.block, place.vector, place.run})
                    QVERIFY(part.contains(position) && part.number < part.siblings);
                QCOMPARE(chunks.plan().cellAtStep(chunks.positionOf(counters)).leaf, place.task.number);
            }
        });
    }

    void theCacheSeesTheAccessesOfTheWalk_data() { addKinds(); }
    void theCacheSeesTheAccessesOfTheWalk() {
        forEachOperation(40, 0, [](const Operation& operation) {
            // Operands that are stored are not fused, so both orders read the same tensors.
            for (const Operand& operand : operation.operands) std::ignore = cellsOf(operand.tensor);
            const AccessOrder written = *AccessOrder::asWritten(operation, 256);
            const AccessOrder run = *AccessOrder::asRun(operation, 256);
            const bool isFold = operation.kind == OperationKind::Reduction || operation.kind == OperationKind::Product;
            for (const bool areWrites : {false, true}) {
                QVERIFY(bytesIn(written, areWrites) == bytesIn(Walk(operation, false), areWrites));
                auto modelled = bytesIn(run, areWrites);
                auto walked = bytesIn(Walk(operation, true), areWrites);
                // A lookup reads a block's indices first. A fold writes each result once, and a product packs.
                if (isFold || (!areWrites && Trace(operation).reads().front().isIndex)) {
                    for (auto* bytes : {&modelled, &walked}) {
                        std::ranges::sort(*bytes);
                        if (isFold) bytes->erase(std::ranges::unique(*bytes).begin(), bytes->end());
                    }
                }
                QVERIFY(modelled == walked);
            }
        });
    }

    void anyRangeOfAccessesIsPartOfTheWhole_data() { addKinds(); }
    void anyRangeOfAccessesIsPartOfTheWhole() {
        forEachOperation(20, 5, [dice = Dice(2)](const Operation& operation) mutable {
            for (const auto make : {AccessOrder::asWritten, AccessOrder::asRun}) {
                const AccessOrder order = *make(operation, 256);
                const std::vector<std::uint64_t> all = addressesIn(order);
                QCOMPARE(std::ssize(all), order.count());
                for (int round = 0; round < 6; ++round) {
                    const Index first = dice.between(0, order.count() - 1);
                    const Index count = std::min<Index>(50, order.count() - first);
                    QVERIFY(std::ranges::equal(addressesIn(order, first, first + count),
                                               std::span(all).subspan(first, count)));
                }
            }
        });
    }

    void aBadIndexEndsTheWalkAtItsStep() {
        const Tensor table = Dice(1).tensor({4, 3}, DType::Int32);
        const Tensor indices = *ops::literal({Scalar(3), Scalar(-4), Scalar(4)}, {3}, DType::Int64, 1);
        RunControl control;
        const Operation operation =
            operationOf(*ops::lookUp({table, {3, 3}, {Port::kNoAxis, 1}, {{indices, 0, 0, 0}}}, control));
        const Walk walk(operation, true);
        QCOMPARE(walk.length(), 7);
        QCOMPARE(walk.at(5).write->cell.value, valueAt(table, {0, 2}).value);
        QCOMPARE(walk.at(6).reads.back().cell.code, AccessCode::Outside);
        QCOMPARE(moveSentence(walk, 6, 1), "Index 4 is outside axis 0, whose extent is 4. Step 6 reads it.");
        QCOMPARE(std::ssize(addressesIn(*AccessOrder::asRun(operation, 256))), 6 * 3 + 1);
    }
};

STRIDESCOPE_SUITE(NestTest);

}  // namespace stridescope::testing

#include "nest_test.moc"
