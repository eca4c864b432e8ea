#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/ops/materialize.h"

/// Files of tensors. Every failure's message names the file and the cause.
namespace stridescope::io {

/// One tensor of a file, as the headers describe it.
struct Member {
    std::string name;
    DType dtype = DType::Float32;
    Shape shape;
    /// Why it cannot be loaded. The other members are not affected.
    std::optional<Failure> failure;
    /// What the reader had to guess, as a sentence; else empty.
    std::string assumption;
};

class TensorFile {
public:
    /// Reads headers only. The format follows from the content.
    static Result<std::shared_ptr<const TensorFile>> open(const std::filesystem::path& path);

    virtual ~TensorFile() = default;

    /// In the file's own order.
    virtual const std::vector<Member>& members() const = 0;

    /// Mapped, if the values lie uncompressed in the file. Each call gives a storage of its own. Any thread may call.
    virtual Result<Tensor> load(std::size_t member, int workers, RunControl& control) const = 0;
};

struct NamedTensor {
    std::string name;
    HeldTensor held;
};

/// Writes their logical values in the format of the path's extension. The file is replaced whole or not at all.
Status saveTensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors, RunControl& control);

}  // namespace stridescope::io
