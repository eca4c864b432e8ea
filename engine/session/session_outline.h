#pragma once

#include <optional>
#include <string_view>

#include "engine/core/failure.h"

/// What can be told of a session's JSON without building it, so that a stranger's file decides no cost.
namespace stridescope {

inline constexpr std::string_view kSessionFormat = "stridescope-session";

/// Empty if the text is no session. It reads no further than it must, so what follows may be of any format.
std::optional<Index> sessionVersionOf(std::string_view json);

/// Whether it is whole JSON, a session of a version that is read, and within the limits of docs/session-format.md.
Status checkSessionOutline(std::string_view json);

}  // namespace stridescope
