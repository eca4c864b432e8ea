#pragma once

#include "engine/io/optional/hdf5_dataset.h"

/// MATLAB's files of version 7.3 are HDF5 files, with reversed axes and with attributes that say what a dataset means.
namespace stridescope::io::hdf5 {

/// Describes a dataset as the variable that MATLAB saved: with its own shape, in column-major order.
Result<Dataset> describeMatlabVariable(hid_t dataset, Index fileBytes);

/// Whether a group holds the parts of one sparse matrix.
bool isSparseMatrix(hid_t group);

}  // namespace stridescope::io::hdf5
