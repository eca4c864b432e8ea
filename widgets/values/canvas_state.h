#pragma once

#include <QJsonObject>

#include "widgets/values/colour_scale.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// The state of a TensorCanvas that a session saves.
struct CanvasState {
    Slicing slicing;
    Viewport viewport;
    /// The colour range that the user chose, if any.
    std::optional<ValueRange> range;
    ColourMap map = ColourMap::Automatic;

    /// Writes positions as strings, since a JSON number may not hold 64 bits.
    QJsonObject toJson() const;
    /// Reads a state, with defaults for missing or bad fields. The caller must check the slicing against its tensor.
    static CanvasState fromJson(const QJsonObject& json);
};

}  // namespace stridescope
