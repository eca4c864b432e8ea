#pragma once

#include "engine/compare/axis_errors.h"
#include "engine/compare/square_sums.h"
#include "engine/compare/tolerance.h"
#include "engine/ops/materialize.h"

namespace stridescope {

/// The disagreeing cell with the largest |a - b|, a NaN counting as infinite. Of several, the first.
struct WorstCell {
    Coordinate coordinate;
    Scalar reference;
    Scalar suspect;
    /// An exact uint64 between integers, unless it is past that; else a float64.
    Scalar error;

    bool operator==(const WorstCell&) const = default;
};

/// How a suspect differs from a reference of the same shape.
struct Comparison {
    /// Over every cell, agreeing or not.
    ErrorTally errors;
    /// The mismatches that no tolerance allows, since a NaN or an infinity stands against something else.
    Index nonFiniteMismatches = 0;
    std::optional<WorstCell> worst;

    /// The largest |a - b| / |a| over the finite cells; infinite if a zero stands against another number.
    double largestRelativeError = 0;
    /// The most steps between two finite cells, counted in the numbers of the coarser floating dtype, or in integers.
    double largestUlpError = 0;

    /// The smallest tolerances of two digits under which all cells agree, each with the other one left as it is.
    /// Empty if there is none, or if all agree already.
    std::optional<double> passingAbsolute;
    std::optional<double> passingRelative;

    /// Over the cells that are finite on both sides.
    SquareSums squares;

    std::vector<AxisErrors> axes;

    Index mismatches() const { return errors.mismatches; }
    /// Whether the cells agree with no tolerance at all.
    bool isIdentical() const { return mismatches() == 0 && errors.largest == 0; }
    double relativeL2() const { return squares.relativeL2(); }
    std::optional<double> cosine() const { return squares.cosine(); }

    bool operator==(const Comparison&) const = default;
};

/// Compares every cell, in one parallel pass on the larger of the two worker counts, with the same bits for every
/// count, in memory that does not grow with the tensors. ShapeMismatch if the shapes differ.
Result<Comparison> compare(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                           RunControl& control);

/// Formats an error for people, to three significant digits.
std::string errorText(double error);

/// Says which tolerances would pass, as "atol 0.26 or rtol 0.13", or why no tolerance would do.
std::string passingText(const Comparison& comparison);

}  // namespace stridescope
