#include "engine/python/flips.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/ops/node.h"
#include "engine/python/writer.h"

namespace stridescope::python {

bool hasNegativeStride(const Tensor& tensor) {
    return std::ranges::any_of(tensor.layout.strides, [](Index stride) { return stride < 0; });
}

Term torchFlip(const Term& x, std::string_view axes, DType dtype) {
    Term flipped =
        !isWideUnsigned(dtype) && !isFloat8(dtype)
            ? x.method("flip", axes)
            : x.then(fmt::format(".view(torch.int{}).flip({}).view(torch.{})", 8 * sizeOf(dtype), axes, nameOf(dtype)));
    flipped.isFlippedCopy = true;
    return flipped;
}

}  // namespace stridescope::python
