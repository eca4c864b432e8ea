#pragma once

#include "engine/execution/run_control.h"
#include "engine/session/session.h"

namespace stridescope {

/// Copies the files that a session reads from an Inbox into the folder `NAME.data` beside `sessionPath`, and returns
/// the session with the paths of the copies.
Result<Session> withDataKept(Session session, const std::filesystem::path& sessionPath, RunControl& control);

}  // namespace stridescope
