#include <algorithm>

#include "engine/kernels/kernels.h"
#include "engine/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/targets_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {

const char* nameOfThisTarget() {
    return hwy::TargetName(HWY_TARGET);
}

int vectorBytesOfThisTarget() {
    return HWY_TARGET == HWY_SCALAR ? 0 : HWY_MAX_BYTES;
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

namespace {

/// Asked once, since Highway reports only the forced target while there is one.
const std::vector<std::int64_t>& runnableTargets() {
    static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
    return targets;
}

}  // namespace

HWY_EXPORT(nameOfThisTarget);
HWY_EXPORT(vectorBytesOfThisTarget);

std::string targetName() {
    return HWY_DYNAMIC_DISPATCH(nameOfThisTarget)();
}

int vectorBytes() {
    return HWY_DYNAMIC_DISPATCH(vectorBytesOfThisTarget)();
}

std::vector<std::string> availableTargets() {
    std::vector<std::string> names(runnableTargets().size());
    std::ranges::transform(runnableTargets(), names.begin(), hwy::TargetName);
    return names;
}

void forceTarget(const std::string& name) {
    const auto found = std::ranges::find(runnableTargets(), name, hwy::TargetName);
    hwy::SetSupportedTargetsForTest(found == runnableTargets().end() ? 0 : *found);
}

}  // namespace stridescope::kernels
#endif
