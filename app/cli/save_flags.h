#pragma once

#include "app/cli/command.h"
#include "engine/session/output_guard.h"

namespace stridescope::cli {

/// `[--save NAME=PATH]... [--save-session PATH]`
struct SaveFlags {
    std::vector<std::string> tensors;
    std::string sessionPath;

    std::vector<Flag> flags();
    /// Checks the form of the flags, so that a typing error costs no computation.
    Status check() const;

    /// Writes the files. If the guard refuses one, this fails and writes none. Any other problem stops only its own
    /// file: it is printed after the last write, and counts towards the returned status.
    Result<ExitStatus> write(const Session& session, const Evaluation& evaluation, OutputGuard guard) const;
};

}  // namespace stridescope::cli
