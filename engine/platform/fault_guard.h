#pragma once

#include <cstddef>
#include <span>

namespace stridescope::platform {

/// Handles the SIGBUS that reading a mapped file raises after another program has truncated it.
/// The rest of the mapping then reads as zeros. Any other SIGBUS goes to the previous handler.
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
