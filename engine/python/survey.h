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
    /// The position of the last line that writes to each.
    std::map<StorageId, std::size_t> written;
    /// Some line depends on the order in which these hold their cells.
    std::set<StorageId> laidOut;
    /// Several loads give these, as the file ties their members.
    std::set<StorageId> tied;
    /// Some line asks for strides, so every storage counts as laid out.
    bool asksForStrides = false;

    bool isWritten(const Tensor& tensor) const { return written.contains(tensor.storageId()); }
    bool showsLayout(const Tensor& tensor) const { return asksForStrides || laidOut.contains(tensor.storageId()); }
    bool showsSharing(const Tensor& one, const Tensor& other) const {
        return isWritten(one) || isWritten(other) || showsLayout(other);
    }
};

}  // namespace stridescope::python
