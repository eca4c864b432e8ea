#pragma once

#include "engine/compare/explanation/cells.h"
#include "engine/compare/tolerance.h"

namespace stridescope::explaining {

/// A sampled cell of the reference, and what stands against it.
struct CellPair {
    Index flat = 0;
    double reference = 0;
    double suspect = 0;
};

/// What a sample says of an attempt to restore the reference.
struct Evidence {
    Tolerance tolerance;
    /// The pairs that agree.
    Index agreeing = 0;
    /// The share of their variance that their errors amount to.
    double misfit = 0;
    /// Chance would do as well about once in 2^bits times.
    double bits = 0;
    /// Whether the pairs that tell most agree far more often than by chance. The fewer different values there are, the
    /// more of them must agree.
    bool isClear = false;
    /// Whether neighbouring cells differ by more than the tolerance, so that a misplaced one would show.
    bool isSharp = false;
};

/// A few thousand cells of the reference, on which every attempt is fitted and weighed.
class ReferenceSample {
public:
    explicit ReferenceSample(Cells& reference);

    /// Every cell of a small tensor. Of a sparse one, up to half are chosen for not having the commonest value.
    const std::vector<Index>& flats() const { return flats_; }
    const std::vector<double>& values() const { return values_; }
    double commonest() const { return commonest_; }
    /// The sampled cells with any other value.
    Index rareCells() const;

    /// Weighs the restored values of some sampled cells. A cell tells as much as its value is rare, at this tolerance,
    /// and cells that merely repeat their neighbours count once.
    Evidence weigh(const std::vector<CellPair>& restored, const Tolerance& tolerance) const;

    /// The same under `least`, or under a wider tolerance if the errors show rounding or noise. Outliers do not widen
    /// it.
    Evidence weighWithNoise(const std::vector<CellPair>& restored, const Tolerance& least) const;

private:
    struct Neighbours {
        Index extent = 0;
        /// For the first sampled cells, the value of the next cell along the axis.
        std::vector<double> values;
    };

    void add(Cells& reference, Index flat);
    void sortValues();
    double chanceOfAgreeing(double value, const Tolerance& tolerance) const;
    /// The share of the cells that are independent of their neighbours.
    double independence(const Tolerance& tolerance) const;

    Index count_;
    std::vector<Index> flats_;
    std::vector<double> values_;
    /// The finite values.
    std::vector<double> sorted_;
    double commonest_ = NAN;
    bool areWhole_ = false;
    std::vector<Neighbours> neighbours_;
};

/// Returns the error that 40% of these stay within, so that half of them may be outliers. 0 if there are none.
double typicalOf(std::vector<double> errors);

}  // namespace stridescope::explaining
