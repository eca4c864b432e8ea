#pragma once

#include "engine/io/npy_header.h"

/// NumPy's names for dtypes, such as '<f4'.
namespace stridescope::io {

/// The dtype and byte order of a header with this `descr`, and what had to be assumed, or why it is not supported.
NpyHeader interpretDescr(std::string_view descr);

/// For a dtype that NumPy has.
std::string descrOf(DType dtype);

}  // namespace stridescope::io
