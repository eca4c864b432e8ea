#pragma once

#include "engine/values/value.h"

/// What a name means when no line has bound it.
namespace stridescope {

/// `nan`, `True`, `float32` and the like. `module` is empty for a bare name.
std::optional<Value> builtinConstant(std::string_view name, std::string_view module);

/// Why a function that NumPy or PyTorch has is not offered, or an UnknownName that suggests the nearest one.
Failed unknownFunction(std::string_view name);

/// UnknownName, suggesting the nearest of these names or a constant.
Failed unknownName(std::string_view name, const std::vector<std::string>& boundNames);

}  // namespace stridescope
