#pragma once

#include <array>
#include <optional>

#include "engine/ops/materialize.h"

namespace stridescope {

/// The relative error of fewer cells scatters too much to be a measure.
inline constexpr Index kFewestJudgedCells = 16;

/// The cells of a pair that hold one kind of value that is not finite.
struct NonFiniteCells {
    /// "NaN", "+inf" or "−inf".
    std::string_view name;
    Index inBoth = 0;
    Index onlyInReference = 0;
    Index onlyInSuspect = 0;

    bool differ() const { return onlyInReference + onlyInSuspect > 0; }
    bool occur() const { return inBoth > 0 || differ(); }
};

/// How far a suspect is from its reference as a whole.
struct PairError {
    /// ‖a − b‖ / ‖a‖ over the cells that are finite on both sides and no mask. Infinite if the shapes differ.
    double relative = 0;
    /// The largest |a − b| among those cells.
    double largestInCell = 0;
    bool shapesDiffer = false;
    /// Whether both sides hold whole numbers that could be indices or labels, in whatever dtype. A mask does not.
    bool holdsIndices = false;
    Index cells = 0;
    Index differingCells = 0;
    /// Cells where both sides hold a huge negative number that stands for −inf.
    Index maskedCells = 0;
    std::array<NonFiniteCells, 3> nonFinite{{{"NaN"}, {"+inf"}, {"−inf"}}};
    /// The root mean square of the reference and of the suspect.
    std::array<double, 2> sizes{};
    /// The coarsest floating dtype that holds the values of each side. Empty for integers.
    std::array<std::optional<DType>, 2> precisions;

    bool isIdentical() const { return !shapesDiffer && differingCells == 0; }
    bool isOfIntegers() const { return !shapesDiffer && !precisions[0] && !precisions[1]; }
    bool nonFiniteCellsDiffer() const;
};

/// Takes one parallel pass, with the same bits for every worker count.
Result<PairError> errorOf(const HeldTensor& reference, const HeldTensor& suspect, RunControl& control);

/// The positions of one axis that hold the error, while its other positions agree.
struct ErrorPlace {
    /// The positions [first, end).
    struct Run {
        Index first = 0;
        Index end = 0;

        bool operator==(const Run&) const = default;
    };

    int axis = 0;
    Index extent = 0;
    /// Ascending, and apart from each other.
    std::vector<Run> runs;
    /// The largest error of one of them, relative to its own size or to the average position's, whichever is larger.
    double largestError = 0;

    Index count() const;
    bool contains(Index position) const;
};

/// Finds the axes along which the relative error is above `limit` only in places, the narrowest first. `error` is that
/// of the same two tensors. If a NaN or an infinity stands on one side only, the places are those of such cells.
Result<std::vector<ErrorPlace>> placesOfError(const HeldTensor& reference, const HeldTensor& suspect,
                                              const PairError& error, double limit, RunControl& control);

}  // namespace stridescope
