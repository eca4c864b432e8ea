#include "tests/engine/kernels/kernel_checks.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

using kernels::Op;
using WideInteger = __int128;

constexpr std::array kComparisonOps{Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual, Op::Equal, Op::NotEqual};

template <typename T>
Scalar naiveComparison(Op op, T a, T b) {
    const std::array answers{(a < b), (a <= b), (a > b), (a >= b), (a == b), (a != b)};
    return Scalar(answers[std::ranges::find(kComparisonOps, op) - kComparisonOps.begin()]);
}

WideInteger wideValueOf(const Scalar& cell) {
    return kindOf(cell.dtype()) == DTypeKind::Signed ? WideInteger{cell.toInteger()} : WideInteger{cell.bits()};
}

WideInteger naiveFloorDivide(WideInteger a, WideInteger b) {
    if (b == 0) return 0;
    return b < 0 ? naiveFloorDivide(-a, -b) : (a - (a % b + b) % b) / b;
}

std::uint64_t naivePower(WideInteger base, WideInteger exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? naivePower(base, -exponent) : 0;
    if (exponent == 0) return 1;
    const std::uint64_t root = naivePower(base, exponent / 2);
    return root * root * static_cast<std::uint64_t>(exponent % 2 == 1 ? base : 1);
}

Scalar naiveOnIntegers(Op op, DType dtype, WideInteger a, WideInteger b, WideInteger c) {
    const auto wrapped = [&](WideInteger value) { return Scalar(static_cast<std::uint64_t>(value)).as(dtype); };
    switch (op) {
        case Op::Add: return wrapped(a + b);
        case Op::Subtract: return wrapped(a - b);
        case Op::Multiply: return wrapped(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
        case Op::FloorDivide: return wrapped(naiveFloorDivide(a, b));
        case Op::Remainder: return wrapped(b == 0 ? 0 : a - b * naiveFloorDivide(a, b));
        case Op::Power: return wrapped(naivePower(a, b));
        case Op::Maximum: return wrapped(std::max(a, b));
        case Op::Minimum: return wrapped(std::min(a, b));
        case Op::And: return wrapped(a & b);
        case Op::Or: return wrapped(a | b);
        case Op::Xor: return wrapped(a ^ b);
        case Op::Negate: return wrapped(-a);
        case Op::Invert: return wrapped(dtype == DType::Bool ? 1 - a : ~a);
        case Op::Abs: return wrapped(a < 0 ? -a : a);
        case Op::Relu: return wrapped(a < 0 ? 0 : a);
        case Op::Floor: return wrapped(a);
        case Op::IsNan:
        case Op::IsInf: return Scalar(false);
        case Op::Clamp: return wrapped(std::min(std::max(a, b), c));
        default: return naiveComparison(op, a, b);
    }
}

/// A double has more than twice the bits of any narrower float, so rounding through it does no harm.
Scalar naiveOnFloats(Op op, DType dtype, double a, double b, double c) {
    const auto rounded = [&](double value) { return Scalar(value).as(dtype); };
    const auto larger = [](double x, double y) { return std::isnan(x) || x > y ? x : y; };
    switch (op) {
        case Op::Add: return rounded(a + b);
        case Op::Subtract: return rounded(a - b);
        case Op::Multiply: return rounded(a * b);
        case Op::Divide: return rounded(a / b);
        case Op::Maximum: return rounded(larger(a, b));
        case Op::Minimum: return rounded(-larger(-a, -b));
        case Op::Negate: return rounded(-a);
        case Op::Abs: return rounded(std::abs(a));
        case Op::Sqrt: return rounded(std::sqrt(a));
        case Op::Relu: return rounded(larger(a, 0));
        case Op::Floor: return rounded(std::floor(a));
        case Op::IsNan: return Scalar(std::isnan(a));
        case Op::IsInf: return Scalar(std::isinf(a));
        case Op::Clamp: return rounded(-larger(-c, -larger(b, a)));
        default: return naiveComparison(op, a, b);
    }
}

/// Every pair of edge cells, and a third operand that varies.
std::vector<CellList> crossedOperands(DType leftType, DType rightType) {
    const CellList lefts = edgeCells(leftType, 6);
    const CellList rights = edgeCells(rightType, 6);
    std::vector<CellList> operands(3);
    for (std::size_t i = 0; i < lefts.size() * rights.size(); ++i) {
        operands[0].push_back(lefts[i % lefts.size()]);
        operands[1].push_back(rights[i / lefts.size()]);
        operands[2].push_back(rights[i * 7 / 5 % rights.size()]);
    }
    return operands;
}

/// Widens to the compute type, applies the kernel and casts back, as its callers do.
void checkThroughComputeType(Op op, const std::vector<CellList>& operands) {
    const DType dtype = operands[0][0].dtype();
    const DType type = kernels::computeTypeOf(op, dtype);
    CellList expected;
    std::vector<CellList> widened = operands;
    for (std::size_t i = 0; i < operands[0].size(); ++i) {
        const Scalar& a = operands[0][i];
        const Scalar& b = operands[1][i];
        const Scalar& c = operands[2][i];
        expected.push_back(isFloat(dtype) ? naiveOnFloats(op, dtype, a.toDouble(), b.toDouble(), c.toDouble())
                                          : naiveOnIntegers(op, dtype, wideValueOf(a), wideValueOf(b), wideValueOf(c)));
        for (CellList& operand : widened) operand[i] = operand[i].as(type);
    }
    const DType resultType = expected[0].dtype();
    checkKernel(labelOf(op, dtype), callOf(op, type), widened, resultType == DType::Bool ? resultType : type,
                [&](const Scalar& actual, Index i) { return isSameCell(actual.as(resultType), expected[i]); });
}

CellList withLast(CellList cells, const Scalar& last) {
    cells.back() = last;
    return cells;
}

void checkOneCase(Op op, const CellList& operands, const Scalar& expected) {
    constexpr int kCopies = 16;
    std::vector<CellList> inputs;
    for (const Scalar& operand : operands) inputs.emplace_back(kCopies, operand);
    const DType type = operands[0].dtype();
    checkExactKernel(labelOf(op, type), callOf(op, type), inputs, CellList(kCopies, expected));
}

}  // namespace

class ArithmeticKernelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void realDTypesMatchTheNaiveResult() {
        for (const DTypeTraits& traits : kDTypes) {
            if (isComplex(traits.dtype)) continue;
            std::vector ops{Op::Add,  Op::Multiply, Op::Maximum, Op::Minimum, Op::Abs,
                            Op::Relu, Op::Floor,    Op::IsNan,   Op::IsInf,   Op::Clamp};
            ops.insert(ops.end(), kComparisonOps.begin(), kComparisonOps.end());
            if (traits.dtype != DType::Bool) ops.insert(ops.end(), {Op::Subtract, Op::Negate});
            if (isInteger(traits.dtype)) ops.insert(ops.end(), {Op::FloorDivide, Op::Remainder, Op::Power});
            if (isFloat(traits.dtype)) ops.insert(ops.end(), {Op::Divide, Op::Sqrt});
            if (!isFloat(traits.dtype)) ops.insert(ops.end(), {Op::And, Op::Or, Op::Xor, Op::Invert});
            const std::vector<CellList> operands = crossedOperands(traits.dtype, traits.dtype);
            for (const Op op : ops) checkThroughComputeType(op, operands);
        }
    }

    void floatDivisionAndPowerAreNumPys() {
        const double inf = HUGE_VAL;
        const double nan = std::nan("");
        // a, b, a // b, a % b, a ** b
        const std::vector<std::array<double, 5>> rows{
            {7, 2, 3, 1, 49},         {-7, 2, -4, 1, 49},  {4, -2, -2, -0.0, 0.0625}, {-0.0, 3, -0.0, 0, -0.0},
            {-4, -1, 4, -0.0, -0.25}, {1, 0, inf, nan, 1}, {0, 0, nan, nan, 1},       {inf, 2, nan, nan, inf},
            {-2, inf, -1, inf, inf},  {2, inf, 0, 2, inf}, {-4, 0.5, -8, 0, nan},     {1, nan, nan, nan, 1}};
        for (const DType type : {DType::Float32, DType::Float64}) {
            for (const auto& row : rows) {
                const auto cell = [&](int column) { return Scalar(row[column]).as(type); };
                checkOneCase(Op::FloorDivide, {cell(0), cell(1)}, cell(2));
                checkOneCase(Op::Remainder, {cell(0), cell(1)}, cell(3));
                checkOneCase(Op::Power, {cell(0), cell(1)}, cell(4));
            }
        }
        checkOneCase(Op::Power, {Scalar(-inf), Scalar(0.5)}, Scalar(nan));
        checkExactKernel("unequal exponents", callOf(Op::Power, DType::Float64),
                         {CellList(16, Scalar(3.0)), withLast(CellList(16, Scalar(2.0)), Scalar(3.0))},
                         withLast(CellList(16, Scalar(9.0)), Scalar(27.0)));
        checkOneCase(Op::FloorDivide, {Scalar(1.0), Scalar(0.1)}, Scalar(9.0));
    }

    void complexNumbersAreTakenApart() {
        for (const DType type : {DType::Complex64, DType::Complex128}) {
            const auto z = [&](double real, double imaginary) {
                const std::array value{real, imaginary};
                return Scalar(DType::Complex128, &value).as(type);
            };
            const auto part = [&](double value) { return Scalar(value).as(componentOf(type)); };
            checkOneCase(Op::Abs, {z(0x3p100, 0x4p100)}, part(0x5p100));
            checkOneCase(Op::Real, {z(1, 2)}, part(1));
            checkOneCase(Op::Imag, {z(1, 2)}, part(2));
        }
    }

    void selectCopiesBits() {
        for (const DTypeTraits& traits : kDTypes) {
            if (isComplex(traits.dtype)) continue;
            const CellList mask = edgeCells(DType::Bool, 300);
            const CellList yes = edgeCells(traits.dtype, 300);
            const CellList no(yes.rbegin(), yes.rend());
            checkKernel(labelOf(Op::Select, traits.dtype), callOf(Op::Select, traits.dtype), {mask, yes, no},
                        traits.dtype,
                        [&](const Scalar& actual, Index i) { return actual == (mask[i].isZero() ? no : yes)[i]; });
        }
    }

    void signedAndUnsignedCompareExactly() {
        const std::vector<CellList> operands = crossedOperands(DType::Int64, DType::UInt64);
        for (const Op op : kComparisonOps) {
            const auto call = [=](auto inputs, void* out, Index count) {
                kernels::compareSignedWithUnsigned(op, inputs[0], inputs[1], out, count);
            };
            checkKernel(labelOf(op, DType::Int64), call, operands, DType::Bool, [&](const Scalar& actual, Index i) {
                return actual == naiveComparison(op, wideValueOf(operands[0][i]), wideValueOf(operands[1][i]));
            });
        }
    }
};

STRIDESCOPE_SUITE(ArithmeticKernelsTest);

}  // namespace stridescope::testing

#include "arithmetic_kernels_test.moc"
