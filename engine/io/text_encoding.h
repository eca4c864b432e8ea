#pragma once

#include <string>
#include <string_view>

#include "engine/core/failure.h"

namespace stridescope::io {

/// Whether it begins with the byte order mark of UTF-16 and goes on like text, as from Excel and PowerShell.
bool isUtf16(std::string_view content);

/// Converts the text to UTF-8, without the mark. The message of a failure gives the cause only.
Result<std::string> utf8OfUtf16(std::string_view content);

}  // namespace stridescope::io
