#pragma once

#include <vector>

#include "engine/storage/memory.h"

namespace stridescope {

/// The pages that writes have laid over a storage. It is a radix tree, and a copy shares all of it until it is
/// written to, so a version costs the pages that it touched and a lookup never follows a chain of versions.
class PageTable {
public:
    static constexpr Index kPageBytes = 4096;

    explicit PageTable(Index storageBytes = 0);

    bool isEmpty() const { return root_ == nullptr; }

    /// Returns the written copy of a page, or null if no write touched it.
    const std::byte* find(Index page) const;

    /// Returns this table's own writable copy of a page, made from `original` if no write touched it before.
    Result<std::byte*> edit(Index page, std::span<const std::byte> original);

private:
    static constexpr int kLevelBits = 5;

    struct Entry {
        std::vector<std::shared_ptr<Entry>> children;
        std::shared_ptr<ResultBuffer> page;
    };

    static std::size_t slotOf(Index page, int level) { return (page >> (level * kLevelBits)) % (1 << kLevelBits); }

    int levels_ = 0;
    std::shared_ptr<Entry> root_;
};

}  // namespace stridescope
