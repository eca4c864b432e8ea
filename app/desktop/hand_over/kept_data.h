#pragma once

#include "engine/execution/run_control.h"
#include "engine/session/session.h"

namespace stridescope {

/// Whether the file lies in an Inbox, or is a copy of one that did.
bool wasHandedOver(const std::filesystem::path& file);

/// Copies the files that a session reads from an Inbox into the folder `NAME.data` beside `sessionPath`, and returns
/// the session with the paths of the copies.
Result<Session> withDataKept(Session session, const std::filesystem::path& sessionPath, RunControl& control);

}  // namespace stridescope
