#pragma once

#include <vector>

#include "engine/io/optional/onnx_tensor.h"

namespace stridescope::io::onnx {

struct Listing {
    /// In the order of the file. Names may repeat, as in the two branches of an If.
    std::vector<StoredTensor> tensors;
    /// The first damage that was met. The walk goes on after the message that has it.
    std::optional<Failure> damage;
    bool isBareTensor = false;
};

/// Finds the tensors of a model: the initialisers and Constants of its graphs, subgraphs and functions. The content may
/// also be one bare TensorProto. Failures give only the cause.
Result<Listing> listTensors(std::string_view content, const RunControl& control);

}  // namespace stridescope::io::onnx
