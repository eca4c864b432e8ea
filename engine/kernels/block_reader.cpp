#include "engine/kernels/block_reader.h"

#include <algorithm>
#include <array>

#include "engine/kernels/kernels.h"
#include "engine/kernels/lookahead.h"
#include "engine/traversal/cursor.h"
#include "engine/traversal/permutation.h"

namespace stridescope {
namespace {

/// Below these, a call for each run costs more than looking each address up in a table.
constexpr Index kShortRun = 16;
constexpr Index kShortStridedRun = 128;
constexpr Index kLargestOffsetTable = 4096;
/// What is gathered between two prefetches of a lookahead.
constexpr Index kPacedBytes = 1024;
/// A broadcast operand up to this size needs no prefetching.
constexpr Index kLargestRepeatedBytes = Index{64} * 1024;

bool needsBoolCleaning(const Storage& storage, DType dtype) {
    return dtype == DType::Bool && (storage.dtype() != DType::Bool || storage.encoding().hasLooseBools);
}

/// Correct for every storage, even where a view of a wider dtype has cells that straddle two pieces.
void copyBytewise(const Storage& storage, Index firstByte, std::span<std::byte> out) {
    Storage::Piece piece;
    for (Index k = 0; k < std::ssize(out); ++k) {
        const Index byte = storage.keptAt(firstByte + k);
        if (byte < piece.first || byte >= piece.end) piece = storage.pieceAt(byte);
        out[k] = piece.data[byte - piece.first];
    }
}

}  // namespace

BlockReader::BlockReader(const Storage& storage, DType dtype, const Layout& layout)
    : storage_(storage), dtype_(dtype), size_(sizeOf(dtype)), layout_(layout.merged()) {
    if (layout_.rank() == 0) layout_ = {{1}, {0}, layout_.offset};
    period_ =
        layout_.strides.front() == 0 ? countOf({layout_.shape.begin() + 1, layout_.shape.end()}) : layout_.count();

    if (storage.isOnePiece() && (!storage.encoding().isSwapped || dtype == storage.dtype()))
        whole_ = storage.pieceAt(0).data;
    if (isClean(storage, dtype)) clean_ = whole_;
}

bool BlockReader::isClean(const Storage& storage, DType dtype) {
    return storage.isOnePiece() && !storage.encoding().isSwapped && !needsBoolCleaning(storage, dtype) &&
           reinterpret_cast<std::uintptr_t>(storage.pieceAt(0).data) % sizeOf(componentOf(dtype)) == 0;
}

const void* BlockReader::read(Index first, Index count) {
    if (count == 0) return nullptr;
    const Index runLength = layout_.shape.back();
    const Index stride = layout_.strides.back();
    const bool isOneRun = layout_.rank() == 1 || first % runLength + count <= runLength;
    if (!isOneRun && !layout_.broadcastAxis()) {
        readInto(values_.reserve(count * size_), first, count);
        held_ = Held();
        return values_.data();
    }
    const Index address = layout_.rank() == 1 ? layout_.offset + first * stride : layout_.addressAt(first);
    if (clean_ != nullptr && isOneRun && (stride == 1 || count == 1)) return clean_ + address * size_;

    const Held wanted{address, isOneRun ? -1 : first % period_, count};
    if (wanted.address != held_.address || wanted.phase != held_.phase || wanted.count > held_.count) {
        readInto(values_.reserve(count * size_), first, count);
        held_ = wanted;
    }
    return values_.data();
}

const void* BlockReader::readAs(DType target, Index first, Index count) {
    const void* values = read(first, count);
    if (target == dtype_) return values;
    kernels::cast(dtype_, target, values, converted_.reserve(count * sizeOf(target)), count);
    return converted_.data();
}

void BlockReader::announce(Index first, Index count, kernels::Lookahead& ahead) const {
    const bool staysInCache = layout_.strides.front() == 0 && period_ * size_ <= kLargestRepeatedBytes;
    if (clean_ == nullptr || count == 0 || layout_.strides.back() != 1 || staysInCache) return;
    if (layout_.rank() == 1) {
        ahead.add(clean_ + (layout_.offset + first) * size_, count * size_);
    } else if (layout_.shape.back() >= kShortRun) {
        forEachRun(layout_, first, count,
                   [&](const Cursor::Run& run) { ahead.add(clean_ + run.address * size_, run.count * size_); });
    }
}

void BlockReader::announce(const Layout& box, kernels::Lookahead& ahead) {
    if (clean_ == nullptr) return;
    if (box.shape != boxShape_) {
        boxShape_ = box.shape;
        boxRuns_.clear();
        const Layout sorted = permuted(Layout{box.shape, box.strides}, box.axisOrder()).merged();
        if (sorted.rank() == 0 || sorted.strides.back() != 1) return;
        boxRunBytes_ = sorted.shape.back() * size_;
        forEachRun(sorted, 0, sorted.count(), [&](const Cursor::Run& run) { boxRuns_.push_back(run.address * size_); });
    }
    if (!boxRuns_.empty()) ahead.add(clean_ + box.offset * size_, boxRunBytes_, boxRuns_);
}

void BlockReader::readInto(void* out, Index first, Index count) {
    if (count == 0) return;
    const bool cleansBools = needsBoolCleaning(storage_, dtype_);
    std::byte* const raw = cleansBools ? converted_.reserve(count) : static_cast<std::byte*>(out);

    const Index runLength = layout_.shape.back();
    if (layout_.rank() == 1) {
        readRun(raw, layout_.offset + first * layout_.strides[0], layout_.strides[0], count);
    } else if (first % runLength + count <= runLength) {
        readRun(raw, layout_.addressAt(first), layout_.strides.back(), count);
    } else if (whole_ != nullptr && runLength < (std::abs(layout_.strides.back()) > 1 ? kShortStridedRun : kShortRun)) {
        readShortRuns(raw, first, count);
    } else {
        forEachRun(layout_, first, count, [&, next = raw](const Cursor::Run& run) mutable {
            readRun(next, run.address, run.stride, run.count);
            next += run.count * size_;
        });
    }

    if (storage_.encoding().isSwapped && dtype_ == storage_.dtype()) {
        const int unit = sizeOf(componentOf(dtype_));
        kernels::swapBytes(unit, raw, count * size_ / unit);
    }
    if (cleansBools) kernels::cast(DType::Bool, DType::Bool, raw, out, count);
}

// One table serves the inner axes that fit in it, and as many steps of the next axis as there is room for.
void BlockReader::readShortRuns(std::byte* out, Index first, Index count) {
    if (innerOffsets_.empty()) {
        outer_ = layout_;
        Layout inner;
        while (outer_.rank() > 0 && inner.count() < kLargestOffsetTable / kShortRun) {
            const Index steps = std::min(outer_.shape.back(), kLargestOffsetTable / inner.count());
            inner.shape.insert(inner.shape.begin(), steps);
            inner.strides.insert(inner.strides.begin(), outer_.strides.back());
            outer_.shape.pop_back();
            outer_.strides.pop_back();
        }
        innerOffsets_.resize(inner.count());
        Cursor cursor(inner);
        for (Index& offset : innerOffsets_) {
            offset = cursor.address();
            cursor.advance();
        }
    }
    const Index group = layout_.count() / outer_.count();
    const Index pacedCells = kPacedBytes / size_;
    const Index tableSize = std::ssize(innerOffsets_);
    while (count > 0) {
        const Index inGroup = first % group;
        const Index inTable = inGroup % tableSize;
        const Index taken = std::min({count, tableSize - inTable, group - inGroup});
        const Index address = layout_.addressAt(first - inTable);
        for (Index done = 0; done < taken; done += pacedCells) {
            const Index cells = std::min(pacedCells, taken - done);
            if (paced_ != nullptr) paced_->keepPaceWith(cells * size_);
            kernels::gatherAt(size_, whole_ + address * size_, &innerOffsets_[inTable + done], out + done * size_,
                              cells);
        }
        out += taken * size_;
        first += taken;
        count -= taken;
    }
}

void BlockReader::readRun(std::byte* out, Index address, Index stride, Index count) const {
    if (whole_ != nullptr) {
        kernels::gather(size_, whole_ + address * size_, stride, out, count);
        return;
    }
    const bool isReinterpreted = dtype_ != storage_.dtype() && (storage_.encoding().isSwapped || storage_.plan());
    while (count > 0) {
        Index taken = 1;
        if (isReinterpreted) {
            copyBytewise(storage_, address * size_, {out, static_cast<std::size_t>(size_)});
        } else {
            const Storage::Piece piece = storage_.pieceAt(address * size_);
            const Index room = stride > 0 ? piece.end / size_ - 1 - address : address - piece.first / size_;
            taken = stride == 0 ? count : std::min(count, room / std::abs(stride) + 1);
            kernels::gather(size_, piece.data + (address * size_ - piece.first), stride, out, taken);
        }
        out += taken * size_;
        address += taken * stride;
        count -= taken;
    }
}

Scalar readCell(const Storage& storage, DType dtype, Index address) {
    std::array<std::byte, 16> bytes{};
    copyBytewise(storage, address * sizeOf(dtype), std::span(bytes).first(sizeOf(dtype)));
    return dtype == DType::Bool ? Scalar(bytes[0] != std::byte{0}) : Scalar(dtype, bytes.data());
}

}  // namespace stridescope
