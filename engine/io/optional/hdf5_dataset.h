#pragma once

#include "engine/io/optional/hdf5_types.h"

namespace stridescope::io::hdf5 {

/// A dataset, as its header describes it. Failures give only the cause.
struct Dataset {
    Member member;
    Packing packing;
    /// Whether the values lie in the file as they are loaded. If not, `readValues` has to read them.
    bool isMapped = false;
    /// The extents in the file, without the axes that its type adds, and those of a chunk. Unchunked, a chunk is a
    /// cell.
    Shape extents;
    Shape chunk;
    /// Whether libhdf5 converts the cells to the member's dtype.
    bool isConverted = false;
};

/// Describes an open dataset, but for its name. It fails unless all that loading needs is in this file.
Result<Dataset> describeDataset(hid_t dataset, Index fileBytes);

/// Fills `values` from the dataset with the member's name, block by block. It takes the lock for each.
Status readValues(hid_t file, const Dataset& dataset, std::span<std::byte> values, RunControl& control);

}  // namespace stridescope::io::hdf5
