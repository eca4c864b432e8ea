#pragma once

#include "engine/compare/pairing/signature.h"
#include "engine/compare/tensor_set.h"

/// Finds which tensors of two sets are alike, and under which views.
namespace stridescope::pairing {

using Positions = std::vector<std::size_t>;

/// A set with the signature of each tensor that can be read.
struct SignedSet {
    const TensorSet* set = nullptr;
    std::vector<std::optional<Signature>> signatures;

    const Shape& shapeOf(std::size_t position) const { return set->shapes[position]; }
};

/// Some tensors of one side.
struct Members {
    const SignedSet& side;
    Positions positions;
};

/// A view of the tensor at `viewed` resembles the tensor at `target` of the other side.
struct Likeness {
    double distance = 0;
    std::size_t viewed = 0;
    std::size_t target = 0;
    std::shared_ptr<const PairedView> view;
};

enum class Viewing { Wholes, Interleaved, Parts };

/// Tries each view of each viewed tensor that has the shape of a target. Samples rule out most views at once; each
/// of the rest takes one pass, and is listed with the targets that are nearest. `onTensor` is called after each tensor.
Result<std::vector<Likeness>> likenessesOf(const Members& viewed, const Members& targets, Viewing viewing,
                                           RunControl& control, const std::function<void()>& onTensor);

/// Finds the moves, of any kind that the diagnosis knows, that put a suspect with the reference's values in order.
Result<std::optional<Moves>> movesThatOrder(const HeldTensor& reference, const HeldTensor& suspect,
                                            const Signature& ofReference, RunControl& control);

/// Groups the tensors of a set that have the same shape and cells.
Result<Pairing::Groups> equalTensorsOf(const SignedSet& side, RunControl& control);

}  // namespace stridescope::pairing
