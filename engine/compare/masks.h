#pragma once

#include <algorithm>
#include <limits>

namespace stridescope {

/// Tells a mask from data. Attention masks with -1e4, -1e9 or the least number of the dtype, which differ between
/// dtypes and would drown every other cell. Such values are a mask if all the other cells are far smaller.
class MaskGap {
public:
    /// -1e4 is -9984 in bfloat16.
    static bool mayBeMask(double value) { return value <= -9000; }

    void addSuspected(double size) { leastSuspected_ = std::min(leastSuspected_, size); }
    void addOther(double size) { largestOther_ = std::max(largestOther_, size); }
    void add(const MaskGap& other) {
        addSuspected(other.leastSuspected_);
        addOther(other.largestOther_);
    }

    bool isMask() const { return largestOther_ >= 0 && largestOther_ * 8 < leastSuspected_; }

private:
    double leastSuspected_ = std::numeric_limits<double>::infinity();
    double largestOther_ = -1;
};

}  // namespace stridescope
