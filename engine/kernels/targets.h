#pragma once

#include <string>
#include <vector>

namespace stridescope::kernels {

/// The instruction sets that this build has kernels for and this CPU can run, best first, by their `targetName`.
std::vector<std::string> availableTargets();

/// For tests: every kernel uses one of `availableTargets` from now on, in all threads. Any other name restores the
/// best.
void forceTarget(const std::string& name);

}  // namespace stridescope::kernels
