#include "widgets/values/colour_choice.h"

namespace stridescope {

ColourScale ColourChoice::scaleFor(const Spread& spread) const {
    ColourScale scale{range.value_or(isPercentile ? spread.central : spread.whole), map, range.has_value()};
    if (isSymmetric && !range) {
        const double largest = std::max(-scale.range.lowest, scale.range.highest);
        scale.range = {0 - largest, largest};
    }
    if (isLogarithmic) scale.linearBelow = spread.smallMagnitude;
    scale.typical = spread.median;
    scale.hasMask = spread.maskLevel && scale.range.lowest > *spread.maskLevel;
    if (scale.hasMask) scale.maskLevel = *spread.maskLevel;
    return scale;
}

}  // namespace stridescope
