#pragma once

#include "widgets/export/figure.h"

namespace stridescope {

class TransportBar;
class View;

inline constexpr Index kMaxFrames = 1000;

/// Returns the transport bar that the view shows, stopped; or null.
TransportBar* transportOf(const View& view);

/// The steps first, first + every, ... up to last, one frame each.
struct StepRange {
    Index first = 0;
    Index last = 0;
    Index every = 1;
    Index framesPerSecond = 2;

    /// Returns all steps of the view's transport bar, with as many to a frame as keep the animation short.
    static Result<StepRange> allOf(const View& view);
    /// Sets `every` so that the steps from `first` to `last` make a short animation.
    void keepShort();

    Index frames() const { return (last - first) / every + 1; }
    Status check(const View& view) const;
};

/// Moves the view's transport bar through the range, and writes its figure as a looping GIF. The step is put back
/// afterwards. The file is replaced whole or not at all.
Status exportAnimation(View& view, const StepRange& range, const QString& path, const ExportProgress& progress = {});

}  // namespace stridescope
