#include "engine/io/packed_array.h"

#include <algorithm>
#include <bit>

#include "engine/core/text.h"

namespace stridescope::io {

static_assert(std::endian::native == std::endian::little, "Headers and written values are copied as they lie.");

Result<Index> checkedBytes(const Shape& shape, int cellBytes) {
    const Index bytes = saturatedProduct(TRY(checkedCount(shape)), cellBytes);
    // Half the range, so that adding a position in a file cannot overflow.
    if (bytes > kLargestIndex / 2) {
        return fail(FailureKind::InvalidShape, "The shape {} is larger than any file can be.", tupleText(shape));
    }
    return bytes;
}

std::vector<Reading> readingsOfSize(int cellBytes, std::optional<DType> taken) {
    std::vector<Reading> readings;
    for (const DTypeTraits& traits : kDTypes) {
        if (traits.size == cellBytes && traits.dtype != taken) readings.push_back({.dtype = traits.dtype});
    }
    std::ranges::stable_partition(readings, [](const Reading& reading) { return isFloat(*reading.dtype); });
    return readings;
}

Result<DType> dtypeToLoad(const Member& member, const Packing& packing, const Reading& reading,
                          const std::filesystem::path& path) {
    if (member.failure && !(reading.dtype && packing.opaqueCellBytes)) return Failed(*member.failure);
    if (reading != Reading{.dtype = reading.dtype}) {
        return fail(FailureKind::InvalidArgument, "{} is not text, so only dtype= applies to it.", path.string());
    }
    const DType dtype = reading.dtype.value_or(member.dtype);
    const int cellBytes = packing.opaqueCellBytes.value_or(sizeOf(member.dtype));
    if (sizeOf(dtype) != cellBytes) {
        return fail(FailureKind::TypeMismatch,
                    "The cells in {} take {} each, so they cannot be {}. To convert the values, use astype.",
                    path.string(), countText(cellBytes, "byte"), nameOf(dtype));
    }
    return dtype;
}

Tensor packedTensor(const BufferPtr& buffer, const Packing& packing, DType dtype, const Shape& shape, int workers,
                    FileOrigin origin) {
    const Encoding encoding{.isSwapped = packing.isBigEndian && sizeOf(dtype) > 1,
                            .hasLooseBools = dtype == DType::Bool};
    return ops::stored(std::make_shared<const Storage>(dtype, countOf(shape), buffer, packing.firstByte, encoding),
                       packing.isColumnMajor ? Layout::columnMajor(shape) : Layout::rowMajor(shape), workers,
                       std::move(origin));
}

void PackedFile::place(Member member, const Packing& packing) {
    add(std::move(member));
    packings_.push_back(packing);
}

Result<Tensor> PackedFile::load(std::size_t member, const Reading& reading, int workers, RunControl&) const {
    const Member& described = members()[member];
    const Packing& packing = packings_[member];
    const DType dtype = TRY(dtypeToLoad(described, packing, reading, path()));
    TRY(content_->checkIntact());
    return packedTensor(content_, packing, dtype, described.shape, workers,
                        {path().string(), isArchive_ ? described.name : "", packing.firstByte,
                         reading.dtype ? "" : described.assumption});
}

}  // namespace stridescope::io
