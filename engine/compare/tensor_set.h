#pragma once

#include <array>
#include <functional>

#include "engine/compare/pairing.h"
#include "engine/io/tensor_file.h"

namespace stridescope {

/// One side of a comparison: named tensors, each loaded when it is compared. Any thread may use it.
struct TensorSet {
    std::vector<std::string> names;
    std::vector<Shape> shapes;
    std::function<Result<Tensor>(std::size_t position, RunControl&)> load;

    static TensorSet of(const io::TensorFilePtr& file, int workers);
    static TensorSet of(std::string name, Result<Tensor> tensor);

    Result<HeldTensor> hold(std::size_t position, RunControl& control) const;
    Result<HeldTensor> hold(std::size_t position, const PairedView& view, RunControl& control) const;

    /// Names the first few of these tensors: "a, b, c and 12 more".
    std::string namesText(const std::vector<std::size_t>& positions) const;
};

/// Loads what a pair compares: its view of the reference, and its view of the suspect.
Result<std::array<HeldTensor, 2>> holdPair(const TensorSet& references, const TensorSet& suspects,
                                           const Pairing::Pair& pair, RunControl& control);

/// Reports how many of its tensors a long job has finished, on the job's thread. May be empty.
using TensorProgress = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace stridescope
