#pragma once

#include <QJsonObject>

#include "widgets/values/colour_choice.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// The state of a TensorCanvas that a session saves.
struct CanvasState {
    Slicing slicing;
    Viewport viewport;
    ColourChoice colours;
    /// For a pair, the key of the picture that the user chose. Else empty.
    QString shown;

    /// Writes positions as strings, since a JSON number may not hold 64 bits.
    QJsonObject toJson() const;
    /// Reads a state, with defaults for missing or bad fields. The caller must check the slicing against its tensor.
    static CanvasState fromJson(const QJsonObject& json);
};

}  // namespace stridescope
