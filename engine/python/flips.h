#pragma once

#include "engine/python/writer.h"

/// Views with negative strides in PyTorch, which has none: its `flip` copies.
namespace stridescope::python {

bool hasNegativeStride(const Tensor& tensor);

/// `x.flip(axes)`, also for the dtypes that PyTorch cannot compute in.
Term torchFlip(const Term& x, std::string_view axes, DType dtype);

/// Flips a term along the axes in which the view has a negative stride.
Term flippedLike(const Term& term, const Tensor& view);

/// The view's cells in the handle of its storage, with the flipped axes running forwards. It can be written to.
Term unflippedView(Writer& writer, const Tensor& view);

/// The view, made anew from the handle of its storage.
Term viewFromHandle(Writer& writer, const Tensor& view);

}  // namespace stridescope::python
