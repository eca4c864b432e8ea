#pragma once

#include "engine/functions/table/table.h"

#include <optional>

namespace stridescope::table {

/// How indexing is written in Python. The emitter of a write returns a whole statement.

std::optional<Term> emitIndex(Site& site);

std::optional<Term> emitFlatIndex(Site& site);

std::optional<Term> emitWrite(Site& site);

std::optional<Term> emitPut(Site& site);

}  // namespace stridescope::table
