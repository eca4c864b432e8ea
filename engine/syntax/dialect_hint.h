#pragma once

#include <string_view>

#include "engine/core/dialect.h"
#include "engine/core/failure.h"

namespace stridescope {

/// Returns the dialect of this name. The failure lists the names.
Result<Dialect> parseDialect(std::string_view name);

/// Returns the dialect of the library that a line imports or names, as in `np.zeros(3)`: PyTorch if it uses both, and
/// the default dialect if neither. Strings and comments do not count.
Dialect libraryUsedIn(std::string_view line);

}  // namespace stridescope
