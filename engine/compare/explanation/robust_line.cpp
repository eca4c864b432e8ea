#include "engine/compare/explanation/robust_line.h"

#include <algorithm>

namespace stridescope::explaining {
namespace {

double errorOf(const CellPair& pair, double scale, double offset) {
    return std::abs(pair.suspect * scale + offset - pair.reference);
}

/// With `refits`, the line is then replaced by the least-squares one.
RobustLine lineNear(const std::vector<CellPair>& pairs, double commonest, double scale, double offset, bool refits) {
    std::vector<double> errors;
    std::vector<double> sizes;
    for (const CellPair& pair : pairs) {
        const double error = errorOf(pair, scale, offset);
        if (!std::isfinite(error) || pair.reference == commonest) continue;
        errors.push_back(error);
        sizes.push_back(std::abs(pair.reference));
    }
    const double outlier = 8 * typicalOf(errors) + 1e-6 * (typicalOf(sizes) + std::abs(offset));
    std::vector<CellPair> inliers = pairs;
    std::erase_if(inliers, [&](const CellPair& pair) { return !(errorOf(pair, scale, offset) <= outlier); });

    RobustLine line{scale, offset, static_cast<double>(inliers.size())};
    for (const CellPair& pair : inliers) {
        line.meanOfSuspect += pair.suspect / line.count;
        line.meanOfReference += pair.reference / line.count;
    }
    double products = 0;
    for (const CellPair& pair : inliers) {
        const double suspect = pair.suspect - line.meanOfSuspect;
        const double reference = pair.reference - line.meanOfReference;
        line.ofSuspect += suspect * suspect;
        line.ofReference += reference * reference;
        products += suspect * reference;
    }
    const auto differsFromFirst = [&](const CellPair& pair) { return pair.suspect != inliers.front().suspect; };
    if (refits && std::ranges::any_of(inliers, differsFromFirst) && std::isnormal(products / line.ofSuspect)) {
        line.scale = products / line.ofSuspect;
        line.offset = line.meanOfReference - line.scale * line.meanOfSuspect;
    }
    for (const CellPair& pair : inliers) line.ofErrors += std::pow(errorOf(pair, line.scale, line.offset), 2);
    return line;
}

}  // namespace

RobustLine RobustLine::along(const std::vector<CellPair>& pairs, double commonest, double scale, double offset) {
    return lineNear(pairs, commonest, scale, offset, false);
}

RobustLine RobustLine::through(const std::vector<CellPair>& pairs, double commonest) {
    constexpr std::size_t kJudges = 64;
    constexpr int kTrials = 32;
    // Half of the judges, where there are that many, have another value than the commonest.
    std::vector<CellPair> judges;
    std::size_t common = 0;
    double size = 0;
    for (const CellPair& pair : pairs) {
        if (judges.size() == kJudges) break;
        if (!std::isfinite(pair.reference - pair.suspect) || (pair.reference == commonest && ++common > kJudges / 4))
            continue;
        judges.push_back(pair);
        size = std::max(size, std::abs(pair.reference));
    }
    // A sum of logarithms rewards close pairs and hardly minds far ones.
    const auto lossOf = [&](double scale, double offset) {
        double loss = 0;
        for (const CellPair& pair : judges) loss += std::log(errorOf(pair, scale, offset) + 1e-5 * size);
        return loss;
    };
    RobustLine best;
    double leastLoss = lossOf(1, 0);
    Draws draws;
    for (int trial = 0; trial < kTrials && !judges.empty(); ++trial) {
        const CellPair& one = judges[draws.below(std::ssize(judges))];
        const CellPair& other = judges[draws.below(std::ssize(judges))];
        const double scale = (one.reference - other.reference) / (one.suspect - other.suspect);
        const double offset = one.reference - scale * one.suspect;
        const double loss = std::isnormal(scale) ? lossOf(scale, offset) : INFINITY;
        if (!(loss < leastLoss)) continue;
        leastLoss = loss;
        best = {scale, offset};
    }
    for (int round = 0; round < 3; ++round) best = lineNear(pairs, commonest, best.scale, best.offset, true);
    return best;
}

double RobustLine::excessOf(double otherScale, double otherOffset) const {
    return ofSuspect * std::pow(otherScale - scale, 2) +
           count * std::pow(otherScale * meanOfSuspect + otherOffset - meanOfReference, 2);
}

void Curvature::add(std::vector<CellPair> pairs, double commonest, const RobustLine& line) {
    std::erase_if(pairs, [&](const CellPair& pair) {
        return pair.reference == commonest || !std::isfinite(pair.reference - pair.suspect);
    });
    if (pairs.empty()) return;
    // Cells that were clipped or never written lie on one side of any line.
    const auto ends = std::ranges::minmax(pairs, {}, &CellPair::suspect);
    std::erase_if(pairs, [&](const CellPair& pair) {
        return pair.suspect == 0 || pair.suspect == ends.min.suspect || pair.suspect == ends.max.suspect;
    });
    const double near = 0.01 * std::sqrt(line.ofReference / line.count);
    const auto sideOf = [&](const CellPair& pair) {
        const double error = pair.suspect * line.scale + line.offset - pair.reference;
        return std::abs(error) <= near ? 0 : std::copysign(1.0, error);
    };
    const std::size_t bins = std::min<std::size_t>(pairs.size() / 4, 12);
    const auto followersBy = [&](double CellPair::* value) {
        std::vector<CellPair> sorted = pairs;
        std::ranges::stable_sort(sorted, {}, value);
        double followers = 0;
        for (std::size_t bin = 0; bin < bins; ++bin) {
            const std::size_t first = bin * sorted.size() / bins;
            const std::size_t end = (bin + 1) * sorted.size() / bins;
            double sum = 0;
            double squares = 0;
            for (std::size_t k = first; k < end; ++k) {
                sum += sideOf(sorted[k]);
                squares += std::abs(sideOf(sorted[k]));
            }
            followers += (sum * sum - squares) / static_cast<double>(end - first - 1);
        }
        return followers;
    };
    for (const CellPair& pair : pairs) strays_ += std::abs(sideOf(pair));
    if (strays_ == 0) return;
    byReference_ += followersBy(&CellPair::reference);
    bySuspect_ += followersBy(&CellPair::suspect);
}

bool Curvature::isEvident() const {
    return std::min(byReference_, bySuspect_) > 0.3 * strays_ + 4;
}

}  // namespace stridescope::explaining
