#include "engine/ops/result_cache.h"

#include <list>
#include <mutex>

#include "engine/ops/node.h"

namespace stridescope {
namespace {

/// Smaller results are not worth the bookkeeping, nor computing again.
constexpr Index kSmallestEvictedBytes = Index{64} * 1024;

class ResultCache {
public:
    static ResultCache& instance() {
        static auto* const cache = new ResultCache;
        return *cache;
    }

    void add(const NodePtr& node) {
        const std::scoped_lock lock(mutex_);
        oldestFirst_.emplace_back(node);
        if (oldestFirst_.size() < sweepAt_) return;
        oldestFirst_.remove_if([](const std::weak_ptr<const Node>& entry) { return entry.expired(); });
        sweepAt_ = 2 * oldestFirst_.size() + 64;
    }

    bool evictOne() {
        const std::scoped_lock lock(mutex_);
        for (auto entry = oldestFirst_.begin(); entry != oldestFirst_.end();) {
            const NodePtr node = entry->lock();
            const bool evicted = node && node->evict();
            entry = evicted || !node ? oldestFirst_.erase(entry) : std::next(entry);
            if (evicted) return true;
        }
        return false;
    }

private:
    ResultCache() {
        memory::setReclaimer([] { return instance().evictOne(); });
    }

    std::mutex mutex_;
    std::list<std::weak_ptr<const Node>> oldestFirst_;
    std::size_t sweepAt_ = 0;
};

}  // namespace

void allowEviction(const NodePtr& node) {
    if (node->bytes() >= kSmallestEvictedBytes) ResultCache::instance().add(node);
}

}  // namespace stridescope
