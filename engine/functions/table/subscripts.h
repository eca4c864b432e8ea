#pragma once

#include "engine/functions/call.h"
#include "engine/ops/lookup.h"
#include "engine/ops/views.h"

#include <span>
#include <vector>

namespace stridescope::table {

/// Reads what stands between the brackets after a tensor: the `index` of a call.

/// The items between the brackets.
std::span<const Value> itemsOf(const Value& index);

/// Whether an item picks cells. A tensor of one integer, without axes, counts as that integer. NumPy counts only its
/// scalars so.
bool picks(const Value& item);

/// Whether an index holds a mask, or a list or a tensor of indices, so that it gives no view.
bool picksCells(const Value& index);

/// Reads an index that gives a view.
Result<std::vector<ops::Subscript>> plainSubscripts(Call& call);

/// Reads an index that picks cells of x, and lists its index tensors as the operands of the call.
Result<ops::Picking> pickingOf(Call& call, const Tensor& x);

/// Copies the picked cells. A rehearsal gets zeros in their place.
Result<Tensor> lookedUp(Call& call, const ops::Picking& picking, const Permutation& order = {});

}  // namespace stridescope::table
