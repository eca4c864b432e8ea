#include "engine/stepping/trace.h"

#include <fmt/format.h>

#include "engine/stepping/walk.h"
#include "tests/support/access_log.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class TraceTest : public QObject {
    Q_OBJECT

    static std::string logOf(const Sheet& sheet, Index first, Index count) {
        std::vector<std::string> entries;
        for (const LogEntry& entry : accessLogOf(Trace(sheet.last().operations.back()), first, count)) {
            const Access& access = entry.access;
            entries.push_back(fmt::format("{}{}{}={}", entry.isWrite ? "W" : "R",
                                          access.band ? fmt::format("{}:", *access.band) : "", access.address,
                                          access.cell.value ? access.cell.value->text() : "outside"));
        }
        return fmt::format("{}", fmt::join(entries, " "));
    }

private Q_SLOTS:
    void aStepReadsEachOperandAndThenWrites() {
        QCOMPARE(logOf({"y = arange(24).reshape(2, 3, 4).permute(2, 0, 1)", "z = y + tensor([100, 200, 300])"}, 11, 1),
                 "R21=21 R2=300 W11=321");
        QCOMPARE(logOf({"x = tensor([5, 0])", "select(x, x, -1)"}, 1, 5), "R1=0 R1=0 R0=-1 W1=-1");
        QCOMPARE(logOf({"x = arange(6).reshape(2, 3)", "x.T.reshape(6)"}, 1, 1), "R3=3 W1=3");
    }

    void aViewIsOnlyRead() { QCOMPARE(logOf({"x = arange(4) * 10", "x[::-2]"}, 0, 9), "R3=30 R1=10"); }

    void aWriteGathersAndScatters() {
        QCOMPARE(logOf({"x = arange(4).reshape(2, 2)", "x[:, 1] = x[0]"}, 0, 9), "R0=0 W1=0 R1=1 W3=1");
    }

    void aBandedResultGoesLeafByLeaf() {
        const Sheet sheet({"x = arange(8).reshape(2, 2, 2)", "r = bands(x, depth=1) + x"});
        QCOMPARE(logOf(sheet, 3, 2), "R0:3=5 R0:3=5 W0:3=10 R1:0=2 R1:0=2 W1:0=4");
        const Trace trace(sheet.last().operations.back());
        for (Index step = 0; step < trace.total(); ++step) QCOMPARE(trace.stepOf(trace.coordinateAt(step)), step);
    }

    void anOperandThatIsCutAlikeIsNotShownAsAligned() {
        const Sheet sheet({"x = arange(8).reshape(2, 2, 2)", "a = bands(x, depth=1)", "b = bands(x, depth=1)",
                           "select(a > 2, b, x)"});
        const Trace trace(sheet.last().operations.back());
        for (const Participant& read : trace.reads()) {
            QVERIFY(read.isOnWalkedPlan);
            QCOMPARE(read.port.bands != read.tensor.plan(), read.label == "x");
        }
    }

    void theFailingStepIsTheLast() {
        const Sheet sheet({"a = arange(6)", "a.reshape(2, 3) + as_strided(a, (2, 3), (4, 1), 0)"});
        QCOMPARE(logOf(sheet, 4, 100), "R4=4 R5=5 W4=9 R5=5 R6=outside");
        QCOMPARE(cellsText(sheet.tensor("a")), "0 1 2 3 4 5");
    }

    void replayingTheLogGivesTheStorageAtThatMoment() {
        for (const char* line : {"select(x > 2, full((2, 3), 7), x)", "x[::-1, ::2] = x[:, :2] * 10",
                                 "x.flatten().unfold(0, 3, 1)[...] = arange(12).reshape(4, 3)"}) {
            const Sheet sheet({"x = arange(6).reshape(2, 3)", line});
            const Operation& operation = sheet.last().operations.back();
            const Trace trace(operation);
            const Tensor& written = trace.written()->tensor;
            std::vector<Scalar> storage =
                operation.kind == OperationKind::Write ? cellsOf(*sheet.line(1).tensor()) : std::vector(6, Scalar(7));
            for (Index steps = 0; steps <= trace.total(); ++steps) {
                for (Index cell = 0; cell < trace.total(); ++cell) {
                    QCOMPARE(Walk(operation, false).replayed(written.layout.addressAt(cell), steps).value,
                             storage[written.layout.addressAt(cell)]);
                }
                for (const LogEntry& entry : accessLogOf(trace, steps, 1)) {
                    if (entry.isWrite) storage[entry.access.address] = *entry.access.cell.value;
                }
            }
            QVERIFY(cellsOf(written.storageView()) == storage);
        }
    }

    void aTrillionStepsAreReachedDirectly() {
        QCOMPARE(logOf({"arange(10**6).broadcast_to(10**6, 10**6).T + 1"}, 999'999'999'999, 9),
                 "R999999=999999 R0=1 W999999999999=1000000");
    }
};

STRIDESCOPE_SUITE(TraceTest);

}  // namespace stridescope::testing

#include "trace_test.moc"
