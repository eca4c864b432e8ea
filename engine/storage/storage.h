#pragma once

#include "engine/core/band_plan.h"
#include "engine/core/dtype.h"
#include "engine/storage/page_table.h"

namespace stridescope {

class Storage;
using StoragePtr = std::shared_ptr<const Storage>;

/// How the bytes of a storage may differ from the values that kernels expect.
struct Encoding {
    /// Each number, or each half of a complex one, has its bytes in the other order.
    bool isSwapped = false;
    /// Any byte but 0 stands for true.
    bool hasLooseBools = false;
};

/// One immutable version of a flat run of elements. Its bytes lie in one buffer, in a buffer with written pages laid
/// over it, or in the leaves of a band plan; a banded storage is addressed by flat index all the same.
///
/// Read it through BlockReader, which hides all of that.
class Storage {
public:
    /// A contiguous part of the storage: its bytes [first, end) lie at `data`.
    struct Piece {
        const std::byte* data = nullptr;
        Index first = 0;
        Index end = 0;
    };

    /// Wraps `count` elements that begin at `firstByte` of the buffer. They need not be aligned.
    Storage(DType dtype, Index count, BufferPtr buffer, Index firstByte = 0, Encoding encoding = {});
    Storage(DType dtype, BandPlanPtr plan, std::vector<StoragePtr> leaves);

    DType dtype() const { return dtype_; }
    Index count() const { return count_; }
    Index bytes() const { return count_ * sizeOf(dtype_); }
    Encoding encoding() const { return encoding_; }

    /// The band plan and its leaves. A dense storage has a null plan and no leaves.
    const BandPlanPtr& plan() const { return plan_; }
    const std::vector<StoragePtr>& leaves() const { return leaves_; }

    bool isOnePiece() const { return !plan_ && pages_.isEmpty(); }
    Piece pieceAt(Index byte) const;

    /// Maps a byte's position in native byte order to where it is stored.
    Index keptAt(Index byte) const { return encoding_.isSwapped ? byte ^ (sizeOf(componentOf(dtype_)) - 1) : byte; }

    Status checkIntact() const { return buffer_ ? buffer_->checkIntact() : Status(); }

private:
    friend class StorageEditor;

    DType dtype_;
    Index count_;
    Encoding encoding_;
    BufferPtr buffer_;
    const std::byte* data_ = nullptr;
    PageTable pages_;
    BandPlanPtr plan_;
    std::vector<StoragePtr> leaves_;
};

/// Makes the next version of a storage, which shares the pages and leaves that were not written.
class StorageEditor {
public:
    /// `written` is the dtype of the view that is written through.
    StorageEditor(const Storage& previous, DType written);

    /// Writes bytes in native order at this position. A banded storage passes them to the leaf that owns them.
    Status write(Index byte, std::span<const std::byte> values);

    StoragePtr finish() &&;

private:
    Result<std::span<std::byte>> editable(Index byte);

    Storage next_;
    DType written_;
    std::vector<std::unique_ptr<StorageEditor>> leafEditors_;
};

}  // namespace stridescope
