#pragma once

#include "engine/values/value.h"

/// What a name means when no line has bound it.
namespace stridescope {

/// The value of `nan`, `True`, `float32` and the like. `module` is empty for a bare name.
std::optional<Value> builtinConstant(std::string_view name, std::string_view module);

/// What a dotted name in a module stands for: a constant, a dtype, or else a Symbol if it is a module, a function or a
/// memory format.
Result<Value> valueOfSymbol(const std::string& dottedName);

/// The failure for a call of this name: why it is not offered, or an UnknownName that suggests the nearest function.
Failed unknownFunction(std::string_view name, std::string_view module = {});

/// The failure for a name without a value. It suggests the nearest of these names or a constant.
Failed unknownName(std::string_view name, const std::vector<std::string>& boundNames);

}  // namespace stridescope
