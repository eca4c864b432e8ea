#include "tests/engine/kernels/kernel_checks.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

constexpr std::array kNarrowFloatTypes{DType::Float8E4M3, DType::Float8E5M2, DType::Float16, DType::BFloat16};

void checkCastOf(const CellList& cells, DType to) {
    const DType from = cells[0].dtype();
    CellList expected;
    for (const Scalar& cell : cells) expected.push_back(cell.as(to));
    const auto call = [=](auto inputs, void* out, Index count) { kernels::cast(from, to, inputs[0], out, count); };
    checkExactKernel(fmt::format("{} to {}", nameOf(from), nameOf(to)), call, {cells}, expected);
}

CellList everyBitPattern(DType dtype) {
    CellList cells;
    for (int bits = 0; bits < 1 << (8 * sizeOf(dtype)); ++bits) cells.emplace_back(dtype, &bits);
    return cells;
}

/// The cell and the two whose bits are next to its.
void addWithBitNeighbours(CellList& cells, const Scalar& cell) {
    for (const std::uint64_t bits : {cell.bits() - 1, cell.bits(), cell.bits() + 1})
        cells.emplace_back(cell.dtype(), &bits);
}

}  // namespace

class CastKernelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyPairFollowsScalar() {
        for (const DTypeTraits& from : kDTypes) {
            CellList cells = edgeCells(from.dtype, 400);
            for (int power = 0; power <= 64 && from.dtype != DType::Bool && !isComplex(from.dtype); ++power) {
                addWithBitNeighbours(cells, Scalar(std::ldexp(1.0, power)).as(from.dtype));
                addWithBitNeighbours(cells, Scalar(std::ldexp(-1.0, power)).as(from.dtype));
            }
            for (const DTypeTraits& to : kDTypes) checkCastOf(cells, to.dtype);
        }
    }

    void everyNarrowFloatWidensAndComesBack() {
        for (const DType narrow : kNarrowFloatTypes) {
            CellList cells = everyBitPattern(narrow);
            checkCastOf(cells, DType::Float32);
            for (Scalar& cell : cells) cell = cell.as(DType::Float32);
            checkCastOf(cells, narrow);
        }
    }

    void valuesAroundTiesAreRoundedOnce() {
        for (const DType narrow : kNarrowFloatTypes) {
            const CellList grid = everyBitPattern(narrow);
            for (const DType from :
                 {DType::Float32, DType::Float64, DType::Int32, DType::UInt32, DType::Int64, DType::UInt64}) {
                CellList cells;
                for (std::size_t i = 0; i + 1 < grid.size(); i += sizeOf(narrow) == 1 ? 1 : 31) {
                    addWithBitNeighbours(cells, Scalar((grid[i].toDouble() + grid[i + 1].toDouble()) / 2).as(from));
                }
                checkCastOf(cells, narrow);
            }
        }
    }

    void boolsAreCleanedInPlace() {
        forEachTarget([] {
            std::array<std::uint8_t, 300> bytes{};
            std::iota(bytes.begin(), bytes.end(), 0);
            kernels::cast(DType::Bool, DType::Bool, bytes.data(), bytes.data(), bytes.size());
            for (std::size_t i = 0; i < bytes.size(); ++i) QCOMPARE(bytes[i], i % 256 == 0 ? 0 : 1);
        });
    }
};

STRIDESCOPE_SUITE(CastKernelsTest);

}  // namespace stridescope::testing

#include "cast_kernels_test.moc"
