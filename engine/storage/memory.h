#pragma once

#include <functional>

#include "engine/core/buffer.h"

/// The memory for results. Its limit and its pool belong to the whole process.
namespace stridescope {

inline constexpr Index kCacheLineBytes = 64;

/// Aligned to a cache line, and not zeroed. Large ones are huge-page-advised and go back to a pool.
class ResultBuffer final : public Buffer {
public:
    /// CapacityExceeded if the results would pass the limit even after reclaiming, or the system refuses.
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

/// CapacityExceeded if this many bytes are past the limit on their own.
Status checkFits(Index bytes);

/// Asked, again and again, to free one result while an allocation does not fit. Answers whether it freed any.
void setReclaimer(bool (*reclaim)());

}  // namespace memory
}  // namespace stridescope
