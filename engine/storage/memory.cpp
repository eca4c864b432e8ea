#include "engine/storage/memory.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>
#include <vector>

#include "engine/core/out_of_memory.h"
#include "engine/core/text.h"
#include "engine/platform/pages.h"
#include "engine/storage/reservation.h"

namespace stridescope {
namespace {

constexpr Index kSmallestPooled = Index{1} << 20;
constexpr std::align_val_t kLineAlignment{kCacheLineBytes};

/// Keeps freed pages for the next result of that size: faulting fresh ones in would double the time of a copy.
/// A request that nothing fits empties the pool first, so the pool never raises the peak.
class PagePool {
public:
    // Pages come back in destructors, which must not allocate.
    PagePool() { idle_.reserve(kMaxIdle); }

    Index idleBytes() const { return idleBytes_; }

    std::byte* take(Index bytes) {
        {
            const std::scoped_lock lock(mutex_);
            const auto fitting = std::ranges::find(idle_, static_cast<std::size_t>(bytes), &std::span<std::byte>::size);
            if (fitting != idle_.end()) return remove(fitting).data();
        }
        drain();
        return platform::allocatePages(bytes);
    }

    void give(std::span<std::byte> pages) {
        const std::scoped_lock lock(mutex_);
        if (idle_.size() == kMaxIdle) platform::freePages(remove(idle_.begin()));
        idle_.push_back(pages);
        idleBytes_ += std::ssize(pages);
    }

    void drain() {
        const std::scoped_lock lock(mutex_);
        while (!idle_.empty()) platform::freePages(remove(idle_.end() - 1));
    }

private:
    static constexpr std::size_t kMaxIdle = 256;

    std::span<std::byte> remove(std::vector<std::span<std::byte>>::iterator entry) {
        const std::span<std::byte> pages = *entry;
        idle_.erase(entry);
        idleBytes_ -= std::ssize(pages);
        return pages;
    }

    std::mutex mutex_;
    std::vector<std::span<std::byte>> idle_;
    std::atomic<Index> idleBytes_ = 0;
};

struct Ledger {
    std::atomic<Index> limit = memory::defaultLimit();
    std::atomic<Index> inUse = 0;
    /// The sum of all Reservations.
    std::atomic<Index> described = 0;
    std::atomic<bool (*)()> reclaim = nullptr;
    PagePool pool;

    static Index pastAllowance(Index bytes) { return std::max<Index>(bytes - Reservation::kAllowance, 0); }
    Index counted() const { return inUse + pastAllowance(described); }

    bool reserve(Index bytes) {
        for (Index used = inUse; bytes <= limit - used - pastAllowance(described);) {
            if (inUse.compare_exchange_weak(used, used + bytes)) return true;
        }
        return false;
    }

    bool reclaimOne() const {
        bool (*const reclaimer)() = reclaim;
        return reclaimer != nullptr && reclaimer();
    }

    /// Shrinks the pool to make room for growth on the heap, which cannot reuse its pages.
    void keepPoolWithinLimit() {
        if (pool.idleBytes() > 0 && pool.idleBytes() > limit - counted()) pool.drain();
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
    ledger().keepPoolWithinLimit();
    return static_cast<std::byte*>(operator new(static_cast<std::size_t>(bytes), kLineAlignment, std::nothrow));
}

void giveBack(std::byte* data, Index bytes) {
    if (bytes >= kSmallestPooled) {
        ledger().pool.give({data, static_cast<std::size_t>(pooledSize(bytes))});
    } else {
        operator delete(data, kLineAlignment);
    }
    ledger().inUse -= bytes;
}

}  // namespace

Result<std::shared_ptr<ResultBuffer>> ResultBuffer::allocate(Index bytes) {
    TRY(memory::checkFits(bytes));
    while (true) {
        const bool reserved = ledger().reserve(bytes);
        if (std::byte* data = reserved ? takeFromSystem(bytes) : nullptr) {
            std::shared_ptr<ResultBuffer> buffer;
            if (!runsOutOfMemory([&] { buffer = std::make_shared<ResultBuffer>(data, bytes); })) return buffer;
            giveBack(data, bytes);
            return outOfMemory();
        }
        if (reserved) ledger().inUse -= bytes;
        if (ledger().reclaimOne()) continue;
        if (reserved) return fail(FailureKind::CapacityExceeded, "The system has no {} to give.", bytesText(bytes));
        return fail(FailureKind::CapacityExceeded, "The result needs {} beside the {} in use, and the limit is {}.",
                    bytesText(bytes), bytesText(ledger().counted()), bytesText(memory::limit()));
    }
}

ResultBuffer::~ResultBuffer() {
    giveBack(data_, bytes_);
}

Status Reservation::grow(Index bytes) {
    Ledger& all = ledger();
    while (true) {
        const Index excess = Ledger::pastAllowance(all.described += bytes);
        if (excess == 0 || excess <= all.limit - all.inUse) break;
        all.described -= bytes;
        if (excess <= all.limit && all.reclaimOne()) continue;
        return fail(
            FailureKind::CapacityExceeded,
            "The line's tuples, strings, bands and operations need {} beside the {} in use, and the limit is {}.",
            bytesText(bytes_ + bytes), bytesText(all.inUse + Ledger::pastAllowance(all.described - bytes_)),
            bytesText(all.limit));
    }
    bytes_ += bytes;
    all.keepPoolWithinLimit();
    return {};
}

Reservation::~Reservation() {
    if (bytes_ > 0) ledger().described -= bytes_;
}

Failed outOfMemory() {
    ledger().pool.drain();
    return fail(FailureKind::CapacityExceeded, "The system has no more memory to give.");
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
    // A session may come from a larger machine, or from a stranger, and must not get the process killed.
    ledger().limit = std::min(bytes, defaultLimit() / 6 * 7);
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
