#pragma once

#include <functional>
#include <span>
#include <string>

#include "engine/core/failure.h"

namespace stridescope::io {

/// One value of a JSON text. An object or an array comes before what it holds.
struct JsonValue {
    /// A count is a whole number from 0 to 2^63 - 1.
    enum class Kind { Object, Array, String, Count, Other };

    Kind kind = Kind::Other;
    /// The keys on the path from the root to it. An array's element has an empty key.
    std::span<const std::string> keys;
    std::string_view text;
    Index count = 0;
};

/// Visits every value until one fails. No tree is built, so that a header of 100 MB takes next to no memory.
Status walkJson(std::string_view text, const std::function<Status(const JsonValue&)>& visit);

}  // namespace stridescope::io
