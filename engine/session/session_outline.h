#pragma once

#include <optional>
#include <string_view>

#include "engine/core/failure.h"

/// Checks on a session's JSON that build no tree, so that an untrusted file cannot make them expensive.
namespace stridescope {

inline constexpr std::string_view kSessionFormat = "stridescope-session";

/// Returns a session's format version, or nothing if the text is no session. It reads no further than it must.
std::optional<Index> sessionVersionOf(std::string_view json);

/// Checks that the text is valid JSON, a session of a known version, and within the limits of docs/session-format.md.
Status checkSessionOutline(std::string_view json);

}  // namespace stridescope
