#pragma once

#include "engine/io/optional/hdf5_library.h"
#include "engine/io/packed_array.h"

namespace stridescope::io::hdf5 {

/// What the type of a dataset loads as.
struct CellType {
    DType dtype = DType::UInt8;
    bool isBigEndian = false;
    /// The axes that a type of arrays adds.
    Shape inner;
    /// Set for an integer of an unusual width, such as "int12", which libhdf5 has to convert.
    std::string storedType;
    /// Whether the file gives only the size of a cell, as for a bfloat16 that h5py wrote. `dtype` has that size.
    bool isOpaque = false;
};

/// Fails with UnsupportedDtype for a type that holds no numbers.
Result<CellType> cellTypeOf(hid_t type);

/// Makes the failure for what a file may well hold, but that is not read. `what` is the subject of the sentence.
Failed notRead(std::string_view what);

}  // namespace stridescope::io::hdf5
