#pragma once

#include <new>
#include <stdexcept>

#include "engine/core/failure.h"

namespace stridescope {

/// Makes the CapacityExceeded for an allocation that was within our limits, and that the system refused.
Failed outOfMemory();

/// Runs `work`, and returns whether an allocation in it threw.
template <typename Work>
bool runsOutOfMemory(const Work& work) {
    try {
        work();
        return false;
    } catch (const std::bad_alloc&) {
        return true;
    } catch (const std::length_error&) {
        return true;
    }
}

/// Returns the Result of `work()`, or `outOfMemory()` if an allocation in it throws.
template <typename Work>
auto catchingOutOfMemory(const Work& work) -> decltype(work()) {
    std::optional<decltype(work())> result;
    if (runsOutOfMemory([&] { result.emplace(work()); })) return outOfMemory();
    return *std::move(result);
}

}  // namespace stridescope
