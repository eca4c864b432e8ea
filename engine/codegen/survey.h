#pragma once

#include <set>

#include "engine/worksheet/evaluation.h"

namespace stridescope::python {

bool hasNegativeStride(const Tensor& tensor);

/// What a whole worksheet does with each storage. Code spells out layouts and copies only where some line can tell.
class Survey {
public:
    explicit Survey(const Evaluation& evaluation);

    bool hasWrites() const { return !written_.empty(); }
    bool isWritten(const Tensor& tensor) const { return written_.contains(tensor.storageId()); }
    /// Some line depends on the order in which this storage holds its cells.
    bool showsLayout(const Tensor& tensor) const { return asksForStrides_ || laidOut_.contains(tensor.storageId()); }
    /// Some view of this storage has a negative stride, which PyTorch can only copy.
    bool isFlipped(const Tensor& tensor) const { return flipped_.contains(tensor.storageId()); }
    /// It is flipped, and such copies would not do: it is written, or seen through `as_strided`.
    bool needsHandle(const Tensor& tensor) const {
        return isFlipped(tensor) && (isWritten(tensor) || restrided_.contains(tensor.storageId()));
    }

private:
    void noteLayoutsShownBy(const Operation& operation);

    std::set<StorageId> written_;
    std::set<StorageId> laidOut_;
    std::set<StorageId> flipped_;
    std::set<StorageId> restrided_;
    bool asksForStrides_ = false;
};

}  // namespace stridescope::python
