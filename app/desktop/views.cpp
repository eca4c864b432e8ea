#include "app/desktop/views.h"

#include "widgets/bands/bands_view.h"

namespace stridescope {

std::vector<View*> makeViews([[maybe_unused]] Selection& selection) {
    std::vector<View*> views;
    // Values

    // Layout

    // Steps

    // Bands
    views.push_back(new BandsView(selection));

    // Cache

    // Compare

    return views;
}

}  // namespace stridescope
