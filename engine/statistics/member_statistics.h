#pragma once

#include "engine/io/tensor_file.h"
#include "engine/statistics/statistics.h"

namespace stridescope {

/// Loads the member for as long as the pass takes.
inline Result<Statistics> statisticsOf(const io::TensorFile& file, std::size_t member, int workers,
                                       RunControl& control) {
    const Tensor tensor = TRY(file.load(member, workers, control));
    return statisticsOf(TRY(hold(tensor, control)), control);
}

}  // namespace stridescope
