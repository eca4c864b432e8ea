#pragma once

#include <optional>
#include <vector>

#include "engine/ops/tensor.h"

namespace stridescope {

/// How an axis is shown. Facets are panels side by side. At most one axis has each of Rows, Columns and Colour.
enum class AxisRole { Rows, Columns, Facets, Slider, Colour };

/// Where a cell is in a picture. The facets count through all their axes in row-major order.
struct PicturePlace {
    Index facet = 0;
    Index row = 0;
    Index column = 0;
    Index channel = 0;

    bool operator==(const PicturePlace&) const = default;
};

/// How a tensor of any rank becomes planes of rows and columns. A role that no axis has counts as an extent of 1.
struct Slicing {
    static constexpr Index kMaxFacets = 256;

    Shape shape;
    std::vector<AxisRole> roles;
    /// The position of each slider. The other axes keep theirs for when they become sliders.
    Coordinate at;

    /// The default slicing: usually the last two axes as rows and columns, and as many facets as stay legible. It
    /// samples a few cells, and shows what looks like a photo in colour.
    static Slicing suggestedFor(const Tensor& tensor);

    bool isValid() const;
    std::optional<int> axisOf(AxisRole role) const;
    /// The product of the extents of the axes that have this role.
    Index extentOf(AxisRole role) const;

    /// Gives an axis a role. The axis that had the role takes this one's in exchange, or else becomes a slider. Empty
    /// if there would be too many facets, or colour from an axis whose extent is not 3 or 4.
    std::optional<Slicing> with(int axis, AxisRole role) const;
    /// Shows an axis of extent 3 as colour: the third from the end, or else the last. Empty if neither has that extent.
    std::optional<Slicing> asPicture() const;
    /// This slicing with the sliders moved to a cell.
    Slicing showing(const Coordinate& coordinate) const;

    /// Convert between places in the picture and coordinates, for the cells that the sliders show.
    Coordinate coordinateAt(const PicturePlace& place) const;
    PicturePlace placeOf(const Coordinate& coordinate) const;

    /// The rank-2 view of one facet and channel. The tensor must not be empty.
    Tensor planeOf(const Tensor& tensor, Index facet, Index channel = 0) const;
    /// The view of one facet with all its channels.
    Tensor facetOf(const Tensor& tensor, Index facet) const;

    bool operator==(const Slicing&) const = default;
};

}  // namespace stridescope
