#pragma once

#include <QString>

#include "engine/session/session.h"

namespace stridescope {

struct ShippedLesson {
    QString title;
    Session session;
};

/// The lessons in resources/lessons, in the order of their file names.
const std::vector<ShippedLesson>& shippedLessons();

}  // namespace stridescope
