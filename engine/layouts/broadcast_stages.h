#pragma once

#include "engine/values/operation.h"

namespace stridescope {

enum class BroadcastStage { Align, Pad, Stretch, StrideZero };

/// How the operands of one operation reach a common shape, or on which axes they cannot.
struct Broadcast {
    struct Row {
        Operand operand;
        /// Its shape with ones before it, up to the common rank.
        Shape padded;
    };

    std::vector<Row> rows;
    /// What the common shape belongs to.
    std::string label;
    /// On an axis that does not match, the first extent that is not 1, or the target's.
    Shape shape;
    /// Whether the shape was given, as a write's target is, so that only the rows stretch.
    bool hasTarget = false;
    std::vector<int> mismatches;

    /// Empty if the operation broadcasts nothing: it has one operand, or all its tensors have one shape.
    static std::optional<Broadcast> of(const Operation& operation);

    int rank() const { return static_cast<int>(shape.size()); }
    bool isMismatch(int axis) const;
    bool stretches(const Row& row, int axis) const { return row.padded[axis] == 1 && shape[axis] != 1; }
    /// The row's stride on an axis of the common shape.
    Index strideOf(const Row& row, int axis) const;

    /// What this stage does to these shapes.
    std::string sentenceAt(BroadcastStage stage) const;
};

}  // namespace stridescope
