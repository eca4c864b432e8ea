#pragma once

#include <cstdint>
#include <limits>

#include "engine/core/index.h"

namespace stridescope::kernels {

/// The statistics of some cells. A long double holds every 64-bit integer, and the square of every float64.
struct Moments {
    Index finite = 0;
    Index positiveInfinities = 0;
    Index negativeInfinities = 0;
    Index zeros = 0;
    /// These are over the finite cells.
    long double least = std::numeric_limits<long double>::infinity();
    long double greatest = -std::numeric_limits<long double>::infinity();
    long double mean = 0;
    long double squaredDeviations = 0;
};

/// For a block of a few thousand cells, which is read twice. Rounding errors grow with its length.
Moments momentsOf(const float* cells, Index count);
Moments momentsOf(const double* cells, Index count);
Moments momentsOf(const std::int64_t* cells, Index count);
Moments momentsOf(const std::uint64_t* cells, Index count);

}  // namespace stridescope::kernels
