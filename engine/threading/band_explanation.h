#pragma once

#include "engine/threading/band_run.h"

/// The sentences under the plans in the Bands tab.
namespace stridescope {

/// Explains why the result's plan won and what is aligned to it; or why the result is dense and how it was partitioned;
/// or why nothing ran; or how a `for` block is shared among threads, or why it is not.
std::string explainPlan(const BandRun& run);

/// Says what it means that the blocks of a `prange` share so many cache lines.
std::string explainSharing(Index sharedLines);

/// Explains where this row of each aligned operand is copied from and to. Empty if nothing is aligned.
std::string explainAlignment(const BandRun& run, Index row);

}  // namespace stridescope
