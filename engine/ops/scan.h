#pragma once

#include "engine/ops/reduction.h"

namespace stridescope {

namespace recipe {

/// A reduction along one loop that writes its running result at every step, as `cumsum` does.
class Scan final : public Folding {
public:
    using Folding::Folding;

    OperationKind kind() const override { return OperationKind::Scan; }
    Result<StoragePtr> run(Run& run) const override;
};

}  // namespace recipe

namespace ops {

/// Returns the running results of a sum or a product along an axis. They accumulate in 64 bits.
Result<Tensor> scan(ReductionKind kind, const Tensor& tensor, int axis, std::optional<DType> resultType, Rules rules);

}  // namespace ops

}  // namespace stridescope
