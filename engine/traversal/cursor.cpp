#include "engine/traversal/cursor.h"

namespace stridescope {

Cursor::Cursor(const Layout& layout) : offset_(layout.offset), address_(layout.offset) {
    if (layout.count() == 0) return;
    for (int axis = layout.rank(); axis-- > 0;) {
        const Index extent = layout.shape[axis];
        if (extent < 2) continue;
        CursorAxis& kept = level0_.extent == 0 ? level0_ : level1_.extent == 0 ? level1_ : outer_.emplace_back();
        kept = {axis, extent, extent, layout.strides[axis], (extent - 1) * layout.strides[axis]};
    }
}

void Cursor::seek(Index step) {
    address_ = offset_;
    const auto place = [&](CursorAxis& axis) {
        if (axis.extent == 0) return;
        axis.remaining = axis.extent - step % axis.extent;
        address_ += axis.position() * axis.stride;
        step /= axis.extent;
    };
    place(level0_);
    place(level1_);
    for (CursorAxis& axis : outer_) place(axis);
}

std::vector<CursorAxis> Cursor::axes() const {
    std::vector<CursorAxis> kept;
    for (const CursorAxis& level : {level0_, level1_}) {
        if (level.extent > 0) kept.push_back(level);
    }
    kept.insert(kept.end(), outer_.begin(), outer_.end());
    return kept;
}

}  // namespace stridescope
