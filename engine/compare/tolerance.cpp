#include "engine/compare/tolerance.h"

#include "engine/core/float_format.h"

namespace stridescope {
namespace {

Tolerance defaultToleranceOf(std::optional<DType> coarser) {
    if (!coarser) return {};
    switch (*coarser) {
        case DType::Float64: return {1e-7, 1e-7};
        case DType::Float32: return {1.3e-6, 1e-5};
        case DType::Float16: return {1e-3, 1e-5};
        case DType::BFloat16: return {1.6e-2, 1e-5};
        default: return {0.25, 2e-3};
    }
}

}  // namespace

std::optional<DType> coarserFloatOf(DType first, DType second) {
    std::optional<DType> coarser;
    for (const DType dtype : {componentOf(first), componentOf(second)}) {
        if (isFloat(dtype) && (!coarser || formatOf(dtype).mantissaBits < formatOf(*coarser).mantissaBits))
            coarser = dtype;
    }
    return coarser;
}

Status ToleranceChoice::check() const {
    for (const auto& [name, value] : {std::pair("rtol", relative), std::pair("atol", absolute)}) {
        if (value && !(std::isfinite(*value) && *value >= 0))
            return fail(FailureKind::InvalidArgument, "{} must be a finite number of 0 or more, not {}.", name, *value);
    }
    return {};
}

Tolerance ToleranceChoice::forDTypes(DType reference, DType suspect) const {
    const Tolerance defaults = defaultToleranceOf(coarserFloatOf(reference, suspect));
    return {relative.value_or(defaults.relative), absolute.value_or(defaults.absolute)};
}

}  // namespace stridescope
