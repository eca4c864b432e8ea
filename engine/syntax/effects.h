#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stridescope {

/// What Python would change by running a text. It is read from the tokens alone, so the text need not be offered.
struct Effects {
    /// The names that it binds.
    std::vector<std::string> bound;
    /// The names that it writes through: by an index, `+=`, `out=`, or a call that works in place.
    std::vector<std::string> written;
};

Effects effectsOf(std::string_view text);

/// Whether a line is the head of a block that changes no value, such as `with torch.no_grad():`. The lines under it
/// run as any others.
bool isIdleBlock(std::string_view line);

}  // namespace stridescope
