#pragma once

#include "engine/kernels/kernels.h"
#include "engine/traversal/cursor.h"

namespace stridescope {

/// Writes cells that lie side by side to the row-major steps [first, first + count) of a layout over `output`.
inline void scatterSteps(const void* values, int size, std::byte* output, const Layout& layout, Index first,
                         Index count) {
    if (layout.rank() == 1)
        return kernels::scatter(size, values, output + layout.addressAt(first) * size, layout.strides[0], count);
    forEachRun(layout, first, count, [&, next = static_cast<const std::byte*>(values)](const Cursor::Run& run) mutable {
        kernels::scatter(size, next, output + run.address * size, run.stride, run.count);
        next += run.count * size;
    });
}

}  // namespace stridescope
