#pragma once

#include <memory>
#include <vector>

#include "engine/core/layout.h"

namespace stridescope {

/// A shape seen as images × channels × height × width. Rows are numbered through all images.
struct Geometry {
    Index images = 1;
    Index channels = 1;
    Index height = 1;
    Index width = 1;

    static Geometry of(const Shape& shape);

    Index rows() const { return images * height; }
    Index rowElements() const { return channels * width; }

    bool operator==(const Geometry&) const = default;
};

/// The rows [first, first + rows), in every channel.
struct Band {
    Index first = 0;
    Index rows = 0;

    bool operator==(const Band&) const = default;
};

/// Locates a cell of a banded tensor: its leaf, and its index in that leaf's buffer of channels × rows × width.
struct BandCell {
    int leaf = 0;
    Index local = 0;

    bool operator==(const BandCell&) const = default;
};

/// A binary tree whose leaves cover every row once, in order. No leaf crosses images.
class BandPlan {
public:
    struct Branch {
        Band band;
        /// Positions in `tree()`, or -1 in a leaf.
        int left = -1;
        int right = -1;
        /// The position in `leaves()`, or -1 in a fork.
        int leaf = -1;

        bool isLeaf() const { return leaf >= 0; }
    };

    /// `tree` has its root first, and its leaves numbered in the order of their rows.
    BandPlan(Geometry geometry, std::vector<Branch> tree);

    const Geometry& geometry() const { return geometry_; }
    const std::vector<Branch>& tree() const { return tree_; }
    const std::vector<Band>& leaves() const { return leaves_; }
    int leafCount() const { return static_cast<int>(leaves_.size()); }

    Index elementsOf(int leaf) const { return leaves_[leaf].rows * geometry_.rowElements(); }
    /// The step at which a walk leaf by leaf enters this leaf, which is the element count of those before it.
    Index firstStepOf(int leaf) const { return leaves_[leaf].first * geometry_.rowElements(); }
    Index largestRows() const;
    bool spansImages(const Band& band) const { return band.rows > geometry_.height; }

    /// The sum, over the leaves, of the element count rounded up to a power of two.
    std::uint64_t capacity() const;

    int leafOfRow(Index row) const;
    /// Convert between a cell's place in its leaf and its row-major index in the whole tensor.
    Index flatIndexOf(BandCell cell) const;
    BandCell cellOf(Index flat) const;
    BandCell cellAtStep(Index step) const;

    /// Restricts a dense layout of the plan's shape to the cells of one leaf. Its row-major order is the leaf's local
    /// order.
    Layout partOf(const Layout& layout, int leaf) const;

    /// Whether both plans cut the rows at the same places, so that their tensors need no alignment. It takes time in
    /// proportion to the leaves.
    bool hasSameLeaves(const BandPlan& other) const {
        return this == &other || (geometry_ == other.geometry_ && leaves_ == other.leaves_);
    }

private:
    Geometry geometry_;
    std::vector<Branch> tree_;
    std::vector<Band> leaves_;
};

using BandPlanPtr = std::shared_ptr<const BandPlan>;

}  // namespace stridescope
