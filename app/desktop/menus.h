#pragma once

#include "app/desktop/exporter.h"
#include "app/desktop/loops/loop_editor.h"

namespace stridescope {

/// The parts of the window that the menus command.
struct WindowParts {
    Workspace& workspace;
    Frame& frame;
    LoopEditor& loops;
    DataFiles& dataFiles;
    Sessions& sessions;
    LessonPlayer& lessons;
    Exporter& exporter;
};

/// Fills the frame's menu bar and tool bar.
void addMenus(const WindowParts& parts);

}  // namespace stridescope
