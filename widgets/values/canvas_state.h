#pragma once

#include <QJsonObject>

#include "widgets/values/colour_scale.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// What a session keeps of a canvas.
struct CanvasState {
    Slicing slicing;
    Viewport viewport;
    /// Empty for the range of the values.
    std::optional<ValueRange> range;
    ColourMap map = ColourMap::Automatic;

    /// Positions are strings, since a JSON number cannot be trusted with 64 bits.
    QJsonObject toJson() const;
    /// What is missing or wrong takes its default. The slicing is yet to be checked against a tensor.
    static CanvasState fromJson(const QJsonObject& json);
};

}  // namespace stridescope
