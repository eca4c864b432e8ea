#include "engine/compare/diagnosis/sparse_pattern.h"

namespace stridescope {
namespace {

/// Sums of these are equal for the same points in any order, and seldom otherwise.
std::uint64_t digestOfPoint(const SparsePattern::Point& point, Index lowDigits) {
    return scrambled(static_cast<std::uint64_t>(lowDigits) + (static_cast<std::uint64_t>(point.cluster) << 48));
}

}  // namespace

bool SparsePatternTest::allows(Index referencePlace, const WalkAxis& digit, std::size_t depth) {
    const Index end = referencePlace * digit.extent;
    const auto [wanted, isNew] = wanted_.try_emplace(end);
    if (isNew) {
        for (const SparsePattern::Point& point : points_.reference)
            wanted->second += digestOfPoint(point, point.flat % end);
    }
    while (lowDigits_.size() < depth + 2) lowDigits_.emplace_back(points_.suspect.size());
    std::uint64_t digest = 0;
    for (std::size_t k = 0; k < points_.suspect.size(); ++k) {
        const Index own = points_.suspect[k].flat / digit.place % digit.extent;
        lowDigits_[depth + 1][k] =
            lowDigits_[depth][k] + (digit.isFlipped ? digit.extent - 1 - own : own) * referencePlace;
        digest += digestOfPoint(points_.suspect[k], lowDigits_[depth + 1][k]);
    }
    return digest == wanted->second;
}

}  // namespace stridescope
