#include "app/desktop/views.h"

#include "widgets/bands/bands_view.h"
#include "widgets/cache/cache_view.h"
#include "widgets/compare/compare_view.h"
#include "widgets/layout/layout_view.h"
#include "widgets/steps/steps_view.h"
#include "widgets/values/values_view.h"

namespace stridescope {

std::vector<View*> makeViews([[maybe_unused]] Selection& selection) {
    std::vector<View*> views;
    // Values
    views.push_back(new ValuesView(selection));

    // Layout
    views.push_back(new LayoutView(selection));

    // Steps
    views.push_back(new StepsView(selection));

    // Bands
    views.push_back(new BandsView(selection));

    // Cache
    views.push_back(new CacheView(selection));

    // Compare
    views.push_back(new CompareView(selection));

    return views;
}

}  // namespace stridescope
