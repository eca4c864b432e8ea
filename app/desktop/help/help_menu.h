#pragma once

#include "app/desktop/menus.h"

namespace stridescope {

/// `currentViewMenu` is left out of the list of shortcuts, which has a group for each view instead.
void fillHelpMenu(QMenu& menu, const WindowParts& parts, const QMenu* currentViewMenu);

}  // namespace stridescope
