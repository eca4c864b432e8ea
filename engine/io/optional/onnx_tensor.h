#pragma once

#include <optional>
#include <string_view>

#include "engine/execution/run_control.h"
#include "engine/io/optional/onnx_types.h"

/// One tensor of an ONNX file, as a TensorProto or an attribute of a Constant describes it. Its views are of the file.
namespace stridescope::io::onnx {

/// Raw bytes in another file.
struct ExternalData {
    std::string_view location;
    Index offset = 0;
    std::optional<Index> length;
};

struct StoredTensor {
    std::string_view name;
    /// Why it cannot be loaded, with the cause only. If it is set, only the name is sure to be.
    std::optional<Failure> failure;
    const CellType* type = nullptr;
    Shape shape;

    /// The values are in another file, or raw bytes of the right size, or else listed by the fields of `message` that
    /// have `listTag`.
    std::optional<ExternalData> external;
    std::optional<std::string_view> raw;
    std::string_view message;
    std::uint32_t listTag = 0;

    Index rawBytes() const;
};

/// These read no values, so a list of varints that has the wrong length shows only in `readList`.
StoredTensor parseTensor(std::string_view message);
StoredTensor parseSparseTensor(std::string_view message);
/// Parses an attribute of a Constant node. Returns nothing if it holds no value. The caller sets the name.
std::optional<StoredTensor> parseConstant(std::string_view attribute);

/// Converts listed values to raw bytes, of which `raw` has room for exactly `rawBytes()`.
Status readList(const StoredTensor& tensor, std::span<std::byte> raw, const RunControl& control);

}  // namespace stridescope::io::onnx
