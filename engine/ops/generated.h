#pragma once

#include "engine/ops/node.h"

namespace stridescope {
namespace recipe {

/// Gives each cell as a function of its flat index alone, so any range of cells can be made on any thread.
struct Generator {
    enum class Pattern { Constant, Ramp, Identity, Uniform, Normal };

    Pattern pattern = Pattern::Constant;
    DType dtype = DType::Float32;
    /// The constant, or the start of a ramp: an integer or a float64.
    Scalar first;
    Scalar step;
    /// The exact end of a `linspace`.
    std::optional<Scalar> last;
    std::uint64_t seed = 0;
    /// Which diagonal of an identity has the ones.
    Index diagonal = 0;
};

/// Values that are generated when they are first needed. The nest has no reads.
class Generated final : public Recipe {
public:
    explicit Generated(const Generator& how) : generator(how) {}

    Generator generator;

    OperationKind kind() const override { return OperationKind::Build; }
    Formula formula() const override { return {generator.dtype}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node&, const Coordinate&, InputCollector&) const override { return {}; }
};

}  // namespace recipe

namespace ops {

/// Makes a constant tensor. The value is also its fill.
Result<Tensor> full(const Shape& shape, const Scalar& value, int workers, const Permutation& order = {});

/// Counts from `start` up to, not including, `stop`. The three are all int64 or all float64.
Result<Tensor> arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, int workers);
Result<Tensor> linspace(double start, double stop, Index count, bool withEnd, DType dtype, int workers);
Result<Tensor> eye(Index rows, Index columns, DType dtype, int workers, Index diagonal = 0);

/// Draws values that are uniform in [0, 1), or standard normal. A cell depends on the seed and its flat index only.
Result<Tensor> rand(const Shape& shape, std::uint64_t seed, DType dtype, int workers);
Result<Tensor> randn(const Shape& shape, std::uint64_t seed, DType dtype, int workers);

}  // namespace ops
}  // namespace stridescope
