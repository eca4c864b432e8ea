#pragma once

#include <cmath>
#include <complex>

#include "engine/ops/materialize.h"

/// Two tensors are compared as numbers of one type that holds both exactly: complex if either is, long double if
/// either has 64-bit integers, else double.
namespace stridescope {

using ComplexNumber = std::complex<double>;
static_assert(std::numeric_limits<long double>::digits >= 64);

/// Calls `visit` with a value of that type.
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

/// For two cells whose difference is not finite.
template <typename Number>
bool areSameNonFinite(const Number& first, const Number& second) {
    return first == second || (isNanNumber(first) && isNanNumber(second));
}

/// Reads a tensor of any dtype in row-major order. One thread uses it at a time.
template <typename Number>
class NumberReader {
public:
    explicit NumberReader(const HeldTensor& held) : dtype_(held.tensor.dtype), reader_(held.reader()) {}

    /// Good until the next call.
    const Number* read(Index first, Index count) {
        if constexpr (std::is_same_v<Number, ComplexNumber>) {
            if (dtype_ == DType::Complex64) return widen<std::complex<float>>(reader_.read(first, count), count);
            if (dtype_ == DType::Complex128) return widen<ComplexNumber>(reader_.read(first, count), count);
        } else if constexpr (std::is_same_v<Number, long double>) {
            if (dtype_ == DType::Int64) return widen<std::int64_t>(reader_.read(first, count), count);
            if (dtype_ == DType::UInt64) return widen<std::uint64_t>(reader_.read(first, count), count);
        }
        return widen<double>(reader_.readAs(DType::Float64, first, count), count);
    }

private:
    template <typename Cell>
    const Number* widen(const void* bytes, Index count) {
        const auto* cells = static_cast<const Cell*>(bytes);
        if constexpr (std::is_same_v<Cell, Number>) return cells;
        numbers_.assign(cells, cells + count);
        return numbers_.data();
    }

    DType dtype_;
    BlockReader reader_;
    std::vector<Number> numbers_;
};

}  // namespace stridescope
