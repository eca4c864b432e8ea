#pragma once

#include "engine/python/writer.h"
#include "engine/worksheet/evaluation.h"

#include <string>

namespace stridescope::python {

/// The Python of the line at this position, ending in a line break, or nothing for an import.
std::string statementsOf(const LineResult& line, std::size_t position, Writer& writer);

}  // namespace stridescope::python
