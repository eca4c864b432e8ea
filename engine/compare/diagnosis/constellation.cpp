#include "engine/compare/diagnosis/constellation.h"

namespace stridescope {
namespace {

/// Sums of these are equal for the same stars in any order, and seldom otherwise.
std::uint64_t digestOfStar(const Constellation::Star& star, Index lowDigits) {
    return scrambled(static_cast<std::uint64_t>(lowDigits) + (static_cast<std::uint64_t>(star.island) << 48));
}

}  // namespace

bool ConstellationTest::allows(Index referencePlace, const WalkAxis& digit, std::size_t depth) {
    const Index end = referencePlace * digit.extent;
    const auto [wanted, isNew] = wanted_.try_emplace(end);
    if (isNew) {
        for (const Constellation::Star& star : stars_.reference) wanted->second += digestOfStar(star, star.flat % end);
    }
    while (lowDigits_.size() < depth + 2) lowDigits_.emplace_back(stars_.suspect.size());
    std::uint64_t digest = 0;
    for (std::size_t k = 0; k < stars_.suspect.size(); ++k) {
        const Index own = stars_.suspect[k].flat / digit.place % digit.extent;
        lowDigits_[depth + 1][k] =
            lowDigits_[depth][k] + (digit.isFlipped ? digit.extent - 1 - own : own) * referencePlace;
        digest += digestOfStar(stars_.suspect[k], lowDigits_[depth + 1][k]);
    }
    return digest == wanted->second;
}

}  // namespace stridescope
