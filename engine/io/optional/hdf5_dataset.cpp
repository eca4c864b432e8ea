#include "engine/io/optional/hdf5_dataset.h"

#include <algorithm>
#include <array>

#include "engine/core/shape.h"
#include "engine/core/text.h"
#include "engine/io/readers.h"
#include "engine/storage/memory.h"

namespace stridescope::io::hdf5 {
namespace {

using Extents = std::vector<hsize_t>;

Extents unsignedOf(const Shape& shape) {
    return {shape.begin(), shape.end()};
}

/// Fails for a filter that is not part of the library itself.
Status checkFilters(hid_t creation) {
    const int count = TRY(checked(H5Pget_nfilters(creation)));
    for (int k = 0; k < count; ++k) {
        std::array<char, 64> name{};
        const H5Z_filter_t filter =
            TRY(checked(H5Pget_filter2(creation, k, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr)));
        if (filter <= H5Z_FILTER_SCALEOFFSET) continue;
        return fail(FailureKind::UnsupportedDtype,
                    "It is compressed with the filter {} ({}), and no plug-in is loaded. Save it with gzip.",
                    excerptOf(name.data()), filter);
    }
    return {};
}

/// Finds how the values lie in the file, where they take `bytes` if they are not chunked.
Status placeValues(hid_t id, hid_t creation, Index bytes, Index fileBytes, Dataset& dataset) {
    const H5D_layout_t layout = TRY(checked(H5Pget_layout(creation)));
    dataset.chunk.assign(dataset.extents.size(), 1);
    if (layout == H5D_CHUNKED) {
        Extents chunk(H5S_MAX_RANK);
        chunk.resize(TRY(checked(H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data()))));
        if (chunk.size() != dataset.extents.size() || std::ranges::count(chunk, 0) > 0)
            return fail(FailureKind::FileError, "It is damaged: its chunks do not fit its shape.");
        dataset.chunk.assign(chunk.begin(), chunk.end());
        return checkFilters(creation);
    }
    const hsize_t stored = H5Dget_storage_size(id);
    // One that was never written has its fill value everywhere.
    if (bytes == 0 || (stored == 0 && layout == H5D_CONTIGUOUS)) return {};
    if (std::cmp_less(stored, bytes))
        return fail(FailureKind::FileError, "It is damaged: it holds fewer values than its shape has.");
    if (layout != H5D_CONTIGUOUS) return {};
    const auto first = static_cast<Index>(std::min<haddr_t>(H5Dget_offset(id), kLargestIndex / 2));
    if (first + bytes > fileBytes) return cutShort("its values", first + bytes, fileBytes);
    dataset.isMapped = !dataset.isConverted;
    if (dataset.isMapped) dataset.packing.firstByte = first;
    return {};
}

/// Whole chunks that are read at once: few enough to cancel soon, and to bound what the library keeps for each.
Shape blockOf(const Dataset& dataset) {
    constexpr Index kMaxCells = Index{1} << 22;
    constexpr Index kMaxChunks = 1024;
    const Index chunkCells = countOf(dataset.chunk);
    Index chunks = chunkCells == 1 ? kMaxChunks * 16 : std::clamp(kMaxCells / chunkCells, Index{1}, kMaxChunks);
    Shape block = dataset.chunk;
    for (std::size_t axis = block.size(); axis-- > 0;) {
        const Index taken = std::min(chunks, (dataset.extents[axis] - 1) / block[axis] + 1);
        block[axis] *= taken;
        chunks /= taken;
    }
    return block;
}

Result<Id> convertedType(const Dataset& dataset) {
    const DType dtype = dataset.member.dtype;
    Id cell = TRY(owned(H5Tcopy(kindOf(dtype) == DTypeKind::Signed ? H5T_STD_I64LE : H5T_STD_U64LE)));
    TRY(checked(H5Tset_size(*cell, sizeOf(dtype))));
    // The byte order stays, since libhdf5 1.10 forgets to extend the sign when it swaps bytes.
    if (dataset.packing.isBigEndian) TRY(checked(H5Tset_order(*cell, H5T_ORDER_BE)));
    return cell;
}

/// Reads a block to its place among all the values.
Status readBlock(hid_t file, const Dataset& dataset, const Extents& first, const Extents& counts, std::byte* values) {
    const Lock lock;
    const Id id = TRY(openObject(file, dataset.member.name));
    const Id type = TRY(dataset.isConverted ? convertedType(dataset) : owned(H5Dget_type(*id)));
    // These are the extents that `values` was sized by, even if the file has changed since.
    const Extents extents = unsignedOf(dataset.extents);
    const Id space = TRY(owned(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr)));
    const std::size_t cellBytes = dataset.member.bytes() / countOf(dataset.extents);
    if (H5Tget_size(*type) != cellBytes) return fail(FailureKind::FileError, "It changed while it was read.");
    if (!extents.empty())
        TRY(checked(H5Sselect_hyperslab(*space, H5S_SELECT_SET, first.data(), nullptr, counts.data(), nullptr)));
    TRY(checked(H5Dread(*id, *type, *space, *space, H5P_DEFAULT, values)));
    return {};
}

}  // namespace

