#pragma once

#include <string_view>

namespace stridescope {

/// Orders names as a person would, with runs of digits as numbers: "layer.2" comes before "layer.10".
/// Only equal names are equivalent.
bool isNaturallyBefore(std::string_view a, std::string_view b);

}  // namespace stridescope
