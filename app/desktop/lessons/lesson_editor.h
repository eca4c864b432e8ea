#pragma once

#include "app/desktop/lessons/lesson_player.h"

namespace stridescope {

/// Adds the commands with which a teacher adds, edits, moves and deletes pages. Each is one undo step.
void addLessonEditing(QMenu& menu, LessonPlayer& player, Workspace& workspace);

}  // namespace stridescope
