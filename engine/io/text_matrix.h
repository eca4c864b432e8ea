#pragma once

#include "engine/io/tensor_file.h"

namespace stridescope::io {

/// Opens a text matrix that is not in a file, such as the clipboard's. `name` stands for it in messages.
///
/// As with any text matrix there is one member. One row or one column has one axis, as in `numpy.loadtxt`. What
/// cannot be read, or can be read in two ways, is that member's failure, which a `Reading` may get past.
Result<TensorFilePtr> textMatrixOf(std::string text, const std::string& name, RunControl& control);

}  // namespace stridescope::io
