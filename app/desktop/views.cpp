#include "app/desktop/views.h"

namespace stridescope {

std::vector<View*> makeViews([[maybe_unused]] Selection& selection) {
    std::vector<View*> views;
    // Values

    // Layout

    // Steps

    // Bands

    // Cache

    // Compare

    return views;
}

}  // namespace stridescope
