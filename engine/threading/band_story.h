#pragma once

#include "engine/threading/band_run.h"

/// A run's bands in words.
namespace stridescope {

/// Why the common plan won and what is aligned to it; or why the result is dense and how it was dealt out; or why
/// nothing ran.
std::string planStoryOf(const BandRun& run);

/// Where this row of each aligned operand comes from, and where it goes. Empty if nothing is aligned.
std::string alignmentStoryOf(const BandRun& run, Index row);

}  // namespace stridescope
