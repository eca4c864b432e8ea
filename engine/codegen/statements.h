#pragma once

#include "engine/python/writer.h"
#include "engine/worksheet/scope.h"

namespace stridescope::python {

/// The Python of one line, ending in a line break, or nothing for an import. `scope` holds the lines above it.
std::string statementsOf(const LineResult& line, const Scope& scope, Writer& writer);

}  // namespace stridescope::python
