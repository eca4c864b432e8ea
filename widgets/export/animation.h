#pragma once

#include "widgets/export/figure.h"

namespace stridescope {

class View;

inline constexpr Index kMaxFrames = 1000;

/// The steps first, first + every, ... up to last, one frame each.
struct Stretch {
    Index first = 0;
    Index last = 0;
    Index every = 1;
    Index framesPerSecond = 2;

    /// All that the view's transport bar covers, in as many steps a frame as keep the animation short.
    static Result<Stretch> allOf(const View& view);
    /// Sets `every` likewise, for the steps as they are now.
    void keepShort();

    Index frames() const { return (last - first) / every + 1; }
    Status check(const View& view) const;
};

/// Moves the view's transport bar through the stretch, and writes its figure as a looping GIF. The step is put back
/// afterwards. The file is replaced whole or not at all.
Status exportAnimation(View& view, const Stretch& stretch, const QString& path, const ExportProgress& progress = {});

}  // namespace stridescope
