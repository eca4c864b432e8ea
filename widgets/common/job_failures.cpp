#include "widgets/common/job_failures.h"

#include <new>
#include <stdexcept>

namespace stridescope {

Failure failureOfThrow(const std::exception& thrown) {
    if (dynamic_cast<const std::bad_alloc*>(&thrown) || dynamic_cast<const std::length_error*>(&thrown))
        return {FailureKind::CapacityExceeded, "The memory ran out."};
    return {FailureKind::InvalidArgument, fmt::format("The system refused: {}.", thrown.what())};
}

JobFailures& JobFailures::instance() {
    static JobFailures failures;
    return failures;
}

}  // namespace stridescope
