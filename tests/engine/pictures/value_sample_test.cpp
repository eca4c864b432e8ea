#include "engine/pictures/value_sample.h"

#include "engine/pictures/error_pictures.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class ValueSampleTest : public QObject {
    Q_OBJECT

    RunControl control_;

    /// Of the tensor `x` that these lines make.
    ValueSample sampleOf(std::initializer_list<std::string> lines) {
        const HeldTensor held = *hold(Sheet(lines).tensor("x"), control_);
        return *ValueSample::of(held, *statisticsOf(held, control_), control_);
    }

private Q_SLOTS:
    // np.percentile(finite, 1, method="higher"), and 99 and 50 with method="lower".
    void percentilesAreThoseOfNumPy() {
        const Spread spread =
            sampleOf({"x = arange(-300.0, 700)", "x[100:400] = 0", "x[0] = -inf", "x[999] = nan"}).spread();
        QCOMPARE(spread.whole, (ValueRange{-299, 698}));
        QCOMPARE(spread.central, (ValueRange{-289, 688}));
        QCOMPARE(spread.median, 199);
        QVERIFY(!spread.isEstimate && !spread.skipsZeros);
    }

    void aLargeTensorIsEstimatedAndASparseOneIsNot() {
        const Spread dense = sampleOf({"x = arange(400000.0).reshape(400, 1000).T"}).spread();
        QVERIFY(dense.isEstimate);
        QVERIFY(std::abs(dense.central.lowest - 4000) < 400 && std::abs(dense.central.highest - 396000) < 400);
        const Spread sparse = sampleOf({"x = eye(501) * arange(1, 502)"}).spread();
        QCOMPARE(sparse.central, (ValueRange{0, 496}));
        QVERIFY(sparse.skipsZeros && !sparse.isEstimate);
    }

    void aMaskIsLeftOutAndAFewSuchCellsAreNot() {
        const auto spreadWith = [this](const std::string& change) {
            return sampleOf({"x = arange(-500.0, 501)", change}).spread();
        };
        for (const double mask : {-qInf(), -1e4, -3e38}) {
            const Spread spread = spreadWith(fmt::format("x[:400] = {}", mask));
            QCOMPARE(spread.whole, (ValueRange{-100, 500}));
            QCOMPARE(spread.central, (ValueRange{-94, 494}));
            QVERIFY(spread.maskLevel >= mask && spread.maskLevel < -500);
            QVERIFY(!spreadWith(fmt::format("x[:3] = {}", mask)).maskLevel);
        }
        QCOMPARE(spreadWith("x *= 100").whole, (ValueRange{-50000, 50000}));
    }

    void outliersAreFewOrAbsurd() {
        const auto highestOf = [this](const std::string& change, double negligible) {
            return sampleOf({"x = full((1000,), 0.25)", change}).rangeWithoutOutliers(negligible, 1).highest;
        };
        QCOMPARE(highestOf("x[:3] = 64", 0), 0.25);
        QCOMPARE(highestOf("x[:300] = 64", 0), 64);
        QCOMPARE(highestOf("x[:300] = 1e30", 0), 0.25);
        QCOMPARE(highestOf("x[:3] = 64", 0.5), 64);
        QCOMPARE(sampleOf({"x = arange(-4.0, 5)", "x[3:6] = -1e9"}).rangeWithoutOutliers(0, 1), (ValueRange{-4, 4}));
    }

    void masksOfAnySizeHaveNoError() {
        const Sheet sheet{"a = tensor([0.5, -10003, -3e38, -inf])", "b = tensor([0.25, -9984, -1e9, -1e9])",
                          "data = tensor([-8000.0, -10000])"};
        const auto errorsOf = [&](const char* a, const char* b) {
            return cellsText(ErrorPictures::of(sheet.tensor(a), sheet.tensor(b), {})->error);
        };
        QCOMPARE(errorsOf("a", "b"), "0.25 -inf -inf inf");
        QCOMPARE(errorsOf("data", "data"), "0.0 0.0");
    }

    void theMismatchMaskAgreesWithTheTolerance() {
        const Sheet sheet{"v = tensor([0, 1, 1.05, 1.2, -1, nan, inf, -inf, -1e9, -1.01e9])",
                          "a = broadcast_to(v, (10, 10))", "b = a.T", "i = arange(4, dtype=uint8)", "j = i * i"};
        for (const auto& [first, second] : {std::pair("a", "b"), std::pair("i", "j")}) {
            const Tensor a = sheet.tensor(first);
            const Tensor b = sheet.tensor(second);
            for (const Tolerance tolerance : {Tolerance{0, 0}, Tolerance{0.1, 0}, Tolerance{0, 2}}) {
                const Tensor mask = hold(ErrorPictures::of(a, b, tolerance)->mismatches, control_)->tensor;
                for (const Coordinate& cell : coordinatesOf(a.shape())) {
                    const double reference = valueAt(a, cell).value->toDouble();
                    const bool agree = tolerance.agree(reference, valueAt(b, cell).value->toDouble());
                    QCOMPARE(valueAt(mask, cell).value->toDouble(), !agree ? 1 : reference <= -1e9 ? -qInf() : 0);
                }
            }
        }
    }
};

STRIDESCOPE_SUITE(ValueSampleTest);

}  // namespace stridescope::testing

#include "value_sample_test.moc"
