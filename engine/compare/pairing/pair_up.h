#pragma once

#include "engine/compare/tensor_set.h"

namespace stridescope {

/// Pairs two sets by the rules: by name, and what that leaves over by values if the rules say so. That reads each
/// tensor a few times and compares only small signatures. A tensor that cannot be read pairs by name or not at all,
/// so it fails only if it is cancelled.
Result<Pairing> pairUp(const TensorSet& references, const TensorSet& suspects, const PairingRules& rules,
                       RunControl& control, const TensorProgress& progress = {});

/// Says how the pairs were found: "All tensors were paired by their values." Empty if there are none.
std::string pairingText(const Pairing& pairing);

/// Names tensors of one set that are equal: "embed and lm_head are equal."
std::string equalTensorsText(const TensorSet& set, const std::vector<std::size_t>& group);

}  // namespace stridescope
