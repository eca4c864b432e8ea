// Complex numbers are only taken apart.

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

    static Loop loopOf(Op op) {
        switch (op) {
            case Op::Abs: return unaryCellLoop<Cell, abs>();
            case Op::Real: return unaryCellLoop<Cell, real>();
            case Op::Imag: return unaryCellLoop<Cell, imag>();
            default: return {};
        }
    }
};

}  // namespace

Loop complexLoop(Op op, DType type) {
    return type == DType::Complex64 ? ComplexCells<float>::loopOf(op) : ComplexCells<double>::loopOf(op);
}

}  // namespace stridescope::kernels
