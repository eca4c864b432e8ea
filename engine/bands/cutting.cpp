#include "engine/bands/cutting.h"

#include <algorithm>
#include <functional>
#include <span>

#include "engine/core/limits.h"
#include "engine/core/shape.h"
#include "engine/core/text.h"

namespace stridescope {
namespace {

/// Builds a plan's tree in preorder. Each method adds a subtree, and returns the position of its root.
class TreeBuilder {
public:
    using Subtree = std::function<int(Index)>;

    /// A balanced tree over the items [first, end).
    int balanced(Index first, Index end, const Subtree& item) {
        if (end - first == 1) return item(first);
        const Index middle = first + (end - first) / 2;
        return fork([&] { return balanced(first, middle, item); }, [&] { return balanced(middle, end, item); });
    }

    int halved(Band band, Index depth) {
        if (depth == 0 || band.rows == 1) return leaf(band);
        const Index half = band.rows / 2;
        return fork([&] { return halved({band.first, half}, depth - 1); },
                    [&] { return halved({band.first + half, band.rows - half}, depth - 1); });
    }

    int leaf(Band band) {
        tree_.push_back({.band = band, .leaf = leaves_++});
        return static_cast<int>(tree_.size()) - 1;
    }

    BandPlanPtr finish(const Geometry& geometry) && { return std::make_shared<BandPlan>(geometry, std::move(tree_)); }

private:
    int fork(const std::function<int()>& makeLeft, const std::function<int()>& makeRight) {
        const auto position = static_cast<int>(tree_.size());
        tree_.emplace_back();
        const int left = makeLeft();
        const int right = makeRight();
        tree_[position] = {{tree_[left].band.first, tree_[left].band.rows + tree_[right].band.rows}, left, right};
        return position;
    }

    std::vector<BandPlan::Branch> tree_;
    int leaves_ = 0;
};

Status checkLeaves(const Geometry& geometry, Index perImage) {
    return checkLimit("bands", saturatedProduct(geometry.images, perImage), limits::kLeaves);
}

}  // namespace

Result<BandPlanPtr> cutByDepth(const Shape& shape, Index depth) {
    if (depth < 0) return fail(FailureKind::InvalidPlan, "The depth is {}; it must be 0 or more.", depth);
    if (countOf(shape) == 0) return nullptr;
    const Geometry geometry = Geometry::of(shape);
    TRY(checkLeaves(geometry, depth < 63 ? std::min(geometry.height, Index{1} << depth) : geometry.height));

    TreeBuilder tree;
    tree.balanced(0, geometry.images,
                  [&](Index image) { return tree.halved({image * geometry.height, geometry.height}, depth); });
    return std::move(tree).finish(geometry);
}

Result<BandPlanPtr> cutByRows(const Shape& shape, const std::vector<Index>& rows) {
    const Geometry geometry = Geometry::of(shape);
    std::vector<Index> firsts;
    Index sum = 0;
    for (const Index count : rows) {
        if (count <= 0)
            return fail(FailureKind::InvalidPlan, "A band of {} rows is impossible; each needs 1 or more.", count);
        firsts.push_back(sum);
        sum += std::min(count, kLargestIndex - sum);
    }
    if (sum != geometry.height) {
        return fail(FailureKind::InvalidPlan, "The rows add up to {}, but the height of the shape {} is {}.", sum,
                    tupleText(shape), geometry.height);
    }
    if (countOf(shape) == 0) return nullptr;
    TRY(checkLeaves(geometry, std::ssize(rows)));

    TreeBuilder tree;
    tree.balanced(0, geometry.images, [&](Index image) {
        return tree.balanced(0, std::ssize(rows),
                             [&](Index k) { return tree.leaf({image * geometry.height + firsts[k], rows[k]}); });
    });
    return std::move(tree).finish(geometry);
}

BandPlanPtr commonPlan(const BandPlanPtr& left, const BandPlanPtr& right) {
    if (!left || !right) return left ? left : right;
    return right->capacity() < left->capacity() ? right : left;
}

}  // namespace stridescope
