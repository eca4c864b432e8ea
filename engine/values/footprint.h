#pragma once

#include <span>

#include "engine/values/operation.h"
#include "engine/values/value.h"

/// About how many bytes of the heap something takes, for a Reservation. What it shares with others is left out.
namespace stridescope {

Index footprintOf(const Value& value);
Index footprintOf(std::span<const Value> values);

/// Includes the node that the operation made, the record of that node's run, and its bands.
Index footprintOf(const Operation& operation);

}  // namespace stridescope
