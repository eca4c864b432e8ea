#pragma once

#include <filesystem>
#include <string>

#include "engine/session/output_guard.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// Writes a `for` block as a C function `loops`, which takes a pointer to address 0 of each storage, the target's
/// first. A `prange` becomes an OpenMP loop. It fails for another line, for a block that would fail, and for what C
/// lacks.
Result<std::string> cCodeOf(const LineResult& line);

/// Writes that code to a file, which it first claims with the guard.
Status saveCCode(const std::string& code, const std::filesystem::path& path, OutputGuard guard = {});

}  // namespace stridescope
