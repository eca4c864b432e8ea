// The moves that go one cell at a time on every CPU.

#include <algorithm>
#include <bit>

#include "engine/kernels/cells.h"
#include "engine/kernels/kernels.h"

namespace stridescope::kernels {
namespace {

template <int kSize>
RawCell<kSize> withBytesReversed(RawCell<kSize> cell) {
    using Cell = RawCell<kSize>;
    if constexpr (kSize == 2) return std::bit_cast<Cell>(__builtin_bswap16(std::bit_cast<std::uint16_t>(cell)));
    if constexpr (kSize == 4) return std::bit_cast<Cell>(__builtin_bswap32(std::bit_cast<std::uint32_t>(cell)));
    if constexpr (kSize == 8) return std::bit_cast<Cell>(__builtin_bswap64(std::bit_cast<std::uint64_t>(cell)));
    std::ranges::reverse(cell.bytes);
    return cell;
}

}  // namespace

void gatherAt(int size, const void* in, const Index* offsets, void* out, Index count) {
    withCellSize(size, [=](auto cellSize) {
        const auto* source = static_cast<const RawCell<cellSize>*>(in);
        auto* target = static_cast<RawCell<cellSize>*>(out);
        const Index* const table = offsets;
        const Index cells = count;
#pragma GCC unroll 4
        for (Index i = 0; i < cells; ++i) target[i] = source[table[i]];
    });
}

void scatter(int size, const void* in, void* out, Index stride, Index count) {
    if (stride == 1) return gather(size, in, 1, out, count);
    withCellSize(size, [=](auto cellSize) {
        const auto* source = static_cast<const RawCell<cellSize>*>(in);
        auto* target = static_cast<RawCell<cellSize>*>(out);
        const Index step = stride;
        const Index cells = count;
#pragma GCC unroll 4
        for (Index i = 0; i < cells; ++i) target[i * step] = source[i];
    });
}

void swapBytes(int size, void* data, Index count) {
    withCellSize(size, [=](auto cellSize) {
        auto* cells = static_cast<RawCell<cellSize>*>(data);
        std::transform(cells, cells + count, cells, [](auto cell) { return withBytesReversed(cell); });
    });
}

}  // namespace stridescope::kernels
