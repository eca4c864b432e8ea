#pragma once

#include "engine/values/operation.h"

namespace stridescope {

enum class BroadcastStage { Align, Pad, Expand, StrideZero };

/// How the operands of one operation reach a common shape, or on which axes they cannot.
struct Broadcast {
    struct Row {
        Operand operand;
        /// The operand's shape with leading ones, up to the common rank.
        Shape padded;
    };

    std::vector<Row> rows;
    /// The name of the tensor that has the common shape.
    std::string label;
    /// The common shape. On an axis that does not match: the first extent that is not 1, or the target's.
    Shape shape;
    /// Whether the shape is fixed, as a write's target is, so that only the operands are broadcast.
    bool hasTarget = false;
    std::vector<int> mismatches;

    /// Describes an operation's broadcast. Empty if there is none: one operand, or all of one shape.
    static std::optional<Broadcast> of(const Operation& operation);

    int rank() const { return static_cast<int>(shape.size()); }
    bool isMismatch(int axis) const;
    /// Whether the operand repeats along this axis to match the others.
    bool expands(const Row& row, int axis) const {
        return row.padded[axis] == 1 && shape[axis] != 1 && !isMismatch(axis);
    }
    /// The row's stride on an axis of the common shape.
    Index strideOf(const Row& row, int axis) const;

    /// Explains what a stage does to these shapes.
    std::string sentenceAt(BroadcastStage stage) const;
};

}  // namespace stridescope
