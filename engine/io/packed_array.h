#pragma once

#include "engine/io/tensor_file.h"
#include "engine/ops/given.h"
#include "engine/ops/node.h"

/// What the readers of all binary formats share: the cells of a member, back to back in a buffer.
namespace stridescope::io {

struct Packing {
    Index firstByte = 0;
    bool isBigEndian = false;
    bool isColumnMajor = false;
    /// Set if the file gives the size of a cell, but no dtype that is read. A `Reading` can then supply one.
    std::optional<int> opaqueCellBytes;
};

/// Returns the size of a tensor in bytes. It fails with InvalidShape or RankExceeded if there can be no such tensor.
Result<Index> checkedBytes(const Shape& shape, int cellBytes);

/// One reading for each dtype of this size but `taken`, the floating ones first.
std::vector<Reading> readingsOfSize(int cellBytes, std::optional<DType> taken);

/// The dtype to load the member as, or why it cannot be loaded.
Result<DType> dtypeToLoad(const Member& member, const Packing& packing, const Reading& reading,
                          const std::filesystem::path& path);

/// Makes a tensor over the buffer, without copying. The buffer must hold all the cells.
Tensor packedTensor(const BufferPtr& buffer, const Packing& packing, DType dtype, const Shape& shape, int workers,
                    FileOrigin origin);

/// A file whose members all lie uncompressed in its one mapping.
class PackedFile final : public TensorFile {
public:
    /// `isArchive` says that the members have names of their own, and are not named after the file.
    PackedFile(std::filesystem::path path, BufferPtr content, bool isArchive)
        : TensorFile(std::move(path)), content_(std::move(content)), isArchive_(isArchive) {}

    /// Adds a member, whose name must be new.
    void place(Member member, const Packing& packing);

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override;

private:
    BufferPtr content_;
    bool isArchive_;
    std::vector<Packing> packings_;
};

}  // namespace stridescope::io
