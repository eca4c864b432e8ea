#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/number_reader.h"

namespace stridescope {

/// A tensor as the search sees it: one double for each cell, such that cells that agree have doubles that agree.
struct SearchedValues {
    enum class Kind {
        Plain,
        /// Where either tensor is complex.
        Magnitude,
        /// Where 64-bit integers must be equal: the remainder by a prime below 2^53, which keeps the low bits apart.
        Remainder,
    };

    HeldTensor held;
    Kind kind = Kind::Plain;
    std::optional<Scaling> scaling;

    Index count() const { return held.tensor.count(); }
    int workers() const { return held.tensor.workers; }
};

/// One thread uses it at a time.
class ValueReader {
public:
    explicit ValueReader(const SearchedValues& values);

    /// In row-major order. Good until the next call.
    std::span<const double> read(Index first, Index count);
    double at(Index flat) { return read(flat, 1).front(); }

private:
    SearchedValues::Kind kind_;
    std::optional<Scaling> scaling_;
    NumberReader<double> plain_;
    NumberReader<long double> whole_;
    NumberReader<ComplexNumber> complex_;
    std::vector<double> values_;
};

}  // namespace stridescope
