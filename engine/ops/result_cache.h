#pragma once

#include "engine/ops/tensor.h"

namespace stridescope {

/// Lets a node's stored values be evicted when a newer result would not fit in the memory limit. The oldest go first,
/// and `materialize` brings them back.
void allowEviction(const NodePtr& node);

}  // namespace stridescope
