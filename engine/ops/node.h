#pragma once

#include <mutex>
#include <optional>
#include <variant>

#include "engine/bands/schedule.h"
#include "engine/kernels/kernels.h"
#include "engine/ops/tensor.h"
#include "engine/storage/storage.h"

namespace stridescope {

struct RunRecord;

/// Where loaded values came from.
struct FileOrigin {
    std::string path;
    /// Empty unless the file is an archive.
    std::string member;
    /// The position of address 0 in the file, if the values lie there uncompressed.
    std::optional<Index> firstByte;
    /// What the reader had to guess, in whole sentences; else empty.
    std::string assumption;
};

enum class ReductionKind { Min, Max, Sum, Mean, Any, All };

/// The ways in which a storage comes to be. The operands of each are in `Node::operands`.
namespace recipe {

/// Literal or loaded values. They are held for good.
struct Given {
    std::optional<FileOrigin> file;
};

/// A function of the flat index alone, so any stretch of it can be made on any thread.
struct Generated {
    enum class Pattern { Constant, Ramp, Identity, Uniform, Normal };

    Pattern pattern = Pattern::Constant;
    /// The constant, or the start of a ramp: an integer or a float64.
    Scalar first;
    Scalar step;
    /// The exact end of a `linspace`.
    std::optional<Scalar> last;
    std::uint64_t seed = 0;
};

/// Cell i is a function of the operands' cells at step i, once they are stretched to the node's shape.
struct Pointwise {
    /// None for a copy or a cast.
    std::optional<kernels::Op> op;
    /// What the operands are cast to first. The mask of a select is cast to bool.
    DType operandType = DType::Float32;
};

struct Reduction {
    ReductionKind kind = ReductionKind::Sum;
};

/// The next version of the storage of operand 0, the target, with operand 1 stretched and scattered into it.
struct Write {};

}  // namespace recipe

using Recipe = std::variant<recipe::Given, recipe::Generated, recipe::Pointwise, recipe::Reduction, recipe::Write>;

/// One version of one storage: checked, immutable, and able to tell any of its cells before it is computed.
/// Its stored values are a cache, which may come and go on any thread.
class Node {
public:
    struct Description {
        Recipe recipe;
        DType dtype = DType::Float32;
        /// The storage is this shape, row-major.
        Shape shape;
        std::vector<Tensor> operands;
        BandPlanPtr plan;
        int workers = 1;
    };

    explicit Node(Description description, StoragePtr values = nullptr);
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node();

    const Recipe& recipe() const { return description_.recipe; }
    template <typename T>
    const T* as() const {
        return std::get_if<T>(&description_.recipe);
    }
    DType dtype() const { return description_.dtype; }
    const Shape& shape() const { return description_.shape; }
    Index count() const { return count_; }
    Index bytes() const { return saturatedProduct(count_, sizeOf(dtype())); }
    const std::vector<Tensor>& operands() const { return description_.operands; }
    const BandPlanPtr& plan() const { return description_.plan; }
    StorageId storageId() const { return storageId_; }
    int workers() const { return description_.workers; }

    /// The shape that its steps walk: its own, but the operand's for a summary and the target's for a write.
    const Shape& walkedShape() const;

    /// The first access of the written order that leaves its storage. It follows from the strides alone.
    std::optional<FailedAccess> firstFailedAccess() const;
    /// IndexOutOfBounds, if there is such an access. The node can then be stepped, but never computed.
    Status checkAccesses() const;

    /// Null until it is materialized, and again once it is evicted.
    StoragePtr stored() const;
    /// How it last ran. Null if it never did, as for given values or a node that was only ever fused into another.
    std::shared_ptr<const RunRecord> record() const;

    void store(StoragePtr values, std::shared_ptr<const RunRecord> record) const;
    /// Drops the stored values, unless someone is reading them. Answers whether it did.
    bool evict() const;

private:
    Description description_;
    Index count_;
    StorageId storageId_;
    mutable std::mutex mutex_;
    mutable StoragePtr stored_;
    mutable std::shared_ptr<const RunRecord> record_;
};

}  // namespace stridescope
