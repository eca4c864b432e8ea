#pragma once

#include "engine/io/npy_header.h"

/// NumPy's names for dtypes, such as '<f4'.
namespace stridescope::io {

/// Reads a header's `descr`: the dtype and byte order with what had to be assumed, or why it is not supported.
NpyHeader interpretDescr(std::string_view descr);

/// Returns the `descr` of a dtype, which must be one that NumPy has.
std::string descrOf(DType dtype);

}  // namespace stridescope::io
