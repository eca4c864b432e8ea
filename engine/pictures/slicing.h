#pragma once

#include <optional>
#include <vector>

#include "engine/ops/tensor.h"

namespace stridescope {

/// At most one axis has each of Rows, Columns and Colour.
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
    /// Where each slider stands. The entries of the other axes wait for their turn.
    Coordinate at;

    /// Mostly the last two axes as rows and columns, and as many facets as stay legible. What looks like a photo gets
    /// its channels as colour, which takes a look at a few cells.
    static Slicing suggestedFor(const Tensor& tensor);

    bool isValid() const;
    std::optional<int> axisOf(AxisRole role) const;
    /// The product over the axes that have this role.
    Index extentOf(AxisRole role) const;

    /// An axis that has to give the role up takes this one's in exchange, or else a slider. Empty if there would be
    /// too many facets, or colour from an axis whose extent is not 3 or 4.
    std::optional<Slicing> with(int axis, AxisRole role) const;
    /// With the sliders moved to this cell.
    Slicing showing(const Coordinate& coordinate) const;

    /// Inverses of each other, for the cells that the sliders show.
    Coordinate coordinateAt(const PicturePlace& place) const;
    PicturePlace placeOf(const Coordinate& coordinate) const;

    /// A view of rank 2, for a tensor that is not empty.
    Tensor planeOf(const Tensor& tensor, Index facet, Index channel = 0) const;

    bool operator==(const Slicing&) const = default;
};

}  // namespace stridescope
