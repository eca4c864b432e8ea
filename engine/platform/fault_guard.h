#pragma once

#include <cstddef>
#include <span>

namespace stridescope::platform {

/// Keeps the process alive when it reads a mapped file past the point where that was cut short, which raises SIGBUS.
/// The rest of the mapping then turns into zeros. Any other SIGBUS goes to whoever had the signal before.
class FaultGuard {
public:
    /// The mapping starts on a page and outlives the guard.
    explicit FaultGuard(std::span<const std::byte> mapping);
    FaultGuard(const FaultGuard&) = delete;
    FaultGuard& operator=(const FaultGuard&) = delete;
    ~FaultGuard();

    bool hasFaulted() const;

    struct Slot;

private:
    Slot* slot_;
};

}  // namespace stridescope::platform
