#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <optional>

namespace stridescope {

/// The summed squares of a reference, a suspect and their difference, and their dot product. A long double holds the
/// square of any float64.
struct SquareSums {
    long double references = 0;
    long double suspects = 0;
    long double errors = 0;
    long double products = 0;

    /// Both must be finite.
    void add(long double a, long double b) {
        references += a * a;
        suspects += b * b;
        errors += (a - b) * (a - b);
        products += a * b;
    }
    void add(const std::complex<double>& a, const std::complex<double>& b) {
        add(a.real(), b.real());
        add(a.imag(), b.imag());
    }
    void add(const SquareSums& other) {
        references += other.references;
        suspects += other.suspects;
        errors += other.errors;
        products += other.products;
    }

    /// ‖a − b‖ / ‖a‖. It is 0 if they are the same, and else infinite if the reference is all zeros.
    double relativeL2() const { return errors == 0 ? 0 : static_cast<double>(std::sqrt(errors / references)); }

    /// The cosine of the angle between the two. Empty if either is all zeros.
    std::optional<double> cosine() const {
        if (references == 0 || suspects == 0) return std::nullopt;
        return std::clamp(static_cast<double>(products / std::sqrt(references * suspects)), -1.0, 1.0);
    }

    bool operator==(const SquareSums&) const = default;
};

}  // namespace stridescope
