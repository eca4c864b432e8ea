#include "engine/pictures/picture.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/execution/executor.h"
#include "engine/ops/node.h"
#include "engine/platform/mapped_file.h"
#include "engine/statistics/number_reader.h"

namespace stridescope {
namespace {

/// Adds values to a pixel. NaN compares false, so it never becomes an extreme. The lanes let the compiler vectorise.
template <typename T>
void foldIntoPixel(const T* values, Index count, PixelStats& pixel) {
    constexpr Index kLanes = 32 / sizeof(T);
    const auto add = [&pixel](double lowest, double highest, bool hasNan) {
        pixel.lowest = std::min(pixel.lowest, lowest);
        pixel.highest = std::max(pixel.highest, highest);
        pixel.hasNan |= hasNan;
    };
    Index done = 0;
    if (count >= 2 * kLanes) {
        std::array<T, kLanes> lowest;
        std::array<T, kLanes> highest;
        std::array<T, kLanes> nans{};
        lowest.fill(std::numeric_limits<T>::infinity());
        highest.fill(-std::numeric_limits<T>::infinity());
        for (; done + kLanes <= count; done += kLanes) {
#pragma GCC unroll 1
            for (Index lane = 0; lane < kLanes; ++lane) {
                const T value = values[done + lane];
                lowest[lane] = value < lowest[lane] ? value : lowest[lane];
                highest[lane] = value > highest[lane] ? value : highest[lane];
                nans[lane] = std::isnan(value) ? value : nans[lane];
            }
        }
        for (Index lane = 0; lane < kLanes; ++lane) add(lowest[lane], highest[lane], std::isnan(nans[lane]));
    }
    for (; done < count; ++done) add(values[done], values[done], std::isnan(values[done]));
}

/// One axis of an area, as the reduction walks it.
struct ReducedAxis {
    PixelRun run;
    Index stride = 0;
    /// The distance between its pixels in the tile.
    Index pitch = 1;

    /// How many cells of a pixel must be read. Along a broadcast axis, one stands for all.
    Index cellsOf(Index pixel) const { return stride == 0 ? 1 : run.cellsOf(pixel).count; }
};

/// Reads an area line by line, along whichever axis lies closer in memory.
class TileReduction {
public:
    TileReduction(const Tensor& plane, StoragePtr storage, PictureTile& tile)
        : lines_{plane, std::move(storage)},
          tile_(tile),
          outer_{tile.area.rows, plane.layout.strides[0], tile.area.columns.pixels()},
          inner_{tile.area.columns, plane.layout.strides[1], 1} {
        constexpr Index kShortLine = 16;
        const auto awkwardness = [](const ReducedAxis& axis) {
            return std::tuple(axis.stride == 0, axis.run.count < kShortLine, std::abs(axis.stride));
        };
        if (awkwardness(outer_) < awkwardness(inner_)) std::swap(outer_, inner_);
        // Only when both axes are broadcast: one cell stands for each pixel.
        if (inner_.stride == 0) inner_.run = {inner_.run.first, inner_.run.pixels(), 1};
        lines_.tensor.layout = {{outer_.run.count, inner_.run.count},
                                {outer_.stride, inner_.stride},
                                plane.layout.addressOf({tile.area.rows.first, tile.area.columns.first})};
    }

    Status run(int workers, RunControl& control) {
        constexpr Index kFewestTasks = 16;
        const Index rows = outer_.stride == 0 ? 1 : outer_.run.pixels();
        const Index pixelsPerPart = ceilDivide(inner_.run.pixels(), ceilDivide(kFewestTasks, rows));
        const Index parts = ceilDivide(inner_.run.pixels(), pixelsPerPart);
        TRY(runTasks(rows * parts, workers, control, [&](Index task, int) {
            const Index firstPixel = task % parts * pixelsPerPart;
            const Index first = firstPixel * inner_.run.step;
            const Index count = std::min(saturatedProduct(pixelsPerPart, inner_.run.step), inner_.run.count - first);
            reducePart(task / parts, first, first + count, control);
            platform::trimMappedFiles();
        }));
        for (Index row = rows; row < outer_.run.pixels(); ++row) {
            for (Index pixel = 0; pixel < inner_.run.pixels(); ++pixel) pixelAt(row, pixel) = pixelAt(0, pixel);
        }
        return lines_.storage->checkIntact();
    }

private:
    PixelStats& pixelAt(Index row, Index pixel) { return tile_.pixels[row * outer_.pitch + pixel * inner_.pitch]; }

    void reducePart(Index row, Index first, Index end, const RunControl& control) {
        const bool isSingle = realTypeOf(lines_.tensor.dtype) == DType::Float32;
        NumberReader reader(lines_);
        for (Index cell = 0; cell < outer_.cellsOf(row); ++cell) {
            const Index line = row * outer_.run.step + cell;
            const auto [from, to] = insidePart(line, first, end);
            markOutside(row, first, from);
            markOutside(row, to, end);
            for (Index at = from; at < to; at += NumberReader::kBlockCells) {
                if (control.isCancelled()) return;
                const Index count = std::min(NumberReader::kBlockCells, to - at);
                const void* block =
                    reader.readReal(isSingle ? DType::Float32 : DType::Float64, line * inner_.run.count + at, count);
                if (isSingle) {
                    fold(static_cast<const float*>(block), row, at, count);
                } else {
                    fold(static_cast<const double*>(block), row, at, count);
                }
            }
        }
    }

