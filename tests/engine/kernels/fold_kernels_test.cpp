#include "engine/kernels/folds.h"
#include "tests/engine/kernels/kernel_checks.h"
#include "tests/support/dice.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class FoldKernelsTest : public QObject {
    Q_OBJECT

    using Op = kernels::Op;

    /// Some steps of some running results: the rows of a matrix, or its columns.
    struct Matrix {
        CellList cells;
        Index results = 0;
        Index steps = 0;
        bool isAlongRows = false;

        const Scalar& at(Index result, Index step) const {
            return cells[isAlongRows ? result * steps + step : step * results + result];
        }
    };

    /// Whole numbers with many ties, whose sums are exact in any order. Every third matrix of floats has some NaNs.
    static void forEachMatrix(DType dtype, const std::function<void(const Matrix&)>& check) {
        forEachTarget([&] {
            Dice dice(2);
            for (const Index results : {1, 3, 17, 70}) {
                for (const Index steps : {1, 5, 16, 33, 129, 300}) {
                    Matrix matrix{{}, results, steps};
                    const bool hasNans = isFloat(dtype) && dice.oneIn(3);
                    for (Index k = 0; k < results * steps; ++k)
                        matrix.cells.push_back(
                            (hasNans && dice.oneIn(60) ? Scalar(std::nan("")) : Scalar(dice.between(0, 90))).as(dtype));
                    for (const bool isAlongRows : {false, true}) {
                        matrix.isAlongRows = isAlongRows;
                        check(matrix);
                    }
                }
            }
        });
    }

    static Index firstExtremeOf(const Matrix& matrix, Index result, Op combiner) {
        Index best = 0;
        for (Index step = 1; step < matrix.steps && !matrix.at(result, best).isNan(); ++step) {
            const double gain = matrix.at(result, step).toDouble() - matrix.at(result, best).toDouble();
            if (std::isnan(gain) || (combiner == Op::Maximum ? gain > 0 : gain < 0)) best = step;
        }
        return best;
    }

    static CellBytes identitiesFor(const Matrix& matrix, Op combiner, DType type) {
        return packCells(CellList(matrix.results, kernels::identityOf(combiner, type)));
    }

    static CellBytes folded(const Matrix& matrix, Op combiner, DType type) {
        const CellBytes cells = packCells(matrix.cells);
        const kernels::Terms terms{cells.data(), matrix.cells.front().dtype()};
        CellBytes totals = identitiesFor(matrix, combiner, type);
        kernels::Lookahead ahead;
        if (matrix.isAlongRows) {
            kernels::foldRows(combiner, type, terms, matrix.results, matrix.steps, totals.data(), ahead);
        } else {
            kernels::foldColumns(combiner, type, terms, matrix.steps, matrix.results, totals.data(), ahead);
        }
        return totals;
    }

private Q_SLOTS:
    void sumsAreThoseOfAPlainLoop() {
        for (const DType dtype : {DType::Float32, DType::Float64, DType::Int64}) {
            const DType type = isFloat(dtype) ? DType::Float64 : dtype;
            forEachMatrix(dtype, [&](const Matrix& matrix) {
                const CellBytes totals = folded(matrix, Op::Add, type);
                for (Index result = 0; result < matrix.results; ++result) {
                    double sum = 0;
                    for (Index step = 0; step < matrix.steps; ++step) sum += matrix.at(result, step).toDouble();
                    QVERIFY(isSameCell(Scalar(type, &totals[result * sizeOf(type)]), Scalar(sum).as(type)));
                }
            });
        }
    }

    void aSumHasTheSameBitsOnEveryTarget() {
        Matrix matrix{{}, 2, 1001, true};
        for (Index k = 0; k < 2002; ++k) matrix.cells.emplace_back(std::sin(k) * std::exp2(k % 40));
        const CellBytes expected = folded(matrix, Op::Add, DType::Float64);
        forEachTarget([&] { QVERIFY(folded(matrix, Op::Add, DType::Float64) == expected); });
    }

    void theFirstExtremeIsFoundAndANanWins() {
        constexpr Index kFirstStep = 1000;
        for (const DType type :
             {DType::Float32, DType::Float64, DType::Int32, DType::Int64, DType::UInt8, DType::UInt64}) {
            for (const Op combiner : {Op::Maximum, Op::Minimum}) {
                forEachMatrix(type, [&](const Matrix& matrix) {
                    const CellBytes cells = packCells(matrix.cells);
                    CellBytes extremes = identitiesFor(matrix, combiner, type);
                    std::vector<Index> positions(matrix.results, kFirstStep);
                    kernels::Lookahead ahead;
                    const auto [rows, width] = matrix.isAlongRows ? std::pair(matrix.results, matrix.steps)
                                                                  : std::pair(matrix.steps, matrix.results);
                    (matrix.isAlongRows ? kernels::findInRows : kernels::findInColumns)(
                        combiner, {cells.data(), type}, rows, width, kFirstStep, {extremes.data(), positions.data()},
                        ahead);
                    const CellBytes totals = folded(matrix, combiner, type);
                    for (Index result = 0; result < matrix.results; ++result) {
                        const Index step = firstExtremeOf(matrix, result, combiner);
                        QCOMPARE(positions[result], kFirstStep + step);
                        for (const CellBytes& found : {extremes, totals})
                            QVERIFY(isSameCell(Scalar(type, &found[result * sizeOf(type)]), matrix.at(result, step)));
                    }
                });
            }
        }
    }
};

STRIDESCOPE_SUITE(FoldKernelsTest);

}  // namespace stridescope::testing

#include "fold_kernels_test.moc"
