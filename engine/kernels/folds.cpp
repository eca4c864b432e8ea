#include "engine/kernels/folds.h"

#include <limits>

#include "engine/kernels/combiners.h"

namespace stridescope::kernels {

Scalar identityOf(Op combiner, DType type) {
    if (combiner == Op::Add || combiner == Op::Multiply) return Scalar(combiner == Op::Add ? 0 : 1).as(type);
    Scalar identity;
    withCombiner(combiner, type, [&]<typename T>(auto op, T) {
        using Limits = std::numeric_limits<T>;
        const T highest = Limits::has_infinity ? Limits::infinity() : type == DType::Bool ? 1 : Limits::max();
        const T value = op == Op::Minimum ? highest : Limits::has_infinity ? -highest : Limits::min();
        identity = Scalar(type, &value);
    });
    return identity;
}

void scanColumns(Op combiner, DType type, const void* cells, Index rows, Index width, void* totals, void* out) {
    withCombiner(combiner, type, [=]<typename T>(auto op, T) {
        const T* in = static_cast<const T*>(cells);
        T* const results = static_cast<T*>(out);
        T* const last = static_cast<T*>(totals);
        for (Index k = 0; k < width; ++k) results[k] = combined<op, T>(last[k], in[k]);
        for (Index k = width; k < rows * width; ++k) results[k] = combined<op, T>(results[k - width], in[k]);
        for (Index k = 0; k < width; ++k) last[k] = results[(rows - 1) * width + k];
    });
}

}  // namespace stridescope::kernels
