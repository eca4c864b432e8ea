#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/core/band_plan.h"
#include "engine/core/layout.h"
#include "engine/core/scalar.h"

namespace stridescope {

class Node;
using NodePtr = std::shared_ptr<const Node>;

/// The identity of a storage, which all its versions share.
using StorageId = std::uint64_t;

/// What an axis keeps through every permutation.
struct AxisTag {
    /// Identifies the axis. No two axes of a tensor have the same.
    int id = 0;
    std::string name;

    bool operator==(const AxisTag&) const = default;
};

/// A layout over one version of a storage. Making one checks and plans, but computes nothing: `materialize` does
/// that, and `valueAt` returns single cells with or without it.
struct Tensor {
    NodePtr node;
    DType dtype = DType::Float32;
    /// The layout of a banded tensor is row-major, so its addresses are flat indices.
    Layout layout;
    /// What its cells hold before they are written.
    Scalar fill;
    int workers = 1;
    std::vector<AxisTag> axes;
    /// A plain number standing in as an operand. It adapts to the dtype of the others.
    bool isPlainNumber = false;

    /// A tensor over the whole of a node, with fill 0 and unnamed axes.
    static Tensor over(NodePtr node);

    const Shape& shape() const { return layout.shape; }
    int rank() const { return layout.rank(); }
    Index count() const { return layout.count(); }
    Index bytes() const { return saturatedProduct(count(), sizeOf(dtype)); }

    StorageId storageId() const;
    /// The size of the storage, in elements of this tensor's dtype.
    Index storageCount() const;
    /// The bands that it is cut into. Null for a dense tensor.
    const BandPlanPtr& plan() const;
    /// Whether it is cut into the leaves of that plan, and so needs no aligning. Nothing lies on a null plan.
    bool liesOn(const BandPlanPtr& other) const { return other && plan() && plan()->hasSameLeaves(*other); }

    /// Whether every cell lies inside the storage. Only `as_strided` makes layouts that do not.
    bool isInside() const { return !layout.firstStepOutside(storageCount()); }

    /// The whole storage as a tensor of one axis, whose coordinate is the address.
    Tensor storageView() const;
    /// The same storage under another layout. It keeps the axis tags if the rank is the same.
    Tensor withLayout(Layout other) const;
};

/// Marks an axis that `identifyNewAxes` is to give an id.
inline constexpr int kNewAxis = -1;

/// Gives each new axis, and each that repeats an id, the first id that the others do not use.
void identifyNewAxes(std::vector<AxisTag>& axes);

/// Makes tags with the ids 0, 1, 2, ... and no names.
std::vector<AxisTag> plainAxes(int rank);

}  // namespace stridescope
