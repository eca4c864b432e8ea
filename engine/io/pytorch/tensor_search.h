#pragma once

#include <functional>
#include <string>

#include "engine/io/pytorch/pickle.h"

namespace stridescope::io::pytorch {

/// Is given a tensor's name, and the call of one of PyTorch's `_rebuild` functions that would make it, or a bare
/// storage.
using TensorVisitor = std::function<Status(const std::string& name, const pickle::Object& tensor)>;

/// Visits the tensors of a checkpoint in the order in which they were saved. A name is the keys, positions and
/// attributes on the way, joined by dots; those of a module are as in its `state_dict`. Two tensors may get the same
/// name.
///
/// What a container or a module holds is visited under each name that leads to it, but never from within itself. Any
/// other object is searched only the first time that it is met.
Status visitTensors(const pickle::Value& root, const RunControl& control, const TensorVisitor& visit);

}  // namespace stridescope::io::pytorch
