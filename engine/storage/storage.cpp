#include "engine/storage/storage.h"

#include <algorithm>

namespace stridescope {
namespace {

/// One channel of one leaf: the longest range of flat indices that is contiguous in a banded storage.
struct LeafPlane {
    int leaf;
    /// Added to a byte's position in the leaf, it gives its position in the storage.
    Index shift;
    Index first;
    Index end;
};

LeafPlane planeAt(const BandPlan& plan, Index elementSize, Index byte) {
    const Index flat = byte / elementSize;
    const BandCell cell = plan.cellOf(flat);
    const Index plane = plan.leaves()[cell.leaf].rows * plan.geometry().width;
    const Index first = flat - cell.local % plane;
    return {cell.leaf, (flat - cell.local) * elementSize, first * elementSize, (first + plane) * elementSize};
}

}  // namespace

Storage::Storage(DType dtype, Index count, BufferPtr buffer, Index firstByte, Encoding encoding)
    : dtype_(dtype),
      count_(count),
      encoding_(encoding),
      buffer_(std::move(buffer)),
      data_(buffer_->bytes().data() + firstByte),
      pages_(bytes()) {}

Storage::Storage(DType dtype, BandPlanPtr plan, std::vector<StoragePtr> leaves)
    : dtype_(dtype),
      count_(plan->geometry().rows() * plan->geometry().rowElements()),
      plan_(std::move(plan)),
      leaves_(std::move(leaves)) {}

Storage::Piece Storage::pieceAt(Index byte) const {
    if (plan_) {
        const LeafPlane plane = planeAt(*plan_, sizeOf(dtype_), byte);
        const Piece inLeaf = leaves_[plane.leaf]->pieceAt(byte - plane.shift);
        const Index first = std::max(plane.first, inLeaf.first + plane.shift);
        return {inLeaf.data + (first - plane.shift - inLeaf.first), first,
                std::min(plane.end, inLeaf.end + plane.shift)};
    }
    if (pages_.isEmpty()) return {data_, 0, bytes()};
    const Index page = byte / PageTable::kPageBytes;
    const Index first = page * PageTable::kPageBytes;
    const std::byte* written = pages_.find(page);
    return {written != nullptr ? written : data_ + first, first, std::min(first + PageTable::kPageBytes, bytes())};
}

StorageEditor::StorageEditor(const Storage& previous, DType written)
    : next_(previous), written_(written), leafEditors_(previous.leaves().size()) {
    next_.encoding_.hasLooseBools |= written != previous.dtype();
}

Status StorageEditor::write(Index byte, std::span<const std::byte> values) {
    while (!values.empty()) {
        const std::span<std::byte> room = TRY(editable(next_.keptAt(byte)));
        const std::size_t count = next_.encoding_.isSwapped ? 1 : std::min(room.size(), values.size());
        std::copy_n(values.begin(), count, room.begin());
        values = values.subspan(count);
        byte += static_cast<Index>(count);
    }
    return {};
}

Result<std::span<std::byte>> StorageEditor::editable(Index byte) {
    if (next_.plan_) {
        const LeafPlane plane = planeAt(*next_.plan_, sizeOf(next_.dtype_), byte);
        std::unique_ptr<StorageEditor>& editor = leafEditors_[plane.leaf];
        if (!editor) editor = std::make_unique<StorageEditor>(*next_.leaves_[plane.leaf], written_);
        const std::span<std::byte> room = TRY(editor->editable(byte - plane.shift));
        return room.first(std::min<std::size_t>(room.size(), plane.end - byte));
    }
    const Index page = byte / PageTable::kPageBytes;
    const Index first = page * PageTable::kPageBytes;
    const std::size_t size = std::min(PageTable::kPageBytes, next_.bytes() - first);
    std::byte* data = TRY(next_.pages_.edit(page, {next_.data_ + first, size}));
    return std::span(data, size).subspan(byte - first);
}

StoragePtr StorageEditor::finish() && {
    for (std::size_t leaf = 0; leaf < leafEditors_.size(); ++leaf) {
        if (leafEditors_[leaf]) next_.leaves_[leaf] = std::move(*leafEditors_[leaf]).finish();
    }
    return std::make_shared<Storage>(std::move(next_));
}

}  // namespace stridescope
