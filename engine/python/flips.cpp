#include "engine/python/flips.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/ops/node.h"

namespace stridescope::python {

bool hasNegativeStride(const Tensor& tensor) {
    return std::ranges::any_of(tensor.layout.strides, [](Index stride) { return stride < 0; });
}

Term torchFlip(const Term& x, std::string_view axes, DType dtype) {
    if (!isWideUnsigned(dtype) && !isFloat8(dtype)) return x.method("flip", axes);
    return x.then(fmt::format(".view(torch.int{}).flip({}).view(torch.{})", 8 * sizeOf(dtype), axes, nameOf(dtype)));
}

Term flippedLike(const Term& term, const Tensor& view) {
    std::vector<Index> axes;
    for (int axis = 0; axis < view.rank(); ++axis) {
        if (view.layout.strides[axis] < 0) axes.push_back(axis);
    }
    return axes.empty() ? term : torchFlip(term, looseIntegers(axes), view.dtype);
}

Term unflippedView(Writer& writer, const Tensor& view) {
    Term storage{writer.survey().handles.at(view.storageId()), {view}};
    if (view.dtype != view.node->dtype())
        storage = storage.then(
            fmt::format(".as_strided(({},), (1,)).view({})", view.node->count(), writer.dtype(view.dtype)));
    Strides forwards = view.layout.strides;
    for (Index& stride : forwards) stride = std::abs(stride);
    return storage.then(fmt::format(".as_strided({}, {}, {})", tupleText(view.shape()), tupleText(forwards),
                                    view.count() == 0 ? 0 : view.layout.reach().lowest));
}

Term viewFromHandle(Writer& writer, const Tensor& view) {
    return flippedLike(unflippedView(writer, view), view);
}

}  // namespace stridescope::python
