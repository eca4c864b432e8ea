#include "engine/ops/access.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pass.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class MemoryTest : public QObject {
    Q_OBJECT

    static constexpr Index kMiB = 1 << 20;

private Q_SLOTS:
    void cleanup() { memory::setLimit(memory::defaultLimit()); }

    void writingOneCellCopiesOnePage() {
        Sheet sheet({"x = zeros(2048, 2048)"});
        const Index before = memory::bytesInUse();
        sheet.worksheet().lines.push_back({2, "x[1000, 7] = 5"});
        sheet.evaluate();
        QVERIFY(memory::bytesInUse() - before < 2 * PageTable::kPageBytes);
        QCOMPARE(valueAt(sheet.tensor("x"), {1000, 7}).value, Scalar(5.0F));
        QCOMPARE(valueAt(*sheet.line(1).tensor(), {1000, 7}).value, Scalar(0.0F));
    }

    void writtenPagesAreSeenByEveryKindOfRun() {
        QCOMPARE(Sheet({"x = zeros(300, 300)", "x[5, 7] = 2", "x[299, ::-150] = 3", "(x.T + x[::-1]).sum()"}).outcome(),
                 "float32 () 16.0");
    }

    void aLineHoldsNoTemporaries() {
        const Index before = memory::bytesInUse();
        const Sheet sheet({"a = ones(1024, 1024)", "r = where(a > 0, (a * a + 1).T, sqrt(a) - a)"});
        QVERIFY(memory::bytesInUse() - before < 8 * kMiB + 4096);
    }

    void oldResultsMakeRoomAndComeBack() {
        std::vector<std::string> lines{"x = ones(2**18)"};
        lines.insert(lines.end(), 20, "x = x + x");
        const Sheet sheet(lines, {.memoryLimit = 4 * kMiB});
        QCOMPARE(valueAtFlat(sheet.tensor("x"), 9).value, Scalar(1048576.0F));
        QVERIFY(!sheet.line(15).tensor()->node->stored());
        QCOMPARE(cellsOf(*sheet.line(15).tensor()).back(), Scalar(16384.0F));
        QVERIFY(memory::bytesInUse() <= 4 * kMiB);
    }

    void aResultPastTheLimitFailsButCanBeRead() {
        const Sheet sheet({"x = arange(10**12) * 3"}, {.memoryLimit = kMiB});
        QCOMPARE(sheet.last().failure->kind, FailureKind::CapacityExceeded);
        QVERIFY(sheet.last().failure->message.find("1 MiB") != std::string::npos);
        QCOMPARE(valueAtFlat(*sheet.last().operations.back().result, 999'999'999'999).value,
                 Scalar(Index{2'999'999'999'997}));
    }

    void operandsThatDoNotFitTogetherFail() {
        QCOMPARE(Sheet({"a = ones(2**18)", "b = ones(2**18)", "a + b"}, {.memoryLimit = 5 * kMiB / 2}).outcome(),
                 "CapacityExceeded");
    }

    void aLongChainNeedsNoDeepStack() {
        std::vector<std::string> lines{"x = tensor(0)"};
        lines.insert(lines.end(), 30'000, "x = x + 1");
        QCOMPARE(Sheet(lines).outcome(), "int64 () 30000");
    }
};

STRIDESCOPE_SUITE(MemoryTest);

}  // namespace stridescope::testing

#include "memory_test.moc"
