#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "engine/ops/recipe.h"
#include "engine/ops/tensor.h"
#include "engine/traversal/loop_nest.h"
#include "engine/traversal/permutation.h"

namespace stridescope {

struct RunRecord;

/// One version of one storage, with the loop nest and the recipe that make it. It is checked and immutable. Its stored
/// values are a cache, which may come and go on any thread.
class Node {
public:
    struct Description {
        std::unique_ptr<const Recipe> recipe;
        LoopNest nest;
        /// One for each read port.
        std::vector<Tensor> operands;
        int workers = 1;
        /// For a write: the version of the storage that the nest writes over. Any other nest fills a new storage.
        NodePtr previous;
        /// The order of the axes in a new storage, outermost first. Empty for row-major.
        Permutation order;
        /// Set if it cannot run: an index is outside its axis, and the failure has that access, or two threads would
        /// race.
        std::shared_ptr<const Failure> failure;
    };

    explicit Node(Description description, StoragePtr values = nullptr);
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node();

    const Recipe& recipe() const { return *description_.recipe; }
    /// Returns the recipe if it is a T, else null.
    template <typename T>
    const T* as() const {
        return dynamic_cast<const T*>(&recipe());
    }
    const LoopNest& nest() const { return description_.nest; }
    const std::vector<Tensor>& operands() const { return description_.operands; }
    const NodePtr& previous() const { return description_.previous; }
    int workers() const { return description_.workers; }
    /// Whether its values were settled from the start, so that it has no steps.
    bool isGiven() const { return isGiven_; }

    /// Operand k as the loops see it: under the layout of its port, with the loops as its axes.
    Tensor readAt(int operand) const;

    // The storage: this shape with no gaps, in one buffer or in the bands of a plan.
    DType dtype() const { return first_->nest().write.dtype; }
    const Shape& shape() const { return first_->nest().write.ownShape; }
    const BandPlanPtr& plan() const { return first_->nest().write.bands; }
    /// The order of its axes in memory, and the layout that follows from that.
    Permutation order() const;
    Layout layout() const { return Layout::dense(shape(), order()); }
    /// The coordinate of `shape()` that lies at an address of the storage.
    Coordinate coordinateAt(Index address) const;
    Index count() const { return count_; }
    Index bytes() const { return saturatedProduct(count_, sizeOf(dtype())); }
    StorageId storageId() const { return storageId_; }

    /// Finds the first access of the written order that is out of bounds, from the strides alone.
    std::optional<FailedAccess> firstFailedAccess() const;
    /// IndexOutOfBounds if there is such an access, or DataRace. The node can then be stepped, but never computed.
    Status checkAccesses() const;

    /// The values. Null until it is materialized, and again once it is evicted.
    StoragePtr stored() const;
    /// How it last ran. Null if it never did, as for given values or a node that was only ever fused into another.
    std::shared_ptr<const RunRecord> record() const;

    void store(StoragePtr values, std::shared_ptr<const RunRecord> record) const;
    /// Drops the stored values, unless someone is reading them. Returns whether it did.
    bool evict() const;

private:
    /// The size of the storage behind a port, in the port's elements. The write port comes after the reads.
    Index storageCountOf(int port) const;

    Description description_;
    /// The first version of the storage, which the chain of `previous` keeps alive.
    const Node* first_;
    Index count_;
    StorageId storageId_;
    bool isGiven_;
    mutable std::mutex mutex_;
    mutable StoragePtr stored_;
    mutable std::shared_ptr<const RunRecord> record_;
};

/// IndexOutOfBounds if the tensor's layout leaves its storage.
Status checkInside(const Tensor& tensor);

/// Makes the nest that fills a new row-major storage cell by cell, from operands that are broadcast to its shape.
LoopNest nestFilling(const Shape& shape, DType dtype, std::span<const Tensor> operands = {},
                     const BandPlanPtr& bands = nullptr);

/// Makes the node of a nest that fills a new storage, and returns the tensor over it. The storage has its axes in this
/// order, unless that is empty or the storage is banded.
Tensor filled(Node::Description description, const Permutation& order = {});

}  // namespace stridescope
