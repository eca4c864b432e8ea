#pragma once

#include "engine/compare/drift/pair_error.h"
#include "engine/compare/tensor_set.h"

/// Tells rounding from a bug: follows the error through two dumps, in the reference's order, and finds the first
/// tensor where it grows by more than rounding explains. docs/compare.md states the rule.
namespace stridescope {

enum class DriftVerdict {
    Identical,
    Rounding,
    FirstFault,
    AfterFault,
    /// It differs, but the tensors after it agree, so the two are probably not the same tensor of the model.
    Doubtful,
    Unreadable,
};

/// The verdict on one pair.
struct DriftPoint {
    /// Or why the pair could not be read.
    Result<PairError> measured;
    /// The largest error that rounding explained before this pair.
    double largestBefore = 0;
    /// The largest error that rounding explains here.
    double limit = 0;
    /// The floating dtype whose rounding is allowed for here.
    DType precision = DType::Float64;
    DriftVerdict verdict = DriftVerdict::Identical;
    /// Whether the suspect has the reference's shape, but was compared with its cells in another order.
    bool isReordered = false;
    /// If the error as a whole is within the limit but some positions are far off, the largest error of those. Else 0.
    double errorInPlaces = 0;
    /// The earlier pair of indices, such as chosen experts, whose flipped near ties explain an error above the limit.
    std::optional<std::size_t> flippedIndices;

    /// The relative L2 error. NaN if it is unreadable; infinite if the shapes differ or the reference is all zeros.
    double error() const { return measured ? measured->relative : std::numeric_limits<double>::quiet_NaN(); }
};

struct Drift {
    /// One for each pair of the pairing.
    std::vector<DriftPoint> points;
    /// The position of the first fault among them.
    std::optional<std::size_t> first;
    /// Where the error of the first fault lies, the most telling axis first. Empty if it lies everywhere.
    std::vector<ErrorPlace> places;
    /// The coarsest precision that the values of the reference and of the suspect show. Empty if they show none.
    std::array<std::optional<DType>, 2> precisions;
    /// The precision that the user named.
    std::optional<DType> assumedPrecision;

    /// Whether something was compared, and rounding explains it.
    bool passes() const;
};

/// Measures every pair in one pass each, and judges them. The pairing should follow `PairingRules::forDrift`.
/// `precision` is a floating dtype that a side computed in, for when its values do not show that. It fails only if it
/// is cancelled.
Result<Drift> driftOf(const TensorSet& references, const TensorSet& suspects, const Pairing& pairing,
                      std::optional<DType> precision, RunControl& control, const TensorProgress& progress = {});

/// The largest relative error of one rounding to a floating dtype.
double unitRoundoffOf(DType precision);

}  // namespace stridescope
