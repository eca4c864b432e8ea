#pragma once

#include <cmath>
#include <complex>
#include <memory>
#include <span>

#include "engine/ops/materialize.h"

namespace stridescope {

using ComplexNumber = std::complex<double>;
static_assert(std::numeric_limits<long double>::digits >= 64);

/// Returns the narrowest of float32, float64, int64 and uint64 that holds every cell exactly; float64 for magnitudes.
DType realTypeOf(DType dtype);

/// Reads a tensor of any dtype as numbers of one type, in row-major order. Make one for each thread. What it returns is
/// good until the next call.
class NumberReader {
public:
    /// A block of this many numbers stays in the first cache.
    static constexpr Index kBlockCells = 2048;

    explicit NumberReader(const HeldTensor& held) : dtype_(held.tensor.dtype), reader_(held.reader()) {}

    /// Reads complex cells as their magnitudes. `type` is `realTypeOf` the dtype, or float64.
    const void* readReal(DType type, Index first, Index count);

    /// Reads them as double, long double or ComplexNumber. A complex tensor needs the last.
    template <typename Number>
    std::span<const Number> read(Index first, Index count) {
        if constexpr (std::is_same_v<Number, ComplexNumber>) {
            if (isComplex(dtype_)) return converted<Number, Number>(DType::Complex128, first, count);
        } else if constexpr (std::is_same_v<Number, long double>) {
            if (dtype_ == DType::Int64) return converted<Number, std::int64_t>(dtype_, first, count);
            if (dtype_ == DType::UInt64) return converted<Number, std::uint64_t>(dtype_, first, count);
        }
        return converted<Number, double>(DType::Float64, first, count);
    }

private:
    template <typename Number, typename Cell>
    std::span<const Number> converted(DType type, Index first, Index count) {
        const std::span cells(static_cast<const Cell*>(reader_.readAs(type, first, count)), count);
        if constexpr (std::is_same_v<Cell, Number>) return cells;
        auto* numbers = reinterpret_cast<Number*>(scratch_.reserve(count * Index{sizeof(Number)}));
        std::uninitialized_copy(cells.begin(), cells.end(), numbers);
        return {numbers, cells.size()};
    }

    DType dtype_;
    BlockReader reader_;
    Scratch scratch_;
};

/// Calls `visit` with a value of the type that holds the cells of both dtypes exactly: complex if either is, long
/// double if either has 64-bit integers, else double.
template <typename Visit>
auto withNumberType(DType first, DType second, const Visit& visit) {
    const auto isWide = [](DType dtype) { return isInteger(dtype) && sizeOf(dtype) == 8; };
    if (isComplex(first) || isComplex(second)) return visit(ComplexNumber());
    if (isWide(first) || isWide(second)) return visit(0.0L);
    return visit(0.0);
}

template <typename Number>
bool isNanNumber(const Number& number) {
    return std::isnan(std::real(number)) || std::isnan(std::imag(number));
}

/// Whether two cells whose difference is not finite agree: both are NaN, or the same infinity.
template <typename Number>
bool areSameNonFinite(const Number& first, const Number& second) {
    return first == second || (isNanNumber(first) && isNanNumber(second));
}

}  // namespace stridescope
