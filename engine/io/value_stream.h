#pragma once

#include <cstdio>
#include <string>

#include "engine/ops/materialize.h"

namespace stridescope::io {

/// Produces the bytes of a file block by block: a header, and then a tensor's cells in row-major order.
class ValueStream {
public:
    /// The tensor and the control must outlive it. The control advances by cells.
    ValueStream(std::string header, const HeldTensor& held, DType written, RunControl& control)
        : header_(std::move(header)), held_(held), written_(written), reader_(held.reader()), control_(control) {}

    /// Returns the next block, which is valid until the next call, and empty at the end.
    Result<std::string_view> next();

    /// Writes all remaining blocks. It stops early at an error of the stream, which the stream's owner reports.
    Status writeTo(std::FILE* out);

private:
    std::string header_;
    bool isHeaderDone_ = false;
    const HeldTensor& held_;
    DType written_;
    BlockReader reader_;
    RunControl& control_;
    Index done_ = 0;
};

}  // namespace stridescope::io
