#pragma once

#include <vector>

#include "engine/core/layout.h"

namespace stridescope {

/// The state of a cursor on one axis.
struct CursorAxis {
    /// The axis of the layout, or -1 for a missing level.
    int axis = -1;
    Index extent = 0;
    /// The cells left on this axis, the current one included. 0 for a missing level, which never moves.
    Index remaining = 0;
    Index stride = 0;
    /// (extent - 1) * stride
    Index rewind = 0;

    Index position() const { return extent - remaining; }

    bool operator==(const CursorAxis&) const = default;
};

/// Walks a layout in row-major order with no division or multiplication. Only axes of extent 2 or more are kept: the
/// two innermost as levels, in plain fields so that they stay in registers, and the others as outer axes.
class Cursor {
public:
    explicit Cursor(const Layout& layout);

    Index address() const { return address_; }

    /// Moves to the next step, and returns how many axes rewound. After the last step it is back at the offset.
    int advance() {
        if (move(level0_)) return 0;
        return 1 + carry();
    }

    /// Jumps to a step, in time proportional to the rank. It leaves exactly the state that `step` advances would.
    void seek(Index step);

    /// The rest of the innermost axis, which needs only an address and a stride.
    struct Run {
        Index address = 0;
        Index stride = 0;
        Index count = 0;
    };

    /// Returns the run from here, and moves the cursor to the start of the next.
    Run takeRun() {
        const Run run{address_, level0_.stride, level0_.remaining == 0 ? 1 : level0_.remaining};
        address_ += (run.count - 1) * run.stride - level0_.rewind;
        level0_.remaining = level0_.extent;
        carry();
        return run;
    }

    /// The kept axes, least significant first: level 0, level 1, then the outer axes.
    std::vector<CursorAxis> axes() const;

    bool operator==(const Cursor&) const = default;

private:
    /// Advances one axis. Returns false if it rewound, so that the next one has to move.
    bool move(CursorAxis& axis) {
        if (axis.remaining > 1) {
            --axis.remaining;
            address_ += axis.stride;
            return true;
        }
        address_ -= axis.rewind;
        axis.remaining = axis.extent;
        return axis.extent == 0;
    }

    int carry() {
        if (move(level1_)) return 0;
        int rewound = 1;
        for (auto axis = outer_.begin(); axis != outer_.end() && !move(*axis); ++axis) ++rewound;
        return rewound;
    }

    Index offset_;
    Index address_;
    CursorAxis level0_;
    CursorAxis level1_;
    std::vector<CursorAxis> outer_;
};

/// Calls `visit(Cursor::Run)` for the runs that cover the steps [first, first + count).
template <typename Visit>
void forEachRun(const Layout& layout, Index first, Index count, Visit&& visit) {
    Cursor cursor(layout);
    cursor.seek(first);
    while (count > 0) {
        Cursor::Run run = cursor.takeRun();
        if (run.count > count) run.count = count;
        visit(run);
        count -= run.count;
    }
}

}  // namespace stridescope
