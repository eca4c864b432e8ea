#pragma once

#include "engine/compare/explanation/evidence.h"
#include "engine/compare/explanation/explanation.h"
#include "engine/compare/explanation/motif.h"

namespace stridescope::explaining {

/// A scale and an offset that take the suspect's values to the reference's, for the whole tensor or for each channel.
class ValueFit {
public:
    /// Which values share a scale and an offset: those at one position of an axis of the reference, or all of them.
    struct Channels {
        int axis = 0;
        Index count = 1;
        Index stride = 1;
        /// The axes that follow it.
        int laterAxes = 0;
    };

    /// Leaves the values as they are. Empty if they are far from the reference's.
    static std::optional<ValueFit> unchanged(const std::vector<CellPair>& pairs, double commonest);

    /// Fits them, ignoring outliers, and then takes the roundest numbers that fit about as well, or within `slack`
    /// times the size of the values. `dtype` is the one to compute in. Empty if a line fits badly, or a curve
    /// would fit better.
    static std::optional<ValueFit> of(const std::vector<CellPair>& pairs, double commonest, const Channels& channels,
                                      DType dtype, double slack);

    bool isUnchanged() const;
    /// The share of the variance within the channels that is left unexplained, outliers apart.
    double misfit() const { return misfit_; }

    std::vector<CellPair> restore(std::vector<CellPair> pairs) const;
    /// Widens a tolerance by the rounding of the fit's own arithmetic.
    Tolerance widen(const Tolerance& tolerance) const;

    /// Continues an expression whose value has this dtype.
    Remedy appliedTo(const std::string& code, DType dtype) const;
    /// Says what was done to the reference.
    std::vector<std::string> clauses() const;

private:
    /// How it is written: `b * s + o`, `b / s + o`, `(b + o) * s` or `(b + o) / s`.
    struct Form {
        bool divides = false;
        bool addsFirst = false;
    };

    ValueFit() = default;
    Regression lineOf(Index channel) const;
    std::string numbersCode(const std::vector<double>& numbers) const;
    std::string numbersText(const std::vector<double>& numbers) const;

    Channels channels_;
    DType dtype_ = DType::Float32;
    Form form_;
    /// As they are written.
    std::vector<double> scales_{1};
    std::vector<double> offsets_{0};
    double misfit_ = 0;
    /// Of the reference's values and the offsets.
    double size_ = 0;
};

}  // namespace stridescope::explaining
