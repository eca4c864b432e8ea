#pragma once

#include <span>

#include "engine/compare/view.h"

/// The views under which a tensor of one shape may be a tensor of another. They follow from the shapes alone.
namespace stridescope::pairing {

/// Lists the views of a whole tensor that have the shape `to`, the plainest first: a reshape, permutations of the
/// axes, and permutations that merge or split axes, as heads do. None unless the cells are as many.
std::vector<PairedView> wholeViewsOf(const Shape& from, const Shape& to);

/// Lists the views of parts of a fused, stacked or padded tensor that have the shape `to`. Views of one part are
/// neighbours. `others` are the shapes that may lie beside it, which tell where a part of unequal size may begin.
std::vector<PairedView> partViewsOf(const Shape& from, const Shape& to, const std::vector<Shape>& others);

/// Lists the views that interleave the two halves of each head along the first or the last axis, or take that back. The
/// two conventions of rotary embeddings differ so.
std::vector<PairedView> interleavedViewsOf(const Shape& from, const Shape& to);

/// Whether two shapes differ only in the order of their axes and in axes of extent 1.
bool haveSameExtents(const Shape& first, const Shape& second);

/// Takes flat indices of one of these views to those of the same cells in the tensor, which has the shape `from`.
void traceToSource(const PairedView& view, const Shape& from, std::span<Index> positions);

}  // namespace stridescope::pairing
