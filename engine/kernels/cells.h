#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

namespace stridescope::kernels {

/// An element that is only moved. It needs no alignment, and may stand for any type.
template <int kSize>
struct [[gnu::may_alias]] RawCell {
    std::array<std::byte, kSize> bytes;
};

/// Calls `visit` with the size, 1, 2, 4, 8 or 16, as a compile-time constant.
template <typename Visit>
[[gnu::always_inline]] inline void withCellSize(int size, const Visit& visit) {
    switch (size) {
        case 1: return visit(std::integral_constant<int, 1>());
        case 2: return visit(std::integral_constant<int, 2>());
        case 4: return visit(std::integral_constant<int, 4>());
        case 8: return visit(std::integral_constant<int, 8>());
        default: return visit(std::integral_constant<int, 16>());
    }
}

}  // namespace stridescope::kernels