    /// The part of a line that is in bounds. Its addresses are monotonic, so that is one range.
    std::pair<Index, Index> insidePart(Index line, Index first, Index end) const {
        const Index size = lines_.tensor.storageCount();
        const Index start = lines_.tensor.layout.offset + line * outer_.stride;
        if (inner_.stride == 0) return {first, start >= 0 && start < size ? end : first};
        const Index rising = inner_.stride > 0 ? start : size - 1 - start;
        const auto stepsTo = [&](Index address) {
            return std::clamp(ceilDivide(std::max<Index>(address - rising, 0), std::abs(inner_.stride)), first, end);
        };
        return {stepsTo(0), stepsTo(size)};
    }

    void markOutside(Index row, Index first, Index end) {
        if (first == end) return;
        for (Index pixel = first / inner_.run.step; pixel <= (end - 1) / inner_.run.step; ++pixel)
            pixelAt(row, pixel).hasOutside = true;
    }

    template <typename T>
    void fold(const T* values, Index row, Index first, Index count) {
        Index room = inner_.run.step - first % inner_.run.step;
        for (Index pixel = first / inner_.run.step; count > 0; ++pixel, room = inner_.run.step) {
            const Index taken = std::min(room, count);
            foldIntoPixel(values, taken, pixelAt(row, pixel));
            values += taken;
            count -= taken;
        }
    }

    /// The area, with the outer axis first. Only what lies inside the storage is read.
    HeldTensor lines_;
    PictureTile& tile_;
    ReducedAxis outer_;
    ReducedAxis inner_;
};

PictureTile blankTile(const PictureArea& area, bool isExact) {
    return {area, std::vector<PixelStats>(area.rows.pixels() * area.columns.pixels()), isExact};
}

}  // namespace

PixelStats PixelStats::of(const Cell& cell) {
    if (!cell.value) return {.hasOutside = cell.code == AccessCode::Outside};
    const Scalar& scalar = *cell.value;
    const double value =
        isComplex(scalar.dtype()) ? std::hypot(scalar.toDouble(), scalar.imaginary().toDouble()) : scalar.toDouble();
    return std::isnan(value) ? PixelStats{.hasNan = true} : PixelStats{value, value};
}

Index cellsToRead(const Tensor& plane, const PictureArea& area) {
    const Strides& strides = plane.layout.strides;
    return (strides[0] == 0 ? 1 : area.rows.count) * (strides[1] == 0 ? 1 : area.columns.count);
}

bool isWorthReading(const Tensor& tensor, Index cells) {
    constexpr Index kAlwaysWorthIt = Index{1} << 30;
    return cells <= std::max(tensor.storageCount(), kAlwaysWorthIt);
}

Result<PictureTile> sampleTile(const Tensor& plane, PictureArea area, Index side, RunControl& control) {
    for (PixelRun* run : {&area.rows, &area.columns}) run->step = std::max(run->step, ceilDivide(run->count, side));
    const auto middleOf = [](const PixelRun& run, Index pixel) {
        return run.cellsOf(pixel).first + run.cellsOf(pixel).count / 2;
    };
    PictureTile tile = blankTile(area, area.rows.step == 1 && area.columns.step == 1);
    const Layout& layout = plane.layout;
    auto pixel = tile.pixels.begin();
    for (Index row = 0; row < area.rows.pixels(); ++row) {
        const Index start = layout.offset + middleOf(area.rows, row) * layout.strides[0];
        for (Index column = 0; column < area.columns.pixels(); ++column) {
            TRY(control.check());
            *pixel++ = PixelStats::of(cellAtAddress(plane, start + middleOf(area.columns, column) * layout.strides[1]));
        }
    }
    return tile;
}

Result<PictureTile> reduceTile(const Tensor& plane, const PictureArea& area, RunControl& control) {
    constexpr Index kFineSample = 128;
    constexpr Index kCellsWorthThreads = Index{1} << 18;
    const Index cells = cellsToRead(plane, area);
    const StoragePtr storage = plane.node->stored();
    if (!storage || !isWorthReading(plane, cells)) {
        const bool isThin = std::min(area.rows.pixels(), area.columns.pixels()) == 1;
        const bool isCellByCell = area.rows.step == 1 && area.columns.step == 1;
        return sampleTile(plane, area, isThin || isCellByCell ? kLargestIndex : kFineSample, control);
    }
    PictureTile tile = blankTile(area, true);
    TRY(TileReduction(plane, storage, tile).run(cells < kCellsWorthThreads ? 1 : plane.workers, control));
    return tile;
}

}  // namespace stridescope
