#pragma once

#include <cmath>
#include <vector>

#include "engine/compare/explanation/cells.h"

namespace stridescope::explaining {

/// No match leaves more of the reference's variance unexplained. Four-bit weights leave 0.01, and two-bit ones 0.09.
inline constexpr double kMaxMisfit = 0.1;

/// The least-squares line reference = scale * suspect + offset.
struct Regression {
    double scale = 1;
    double offset = 0;
    /// The share of the reference's variance that it leaves unexplained, from 0 to 1.
    double misfit = 1;
};

/// A few cells of the reference, to be recognised in the suspect under any scale and offset, and under noise. Cells
/// that are not finite are left out.
class Motif {
public:
    /// The cells first, first + stride, ...
    Motif(Cells& reference, Index first, Index stride, Index length);
    explicit Motif(const std::vector<double>& values);

    /// A flat motif matches nothing.
    bool isFlat() const { return !(variance_ > 0); }
    double variance() const { return variance_; }

    /// Fits it to the suspect's cells `read(0)`, `read(1)`, ...
    template <typename Read>
    Regression fit(const Read& read) const {
        if (isFlat()) return {};
        const double origin = read(cells_.front().position);
        double sum = 0;
        double squares = 0;
        double products = 0;
        for (const Cell& cell : cells_) {
            const double value = read(cell.position) - origin;
            sum += value;
            squares += value * value;
            products += value * cell.centred;
        }
        const auto count = static_cast<double>(cells_.size());
        squares -= sum * sum / count;
        if (!std::isnormal(squares)) return {};
        const double scale = products / squares;
        return {scale, mean_ - scale * (origin + sum / count),
                std::max(0.0, 1 - scale * products / (variance_ * count))};
    }

    /// Fits it to the suspect's cells first, first + stride, ... It rules out most places after three or four reads.
    Regression fitAt(Cells& suspect, Index first, Index stride) const;

    /// Estimates how unlikely it is that a fit this good is chance: as 2^-bits.
    double bitsOf(double misfit) const;

private:
    struct Cell {
        Index position = 0;
        double centred = 0;
    };

    /// The lowest first, then the highest.
    std::vector<Cell> cells_;
    double mean_ = 0;
    double variance_ = 0;
    /// Where values repeat, each cell tells less, and a run of equal ones counts once.
    double maxBitsPerCell_ = 20;
    Index runs_ = 0;
};

}  // namespace stridescope::explaining
