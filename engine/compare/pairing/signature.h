#pragma once

#include <array>

#include "engine/ops/materialize.h"

/// A few numbers that stand for a tensor, from which the distance between two tensors can be estimated. In all of them
/// a complex cell counts as its magnitude; a NaN, an infinity or a mask as 0.
namespace stridescope::pairing {

inline constexpr std::size_t kDigestSize = 64;
using Digest = std::array<double, kDigestSize>;
using SamplePositions = std::array<Index, kDigestSize>;

/// Distances are relative to the spread of the values, so two unrelated tensors of one distribution are √2 apart.
/// Below this, two tensors are taken to be the same one.
inline constexpr double kRecognised = 0.5;
/// Below this, they are faintly alike.
inline constexpr double kAlike = 2;

/// The flat indices that a sample takes from a tensor of this many cells, of which there must be some.
SamplePositions samplePositionsOf(Index count);

/// Some cells of a tensor. It costs no pass, and a few wrong cells elsewhere do not disturb it.
class Sample {
public:
    Sample() = default;
    Sample(const HeldTensor& held, const SamplePositions& positions);

    /// Below 1 it is the relative distance. From there on it is 2 less the correlation, as under a wrong factor.
    double distanceTo(const Sample& other) const;
    /// Whether its cells differ enough from each other that a match is no accident.
    bool isVaried() const { return isVaried_; }

private:
    /// The cells less their mean, and the length of that.
    Digest centred_{};
    double spread_ = 0;
    double mean_ = 0;
    bool isVaried_ = false;
};

struct Signature {
    Index count = 0;
    Sample sample;
    /// A count sketch: every cell is added to one entry, with a weight that its position decides. The distance between
    /// two sketches is that between the tensors, to about a tenth, even if they differ in one cell.
    Digest sketch{};
    Index hiddenCells = 0;

    /// These do not depend on the order of the cells.
    double sum = 0;
    double squares = 0;
    double cubes = 0;
    double sixthPowers = 0;
    double least = 0;
    double largest = 0;

    /// The root of the summed squares around the mean, but no less than rounding could move a constant tensor.
    double spread() const;
    /// Estimates the distance to a tensor of the same shape, on the scale of kRecognised and kAlike.
    double distanceTo(const Signature& other) const;
    /// Estimates how far the values are apart, in whatever order.
    double unorderedDistanceTo(const Signature& other) const;
};

/// Takes one parallel pass.
Result<Signature> signatureOf(const HeldTensor& held, RunControl& control);

}  // namespace stridescope::pairing
