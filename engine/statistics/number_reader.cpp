#include "engine/statistics/number_reader.h"

#include <array>

#include "engine/kernels/kernels.h"

namespace stridescope {

DType realTypeOf(DType dtype) {
    if (dtype == DType::Int64 || dtype == DType::UInt64) return dtype;
    return sizeOf(dtype) <= 2 || dtype == DType::Float32 ? DType::Float32 : DType::Float64;
}

const void* NumberReader::readReal(DType type, Index first, Index count) {
    if (!isComplex(dtype_)) return reader_.readAs(type, first, count);
    const std::array inputs{reader_.readAs(DType::Complex128, first, count)};
    void* magnitudes = scratch_.reserve(count * sizeOf(DType::Float64));
    kernels::apply(kernels::Op::Abs, DType::Complex128, inputs, magnitudes, count);
    return magnitudes;
}

}  // namespace stridescope
