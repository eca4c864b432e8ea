#include "engine/core/memory.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <new>

#include "engine/core/text.h"
#include "engine/platform/pages.h"

namespace stridescope {
namespace {

constexpr Index kSmallestPooled = Index{1} << 20;
constexpr std::align_val_t kLineAlignment{kCacheLineBytes};

/// Keeps freed pages for the next result of that size: faulting fresh ones in would double the time of a copy.
/// A request that nothing fits empties the pool first, so the pool never raises the peak.
class PagePool {
public:
    std::byte* take(Index bytes) {
        std::deque<std::span<std::byte>> unwanted;
        {
            const std::scoped_lock lock(mutex_);
            const auto fitting = std::ranges::find(idle_, static_cast<std::size_t>(bytes), &std::span<std::byte>::size);
            if (fitting != idle_.end()) {
                std::byte* pages = fitting->data();
                idle_.erase(fitting);
                return pages;
            }
            unwanted.swap(idle_);
        }
        for (const std::span<std::byte> pages : unwanted) platform::freePages(pages);
        return platform::allocatePages(bytes);
    }

    void give(std::span<std::byte> pages) {
        const std::scoped_lock lock(mutex_);
        idle_.push_back(pages);
        if (idle_.size() > kMostIdle) {
            platform::freePages(idle_.front());
            idle_.pop_front();
        }
    }

private:
    static constexpr std::size_t kMostIdle = 256;

    std::mutex mutex_;
    std::deque<std::span<std::byte>> idle_;
};

struct Ledger {
    std::atomic<Index> limit = memory::defaultLimit();
    std::atomic<Index> inUse = 0;
    std::atomic<bool (*)()> reclaim = nullptr;
    PagePool pool;

    bool reserve(Index bytes) {
        for (Index used = inUse; bytes <= limit - used;) {
            if (inUse.compare_exchange_weak(used, used + bytes)) return true;
        }
        return false;
    }
};

/// Never destroyed, since static objects may hold buffers.
Ledger& ledger() {
    static auto* const instance = new Ledger;
    return *instance;
}

Index pooledSize(Index bytes) {
    return roundUp(bytes, kSmallestPooled / 16);
}

std::byte* takeFromSystem(Index bytes) {
    if (bytes >= kSmallestPooled) return ledger().pool.take(pooledSize(bytes));
    return static_cast<std::byte*>(operator new(static_cast<std::size_t>(bytes), kLineAlignment, std::nothrow));
}

}  // namespace

Result<std::shared_ptr<ResultBuffer>> ResultBuffer::allocate(Index bytes) {
    TRY(memory::checkFits(bytes));
    for (bool (*const reclaim)() = ledger().reclaim;;) {
        const bool reserved = ledger().reserve(bytes);
        if (reserved) {
            if (std::byte* data = takeFromSystem(bytes)) return std::make_shared<ResultBuffer>(data, bytes);
            ledger().inUse -= bytes;
        }
        if (reclaim != nullptr && reclaim()) continue;
        if (reserved) return fail(FailureKind::CapacityExceeded, "The system has no {} to give.", bytesText(bytes));
        return fail(FailureKind::CapacityExceeded, "The result needs {} beside the {} in use, and the limit is {}.",
                    bytesText(bytes), bytesText(memory::bytesInUse()), bytesText(memory::limit()));
    }
}

ResultBuffer::~ResultBuffer() {
    if (bytes_ >= kSmallestPooled) {
        ledger().pool.give({data_, static_cast<std::size_t>(pooledSize(bytes_))});
    } else {
        operator delete(data_, kLineAlignment);
    }
    ledger().inUse -= bytes_;
}

namespace memory {

Index defaultLimit() {
    static const Index bytes = platform::usableMemory() / 4 * 3;
    return bytes;
}

Index limit() {
    return ledger().limit;
}
void setLimit(Index bytes) {
    ledger().limit = bytes;
}
Index bytesInUse() {
    return ledger().inUse;
}

Status checkFits(Index bytes) {
    if (bytes <= limit() && bytes < kLargestIndex / 2) return {};
    return fail(FailureKind::CapacityExceeded, "The result needs {}{}, and the limit is {}.",
                bytes == kLargestIndex ? "more than " : "", bytesText(bytes), bytesText(limit()));
}

void setReclaimer(bool (*reclaim)()) {
    ledger().reclaim = reclaim;
}

}  // namespace memory
}  // namespace stridescope
