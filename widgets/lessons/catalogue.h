#pragma once

#include <QString>

#include "engine/session/session.h"

namespace stridescope {

struct ShippedLesson {
    QString title;
    Session session;
};

/// Returns the lessons of resources/lessons, in the order of their file names.
const std::vector<ShippedLesson>& shippedLessons();

/// Returns the session that the program starts on.
Session workedExample();

}  // namespace stridescope
