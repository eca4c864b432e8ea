#include "widgets/values/cell_box.h"

namespace stridescope {

CellBox shownBox(const Slicing& slicing) {
    CellBox box;
    for (std::size_t axis = 0; axis < slicing.shape.size(); ++axis) {
        const Index at = slicing.at[axis];
        box.push_back(slicing.roles[axis] == AxisRole::Slider ? AxisRange{at, at + 1, true}
                                                              : AxisRange{0, slicing.shape[axis]});
    }
    return box;
}

CellBox markedBox(const Slicing& slicing, Index facet, const PictureArea& area) {
    CellBox box = shownBox(slicing);
    const Coordinate corner = slicing.coordinateAt({facet, area.rows.first, area.columns.first});
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
        const Index start = corner[axis];
        if (slicing.roles[axis] == AxisRole::Rows) box[axis] = {start, start + area.rows.count};
        if (slicing.roles[axis] == AxisRole::Columns) box[axis] = {start, start + area.columns.count};
        if (slicing.roles[axis] == AxisRole::Facets) box[axis] = {start, start + 1, true};
    }
    return box;
}

}  // namespace stridescope
