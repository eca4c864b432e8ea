#include "engine/storage/page_table.h"

#include <algorithm>

namespace stridescope {

PageTable::PageTable(Index storageBytes) {
    for (Index last = storageBytes / kPageBytes; last > 0; last >>= kLevelBits) ++levels_;
}

const std::byte* PageTable::find(Index page) const {
    const Entry* entry = root_.get();
    for (int level = levels_; level-- > 0 && entry != nullptr;) entry = entry->children[slotOf(page, level)].get();
    return entry != nullptr ? entry->page->bytes().data() : nullptr;
}

Result<std::byte*> PageTable::edit(Index page, std::span<const std::byte> original) {
    // An entry with one owner was made by this table; any other is shared with an earlier version.
    std::shared_ptr<Entry>* slot = &root_;
    for (int level = levels_; level-- > 0;) {
        if (slot->use_count() != 1) *slot = *slot ? std::make_shared<Entry>(**slot) : std::make_shared<Entry>();
        (*slot)->children.resize(1 << kLevelBits);
        slot = &(*slot)->children[slotOf(page, level)];
    }
    if (slot->use_count() != 1) {
        auto copy = TRY(ResultBuffer::allocate(std::ssize(original)));
        std::ranges::copy(*slot ? (*slot)->page->bytes() : original, copy->data());
        *slot = std::make_shared<Entry>(Entry{{}, std::move(copy)});
    }
    return (*slot)->page->data();
}

}  // namespace stridescope
