#include "engine/core/float_format.h"
#include "tests/engine/kernels/kernel_checks.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

using kernels::Op;

/// Every magnitude, the working range, the edges of `exp`, and the floats next to multiples of pi / 2.
CellList functionArguments(DType type) {
    CellList cells = edgeCells(type, 1500);
    std::mt19937_64 random(2);
    for (const double range : {1e-310, 1e-39, 1e-3, 1.0, 4.0, 20.0, 110.0, 760.0, 40000.0}) {
        std::uniform_real_distribution<double> uniform(-range, range);
        for (int i = 0; i < 500; ++i) cells.push_back(Scalar(uniform(random)).as(type));
    }
    for (int quarter = 1; quarter < 30000; quarter += 1 + quarter / 100) {
        const auto angle = static_cast<double>(quarter * acosl(-1) / 2);
        for (const double offset : {0.0, 1e-9, 2e-6, 1e-4}) cells.push_back(Scalar(angle * (1 + offset)).as(type));
    }
    return cells;
}

long double unitInLastPlace(long double value, DType type) {
    const FloatFormat format = formatOf(type);
    return std::ldexp(1.0L, std::max(std::ilogb(value), 1 - format.bias()) - format.mantissaBits);
}

void checkFunction(Op op, long double (*reference)(long double), long double (*tolerance)(long double, DType)) {
    for (const DType type : {DType::Float32, DType::Float64}) {
        const CellList arguments = functionArguments(type);
        std::vector<long double> exact;
        for (const Scalar& argument : arguments) exact.push_back(reference(argument.toDouble()));
        checkKernel(labelOf(op, type), callOf(op, type), {arguments}, type, [&](const Scalar& actual, Index i) {
            const Scalar rounded = Scalar(static_cast<double>(exact[i])).as(type);
            if (isSameCell(actual, rounded)) return true;
            return std::isnormal(exact[i]) && std::abs(actual.toDouble() - exact[i]) <= tolerance(exact[i], type);
        });
    }
}

long double fourUlp(long double value, DType type) {
    return 4 * unitInLastPlace(value, type);
}

long double oneMillionth(long double value, DType /*type*/) {
    return 1e-6L * std::max(1.0L, std::abs(value));
}

}  // namespace

class MathKernelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void exp() { checkFunction(Op::Exp, expl, fourUlp); }
    void log() { checkFunction(Op::Log, logl, fourUlp); }
    void sin() { checkFunction(Op::Sin, sinl, fourUlp); }
    void cos() { checkFunction(Op::Cos, cosl, fourUlp); }
    void tanh() { checkFunction(Op::Tanh, tanhl, fourUlp); }
    void sigmoid() {
        checkFunction(Op::Sigmoid, [](long double x) { return 1 / (1 + expl(-x)); }, oneMillionth);
    }
    void silu() {
        checkFunction(Op::Silu, [](long double x) { return x / (1 + expl(-x)); }, oneMillionth);
    }
    void gelu() {
        checkFunction(Op::Gelu, [](long double x) { return x / 2 * erfcl(-x / sqrtl(2)); }, oneMillionth);
    }
};

STRIDESCOPE_SUITE(MathKernelsTest);

}  // namespace stridescope::testing

#include "math_kernels_test.moc"
