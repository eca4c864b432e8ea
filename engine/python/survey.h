#pragma once

#include <map>
#include <set>

#include "engine/ops/tensor.h"

namespace stridescope::python {

/// What a whole worksheet does with each storage. The code forces a layout or a copy only where some line would see
/// the difference.
struct Survey {
    /// Every name that the worksheet binds.
    std::set<std::string> names;
    std::set<StorageId> written;
    /// Some line depends on the order in which these hold their cells.
    std::set<StorageId> laidOut;
    /// Some line asks for strides, so every storage counts as laid out.
    bool asksForStrides = false;
    /// These have a view with a negative stride, which PyTorch can only copy. Empty for NumPy.
    std::set<StorageId> flipped;
    /// The variables that keep the flipped storages for which such copies would not do: those that are written, or
    /// seen through `as_strided`.
    std::map<StorageId, std::string> handles;

    bool isWritten(const Tensor& tensor) const { return written.contains(tensor.storageId()); }
    bool showsLayout(const Tensor& tensor) const { return asksForStrides || laidOut.contains(tensor.storageId()); }
    bool isFlipped(const Tensor& tensor) const { return flipped.contains(tensor.storageId()); }
    bool hasHandle(const Tensor& tensor) const { return handles.contains(tensor.storageId()); }
};

}  // namespace stridescope::python
