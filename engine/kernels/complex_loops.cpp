// Complex numbers as NumPy treats them: textbook products, Smith's division, and order by real part first.

#include <cmath>
#include <complex>

#include "engine/kernels/loops.h"

namespace stridescope::kernels {
namespace {

template <typename T>
struct ComplexCells {
    using Cell = std::complex<T>;

    static T real(Cell z) { return z.real(); }
    static T imag(Cell z) { return z.imag(); }
    static T abs(Cell z) { return std::hypot(z.real(), z.imag()); }
    static bool isNan(Cell z) { return std::isnan(z.real()) || std::isnan(z.imag()); }
    static bool isInf(Cell z) { return std::isinf(z.real()) || std::isinf(z.imag()); }

    static Cell negate(Cell z) { return -z; }
    static Cell add(Cell a, Cell b) { return a + b; }
    static Cell subtract(Cell a, Cell b) { return a - b; }
    static Cell multiply(Cell a, Cell b) {
        return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    }

    static Cell divide(Cell a, Cell b) {
        if (b == Cell{}) return {a.real() / T{0}, a.imag() / T{0}};
        if (std::abs(b.real()) >= std::abs(b.imag())) {
            const T slope = b.imag() / b.real();
            const T scale = 1 / (b.real() + b.imag() * slope);
            return {(a.real() + a.imag() * slope) * scale, (a.imag() - a.real() * slope) * scale};
        }
        const T slope = b.real() / b.imag();
        const T scale = 1 / (b.imag() + b.real() * slope);
        return {(a.real() * slope + a.imag()) * scale, (a.imag() * slope - a.real()) * scale};
    }

    static Cell wholePower(Cell base, int exponent) {
        if (exponent == 1) return base;
        if (exponent == 2) return multiply(base, base);
        if (exponent == 3) return multiply(base, multiply(base, base));
        Cell product = 1;
        for (int bits = std::abs(exponent); bits != 0; bits /= 2, base = multiply(base, base)) {
            if (bits % 2 == 1) product = multiply(product, base);
        }
        return exponent < 0 ? divide(1, product) : product;
    }

    static Cell power(Cell base, Cell exponent) {
        if (exponent == Cell{}) return 1;
        if (base == Cell{}) return exponent.real() > 0 ? Cell{} : Cell(NAN, NAN);
        const T whole = std::trunc(exponent.real());
        if (exponent == whole && std::abs(whole) < 100) return wholePower(base, static_cast<int>(whole));
        return std::pow(base, exponent);
    }

    static bool equal(Cell a, Cell b) { return a == b; }
    static bool notEqual(Cell a, Cell b) { return a != b; }
    static bool less(Cell a, Cell b) {
        if (isNan(a) || isNan(b)) return false;
        return a.real() == b.real() ? a.imag() < b.imag() : a.real() < b.real();
    }
    static bool lessEqual(Cell a, Cell b) { return less(a, b) || a == b; }
    static Cell maximum(Cell a, Cell b) { return isNan(a) || lessEqual(b, a) ? a : b; }
    static Cell minimum(Cell a, Cell b) { return isNan(a) || lessEqual(a, b) ? a : b; }
    static Cell relu(Cell z) { return maximum(z, {}); }

    static Cell sqrt(Cell z) { return std::sqrt(z); }
    static Cell exp(Cell z) { return std::exp(z); }
    static Cell log(Cell z) { return std::log(z); }
    static Cell sin(Cell z) { return std::sin(z); }
    static Cell cos(Cell z) { return std::cos(z); }
    static Cell tanh(Cell z) { return std::tanh(z); }
    static Cell sigmoid(Cell z) { return divide(1, T{1} + std::exp(-z)); }
    static Cell silu(Cell z) { return divide(z, T{1} + std::exp(-z)); }

    static void runClamp(Inputs inputs, void* out, Index count) {
        const auto input = [&](int which, Index i) { return static_cast<const Cell*>(inputs[which])[i]; };
        for (Index i = 0; i < count; ++i) {
            static_cast<Cell*>(out)[i] = minimum(maximum(input(0, i), input(1, i)), input(2, i));
        }
    }

    static void runSelect(Inputs inputs, void* out, Index count) {
        const auto* mask = static_cast<const std::uint8_t*>(inputs[0]);
        for (Index i = 0; i < count; ++i) {
            static_cast<Cell*>(out)[i] = static_cast<const Cell*>(inputs[mask[i] != 0 ? 1 : 2])[i];
        }
    }

    static Loop loopOf(Op op) {
        constexpr std::uint8_t kSize = sizeof(Cell);
        switch (op) {
            case Op::Add: return binaryCellLoop<Cell, add>();
            case Op::Subtract: return binaryCellLoop<Cell, subtract>();
            case Op::Multiply: return binaryCellLoop<Cell, multiply>();
            case Op::Divide: return binaryCellLoop<Cell, divide>();
            case Op::Power: return binaryCellLoop<Cell, power>();
            case Op::Maximum: return binaryCellLoop<Cell, maximum>();
            case Op::Minimum: return binaryCellLoop<Cell, minimum>();
            case Op::Less: return binaryCellLoop<Cell, less>();
            case Op::LessEqual: return binaryCellLoop<Cell, lessEqual>();
            case Op::Equal: return binaryCellLoop<Cell, equal>();
            case Op::NotEqual: return binaryCellLoop<Cell, notEqual>();
            case Op::Negate: return unaryCellLoop<Cell, negate>();
            case Op::Abs: return unaryCellLoop<Cell, abs>();
            case Op::Sqrt: return unaryCellLoop<Cell, sqrt>();
            case Op::Exp: return unaryCellLoop<Cell, exp>();
            case Op::Log: return unaryCellLoop<Cell, log>();
            case Op::Sin: return unaryCellLoop<Cell, sin>();
            case Op::Cos: return unaryCellLoop<Cell, cos>();
            case Op::Tanh: return unaryCellLoop<Cell, tanh>();
            case Op::Sigmoid: return unaryCellLoop<Cell, sigmoid>();
            case Op::Relu: return unaryCellLoop<Cell, relu>();
            case Op::Silu: return unaryCellLoop<Cell, silu>();
            case Op::IsNan: return unaryCellLoop<Cell, isNan>();
            case Op::IsInf: return unaryCellLoop<Cell, isInf>();
            case Op::Real: return unaryCellLoop<Cell, real>();
            case Op::Imag: return unaryCellLoop<Cell, imag>();
            case Op::Clamp: return {runClamp, {kSize, kSize, kSize}, kSize};
            case Op::Select: return {runSelect, {1, kSize, kSize}, kSize};
            default: return {};
        }
    }
};

}  // namespace

Loop complexLoop(Op op, DType type) {
    return type == DType::Complex64 ? ComplexCells<float>::loopOf(op) : ComplexCells<double>::loopOf(op);
}

}  // namespace stridescope::kernels
