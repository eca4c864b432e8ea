#include <charconv>
#include <cmath>

#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class ScalarTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void narrowFloatsSurviveWideningAndTheirText() {
        for (const DType dtype : {DType::Float8E4M3, DType::Float8E5M2, DType::Float16, DType::BFloat16}) {
            for (int bits = 0; bits < 1 << (8 * sizeOf(dtype)); bits += sizeOf(dtype) == 1 ? 1 : 7) {
                const Scalar cell(dtype, &bits);
                if (cell.isNan()) continue;
                QCOMPARE(cell.as(DType::Float32).as(dtype), cell);
                const std::string text = cell.text();
                double read = 0;
                std::from_chars(text.data(), text.data() + text.size(), read);
                QCOMPARE(Scalar(read).as(dtype), cell);
            }
        }
    }

    void narrowingRoundsOnceToNearestEven() {
        QCOMPARE(Scalar(2049.0).as(DType::Float16).toDouble(), 2048.0);
        QCOMPARE(Scalar(2051.0).as(DType::Float16).toDouble(), 2052.0);
        QCOMPARE(Scalar(2049.0000001).as(DType::Float16).toDouble(), 2050.0);
        QCOMPARE(Scalar((Index{257} << 54) + 1).as(DType::BFloat16).toDouble(), std::ldexp(258, 54));
        QCOMPARE(Scalar(65519.0).as(DType::Float16).text(), "65504.0");
        QVERIFY(Scalar(65520.0).as(DType::Float16).isInfinite());
        QCOMPARE(Scalar(464.0).as(DType::Float8E4M3).toDouble(), 448.0);
        QVERIFY(Scalar(465.0).as(DType::Float8E4M3).isNan());
    }

    void textIsShortestAndExact() {
        QCOMPARE(Scalar(0.1).as(DType::Float16).text(), "0.1");
        QCOMPARE(Scalar(0.1F).as(DType::Float64).text(), "0.10000000149011612");
        QCOMPARE(Scalar(-0.0F).text(), "-0.0");
        QCOMPARE(Scalar(~std::uint64_t{0}).text(), "18446744073709551615");
        QCOMPARE(Scalar(2).as(DType::Complex64).text(), "2.0+0.0j");
    }
};

STRIDESCOPE_SUITE(ScalarTest);

}  // namespace stridescope::testing

#include "scalar_test.moc"
