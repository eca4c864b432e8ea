#include "app/desktop/views.h"

#include "widgets/bands/bands_view.h"
#include "widgets/cache/cache_view.h"
#include "widgets/compare/compare_view.h"
#include "widgets/layout/layout_view.h"
#include "widgets/steps/steps_view.h"
#include "widgets/values/values_view.h"

namespace stridescope {

std::vector<View*> makeViews(Selection& selection) {
    return {new ValuesView(selection), new LayoutView(selection), new StepsView(selection),
            new BandsView(selection),  new CacheView(selection),  new CompareView(selection)};
}

}  // namespace stridescope
