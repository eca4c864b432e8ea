#pragma once

#include <memory>
#include <utility>

#include "engine/core/failure.h"

namespace stridescope {

/// Accounts for metadata on the heap while it lives: tuples, strings, band plans, the operations of a line. A few
/// characters of a worksheet can ask for any amount of that.
///
/// What all reservations hold beyond `kAllowance` counts against the limit of memory.h, as results do.
class Reservation {
public:
    static constexpr Index kAllowance = Index{64} << 20;

    Reservation() = default;
    Reservation(Reservation&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
    Reservation& operator=(Reservation&& other) noexcept {
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Reservation();

    Index bytes() const { return bytes_; }

    /// Reserves more bytes. It fails with CapacityExceeded, and changes nothing, if evicting results makes no room.
    Status grow(Index bytes);

private:
    Index bytes_ = 0;
};

/// Moves the value into a shared pointer that keeps the reservation for as long as the value.
template <typename T>
std::shared_ptr<T> sharedWith(T value, Reservation reservation) {
    auto both = std::make_shared<std::pair<T, Reservation>>(std::move(value), std::move(reservation));
    T* const shared = &both->first;
    return {std::move(both), shared};
}

}  // namespace stridescope
