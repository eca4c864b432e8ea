#pragma once

#include <QJsonObject>

#include "engine/compare/pairing.h"
#include "engine/compare/tolerance.h"

namespace stridescope {

/// What the user can type or choose about a comparison in the Inspector.
struct CompareOptions {
    /// Applies cell by cell.
    ToleranceChoice tolerance;
    PairingRules rules;
    /// Applies while rounding is allowed for: the dtype that a side computed in, if its values do not show that.
    std::optional<DType> precision;

    /// Reads the options. One that is missing or wrong takes its default.
    static CompareOptions fromJson(const QJsonObject& json);
    /// Writes the options that differ from their defaults.
    QJsonObject toJson() const;

    bool operator==(const CompareOptions&) const = default;
};

}  // namespace stridescope
