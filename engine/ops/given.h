#pragma once

#include <string>

#include "engine/ops/node.h"

namespace stridescope {

/// Where loaded values came from.
struct FileOrigin {
    std::string path;
    /// Empty unless the file is an archive.
    std::string member;
    /// The position of address 0 in the file, if the values lie there uncompressed.
    std::optional<Index> firstByte;
    /// What the reader had to guess, in whole sentences; else empty.
    std::string assumption;
    /// All members that the file keeps in this storage, if there are several. Else null.
    std::shared_ptr<const std::vector<std::string>> sharers;
};

namespace recipe {

/// Literal or loaded values. They are stored from the start and never evicted, so nothing ever computes them.
class Given final : public Recipe {
public:
    explicit Given(std::optional<FileOrigin> origin) : file(std::move(origin)) {}

    std::optional<FileOrigin> file;

    OperationKind kind() const override { return OperationKind::Build; }
    Formula formula() const override { return {}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node&, Index, CellEvaluator&) const override { return std::nullopt; }
    Status addInputs(const Node&, const Coordinate&, InputCollector&) const override { return {}; }
};

}  // namespace recipe

namespace ops {

/// Makes a tensor of values that exist already, as those of a file do. The layout must cover the storage exactly once.
Tensor stored(StoragePtr values, Layout layout, int workers, std::optional<FileOrigin> file = std::nullopt);

/// Makes a tensor of these cells, in row-major order, each cast to `dtype`.
Result<Tensor> literal(const std::vector<Scalar>& cells, const Shape& shape, DType dtype, int workers);

/// Makes an operand of a bool, an int64, a uint64 or a float64.
Result<Tensor> plainNumber(const Scalar& number);

/// The same layout over the same values, as a storage of its own: a write to one does not reach the other, and it does
/// not keep alive what the values were made from.
Tensor detached(Tensor tensor, StoragePtr values, std::optional<FileOrigin> file = std::nullopt);

}  // namespace ops
}  // namespace stridescope
