#include "engine/statistics/real_scan.h"

#include <algorithm>
#include <array>

#include "engine/execution/executor.h"
#include "engine/kernels/kernels.h"
#include "engine/platform/mapped_file.h"

namespace stridescope {

DType realTypeOf(DType dtype) {
    if (dtype == DType::Int64 || dtype == DType::UInt64) return dtype;
    return sizeOf(dtype) <= 2 || dtype == DType::Float32 ? DType::Float32 : DType::Float64;
}

const void* RealReader::read(Index first, Index count) {
    if (!isComplex(dtype_)) return reader_.readAs(type_, first, count);
    const std::array inputs{reader_.readAs(DType::Complex128, first, count)};
    void* magnitudes = magnitudes_.reserve(count * sizeOf(DType::Float64));
    kernels::apply(kernels::Op::Abs, DType::Complex128, inputs, magnitudes, count);
    return magnitudes;
}

UnorderedCells::UnorderedCells(const HeldTensor& source) : held(source) {
    const Layout& given = source.tensor.layout;
    if (given.count() == 0) return;
    std::vector<std::pair<Index, Index>> stridesAndExtents;
    for (int axis = 0; axis < given.rank(); ++axis) {
        if (given.strides[axis] == 0 || given.shape[axis] == 1) {
            repeats *= given.shape[axis];
        } else {
            stridesAndExtents.emplace_back(std::abs(given.strides[axis]), given.shape[axis]);
        }
    }
    std::ranges::sort(stridesAndExtents, std::greater());
    Layout& sorted = held.tensor.layout;
    sorted = {.offset = given.reach().lowest};
    for (const auto& [stride, extent] : stridesAndExtents) {
        sorted.strides.push_back(stride);
        sorted.shape.push_back(extent);
    }
    held.tensor.axes = plainAxes(sorted.rank());
}

Index UnorderedCells::chunkCells() const {
    constexpr Index kLeastCells = Index{1} << 17;
    constexpr Index kMaxChunks = 4096;
    return std::max(kLeastCells, roundUp(ceilDivide(held.tensor.count(), kMaxChunks), RealReader::kBlockCells));
}

Index UnorderedCells::chunks() const {
    return ceilDivide(held.tensor.count(), chunkCells());
}

Status UnorderedCells::scan(DType type, RunControl& control, const Visit& visit) const {
    const Index cells = held.tensor.count();
    const Index perChunk = chunkCells();
    control.beginWork(cells);
    TRY(runBands(chunks(), held.tensor.workers, control, [&](Index chunk, int thread) {
        RealReader reader(held, type);
        const Index first = chunk * perChunk;
        const Index count = std::min(perChunk, cells - first);
        for (Index done = 0; done < count && !control.isCancelled(); done += RealReader::kBlockCells) {
            const Index block = std::min(RealReader::kBlockCells, count - done);
            visit(chunk, thread, reader.read(first + done, block), block);
        }
        control.advance(count);
        platform::trimMappedFiles();
    }));
    TRY(control.check());
    return held.storage->checkIntact();
}

}  // namespace stridescope