Result<Dataset> describeDataset(hid_t dataset, Index fileBytes) {
    // These come first, since even the extents of a virtual dataset may be looked up in other files.
    const Id creation = TRY(owned(H5Dget_create_plist(dataset)));
    if (H5Pget_layout(*creation) == H5D_VIRTUAL) return notRead("Virtual datasets, which are made of others,");
    if (H5Pget_external_count(*creation) != 0) return notRead("Values that lie in another file");

    const Id type = TRY(owned(H5Dget_type(dataset)));
    const CellType cell = TRY(cellTypeOf(*type));
    const Id space = TRY(owned(H5Dget_space(dataset)));
    if (H5Sget_simple_extent_type(*space) == H5S_NULL) return notRead("Datasets with no shape and no values");
    Extents extents(H5S_MAX_RANK);
    extents.resize(TRY(checked(H5Sget_simple_extent_dims(*space, extents.data(), nullptr))));

    Dataset described{.packing = {.isBigEndian = cell.isBigEndian},
                      .extents = {extents.begin(), extents.end()},
                      .isConverted = !cell.storedType.empty()};
    if (described.isConverted && !cell.inner.empty()) return notRead("Arrays of integers of an unusual width");
    Member& member = described.member;
    member = {.dtype = cell.dtype, .shape = described.extents, .storedType = cell.storedType};
    member.shape.insert(member.shape.end(), cell.inner.begin(), cell.inner.end());
    const Index bytes = TRY(checkedBytes(member.shape, sizeOf(cell.dtype)));
    const Index storedBytes = saturatedProduct(countOf(described.extents), static_cast<Index>(H5Tget_size(*type)));
    if (described.isConverted ? storedBytes > bytes : storedBytes != bytes)
        return fail(FailureKind::FileError, "It is damaged: its type has the wrong size.");
    TRY(placeValues(dataset, *creation, storedBytes, fileBytes, described));
    if (cell.isOpaque && sizeOf(cell.dtype) == 2) {
        // This is how h5py, and so Keras, writes a bfloat16.
        member.dtype = DType::BFloat16;
        member.assumption = "The file says only that a cell has 2 bytes, which is taken for bfloat16.";
        member.alternatives = readingsOfSize(2, member.dtype);
    } else if (cell.isOpaque) {
        described.packing.opaqueCellBytes = sizeOf(cell.dtype);
        member.alternatives = readingsOfSize(sizeOf(cell.dtype), std::nullopt);
        member.failure = {FailureKind::UnsupportedDtype,
                          fmt::format("Its cells are opaque, of {} each. Say what they are, such as {}.",
                                      countText(sizeOf(cell.dtype), "byte"), member.alternatives.front().text())};
    }
    return described;
}

Status readValues(hid_t file, const Dataset& dataset, std::span<std::byte> values, RunControl& control) {
    if (values.empty()) return {};
    // A chunk is decompressed whole, and may be larger than its dataset.
    const Index cellBytes = std::ssize(values) / countOf(dataset.extents);
    TRY(memory::checkFits(saturatedProduct(TRY(checkedCount(dataset.chunk)), cellBytes)));
    // The library skips the chunks that were never written, if there is no fill value.
    std::ranges::fill(values, std::byte{0});

    const Shape block = blockOf(dataset);
    Shape blocks;
    for (std::size_t axis = 0; axis < block.size(); ++axis)
        blocks.push_back((dataset.extents[axis] - 1) / block[axis] + 1);
    control.beginWork(countOf(blocks));
    for (Index k = 0; k < countOf(blocks); ++k) {
        TRY(control.check());
        Extents first = unsignedOf(coordinateOf(k, blocks));
        Extents counts;
        for (std::size_t axis = 0; axis < block.size(); ++axis) {
            first[axis] *= block[axis];
            counts.push_back(std::min<hsize_t>(block[axis], dataset.extents[axis] - first[axis]));
        }
        TRY(readBlock(file, dataset, first, counts, values.data()));
        control.advance(1);
    }
    return {};
}

}  // namespace stridescope::io::hdf5
