#pragma once

#include "engine/io/tensor_file.h"
#include "engine/statistics/statistics.h"

namespace stridescope {

/// Holds the member, or a part of it, only for as long as its pass takes.
inline Result<Statistics> statisticsOf(const io::TensorFile& file, std::size_t member, int workers,
                                       RunControl& control) {
    Statistics whole;
    TRY(file.loadInParts(member, workers, control, [&](const Tensor& part) -> Status {
        whole = combined(whole, TRY(statisticsOf(TRY(hold(part, control)), control)));
        return {};
    }));
    return whole;
}

}  // namespace stridescope
