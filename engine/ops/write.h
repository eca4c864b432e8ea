#pragma once

#include "engine/ops/lookup.h"
#include "engine/ops/node.h"

namespace stridescope {
namespace recipe {

/// The next version of a storage: each step copies a cell of the source through the write port, over the old version.
/// The source is the last read. Any reads before it are indices, which pick the cells that are written.
class Write final : public Recipe {
public:
    explicit Write(DType targetType) : targetType_(targetType) {}

    OperationKind kind() const override { return OperationKind::Write; }
    Formula formula() const override { return {targetType_}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;

private:
    DType targetType_;
};

}  // namespace recipe

namespace ops {

/// Returns the target over the next version of its storage, in which its cells hold the source, broadcast and cast.
Result<Tensor> write(const Tensor& target, const Tensor& source);

/// The same for the cells that indices pick. Of two steps that pick one cell, the later wins.
Result<Tensor> write(const Picking& target, const Tensor& source, RunControl& control);

}  // namespace ops
}  // namespace stridescope
