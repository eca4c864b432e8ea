#pragma once

#include "engine/core/buffer.h"

/// The memory for results. Its limit and its pool belong to the whole process.
namespace stridescope {

inline constexpr Index kCacheLineBytes = 64;

/// The memory of one result, aligned to a cache line and not zeroed. Large ones use huge pages and return to a pool.
class ResultBuffer final : public Buffer {
public:
    /// Fails with CapacityExceeded if the limit would be passed even after evicting results, or the system refuses.
    static Result<std::shared_ptr<ResultBuffer>> allocate(Index bytes);

    /// For `allocate` only.
    ResultBuffer(std::byte* data, Index bytes) : data_(data), bytes_(bytes) {}
    ~ResultBuffer() override;

    std::span<const std::byte> bytes() const override { return {data_, static_cast<std::size_t>(bytes_)}; }
    std::byte* data() { return data_; }

private:
    std::byte* data_;
    Index bytes_;
};

namespace memory {

/// Three quarters of what the process may use.
Index defaultLimit();
Index limit();
void setLimit(Index bytes);
Index bytesInUse();

/// Fails with CapacityExceeded if this many bytes are above the limit on their own.
Status checkFits(Index bytes);

/// Sets the function that evicts one result and returns whether it did. It is called until an allocation fits.
void setReclaimer(bool (*reclaim)());

}  // namespace memory
}  // namespace stridescope
