#pragma once

#include <vector>

#include "widgets/common/view.h"

namespace stridescope {

/// The window's tabs, from left to right. The caller owns them.
std::vector<View*> makeViews(Selection& selection);

}  // namespace stridescope
