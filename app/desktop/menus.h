#pragma once

#include "app/desktop/exporter.h"

namespace stridescope {

/// The parts of the window that the menus command.
struct WindowParts {
    Workspace& workspace;
    Frame& frame;
    DataFiles& dataFiles;
    Sessions& sessions;
    LessonPlayer& lessons;
    Exporter& exporter;
};

/// Fills the frame's menu bar and tool bar.
void addMenus(const WindowParts& parts);

}  // namespace stridescope
