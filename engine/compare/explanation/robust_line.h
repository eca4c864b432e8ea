#pragma once

#include "engine/compare/explanation/evidence.h"
#include "engine/compare/explanation/motif.h"

namespace stridescope::explaining {

/// The line reference = scale * suspect + offset through the pairs that are no outliers, with the sums that say how
/// well any other line fits those pairs.
struct RobustLine {
    double scale = 1;
    double offset = 0;
    double count = 0;
    double meanOfSuspect = 0;
    double meanOfReference = 0;
    /// Sums of squares: about the two means, and about the line.
    double ofSuspect = 0;
    double ofReference = 0;
    double ofErrors = 0;

    /// Takes the line as it is given. Pairs with the reference's commonest value do not decide what an outlier is,
    /// since in sparse data they fit any line through zero.
    static RobustLine along(const std::vector<CellPair>& pairs, double commonest, double scale, double offset);
    /// Starts from the best of some lines through two pairs, and refines it by least squares.
    static RobustLine through(const std::vector<CellPair>& pairs, double commonest);

    /// By how much the squared errors of another line exceed those of the least-squares line.
    double excessOf(double otherScale, double otherOffset) const;
};

/// Tells a line with noise from a curve, such as another activation or a gamma. Near a curve, pairs of like value lie
/// on the same side of the line.
class Curvature {
public:
    /// Adds the pairs of one channel.
    void add(std::vector<CellPair> pairs, double commonest, const RobustLine& line);
    bool isEvident() const;

private:
    /// The pairs that lie off their line.
    double strays_ = 0;
    /// How many of them take the side of their neighbours, beyond chance: by the reference's values, and by the
    /// suspect's. Quantisation is a sawtooth in one of these orders, but noise in the other.
    double byReference_ = 0;
    double bySuspect_ = 0;
};

}  // namespace stridescope::explaining
