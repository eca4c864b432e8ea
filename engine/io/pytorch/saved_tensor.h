#pragma once

#include <optional>
#include <string>

#include "engine/core/dtype.h"
#include "engine/core/layout.h"
#include "engine/io/pytorch/pickle.h"

/// What the pickle of a checkpoint says about a tensor and its storage. Messages give the cause only.
namespace stridescope::io::pytorch {

/// One of PyTorch's dtypes.
struct TorchType {
    std::string_view name;
    int size = 1;
    /// What it loads as. Empty if it is not read.
    std::optional<DType> dtype;
};

struct SavedStorage {
    /// Names its bytes within the file.
    std::string_view key;
    TorchType type;
    Index count = 0;
    /// Old versions could save a part of a storage as a storage. It begins this many elements in.
    Index offset = 0;
};

struct SavedTensor {
    SavedStorage storage;
    TorchType type;
    /// Over the whole storage. It has passed the limits, but may still leave the storage.
    Layout layout;
    /// PyTorch conjugates and negates lazily, and saves the storage as it was.
    bool isConjugated = false;
    bool isNegated = false;
    /// For a quantised tensor, a sentence that says what its integers stand for.
    std::string quantisation;
};

/// Reads a reference to a storage, which is a Persistent object.
Result<SavedStorage> savedStorageOf(const pickle::Object& reference);

/// Reads what `visitTensors` found. It fails with UnsupportedDtype for a kind of tensor that is not read.
Result<SavedTensor> savedTensorOf(const pickle::Object& found);

}  // namespace stridescope::io::pytorch
