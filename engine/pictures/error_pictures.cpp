#include "engine/pictures/error_pictures.h"

#include "engine/compare/derived_tensors.h"
#include "engine/ops/copy.h"
#include "engine/ops/given.h"
#include "engine/ops/pointwise.h"
#include "engine/pictures/value_sample.h"

namespace stridescope {
namespace {

using kernels::Op;

Result<Tensor> withNumber(Op op, const Tensor& tensor, double number) {
    const Tensor operand = TRY(ops::plainNumber(Scalar(number)));
    return ops::pointwise(op, {tensor, operand});
}

/// Floats become float64, in which Tolerance::agree decides.
Result<Tensor> asCompared(const Tensor& tensor) {
    return isFloat(tensor.dtype) ? ops::cast(tensor, DType::Float64) : tensor;
}

Result<Tensor> agreementOf(const Tensor& a, const Tensor& b, const Tolerance& tolerance) {
    const Tensor error = TRY(ops::cast(TRY(errorTensorOf(a, b)), DType::Float64));
    const Tensor magnitude = TRY(ops::pointwise(Op::Abs, {isComplex(a.dtype) ? a : TRY(ops::cast(a, DType::Float64))}));
    const Tensor relative = TRY(withNumber(Op::Multiply, magnitude, tolerance.relative));
    const Tensor bound = TRY(withNumber(Op::Add, relative, tolerance.absolute));
    const Tensor isWithin = TRY(ops::pointwise(Op::LessEqual, {error, bound}));
    const Tensor isFinite = TRY(withNumber(Op::Less, error, HUGE_VAL));
    const Tensor isClose = TRY(ops::pointwise(Op::And, {isWithin, isFinite}));
    const Tensor isSame = TRY(withNumber(Op::Equal, error, 0));
    return ops::pointwise(Op::Or, {isClose, isSame});
}

Result<Tensor> masksOf(const Tensor& a, const Tensor& b, const Tensor& error) {
    constexpr Index kSampled = 1024;
    const Tensor isLowInA = TRY(withNumber(Op::LessEqual, a, ValueSample::scattered(a, kSampled).maskLevel()));
    const Tensor isLowInB = TRY(withNumber(Op::LessEqual, b, ValueSample::scattered(b, kSampled).maskLevel()));
    const Tensor areLow = TRY(ops::pointwise(Op::And, {isLowInA, isLowInB}));
    const Tensor areAlike = TRY(withNumber(Op::Less, error, HUGE_VAL));
    return ops::pointwise(Op::And, {areLow, areAlike});
}

}  // namespace

Result<ErrorPictures> ErrorPictures::of(const Tensor& reference, const Tensor& suspect, const Tolerance& tolerance) {
    const Tensor a = TRY(asCompared(ops::gathered(reference)));
    const Tensor b = TRY(asCompared(ops::gathered(suspect)));
    const Tensor agrees = TRY(agreementOf(a, b, tolerance));
    const Tensor error = TRY(errorTensorOf(reference, suspect));
    const Tensor differs = TRY(withNumber(Op::Equal, TRY(ops::cast(agrees, DType::Float32)), 0));
    const Tensor mismatches = TRY(ops::cast(differs, DType::Float16));
    if (!isFloat(a.dtype) || !isFloat(b.dtype)) return ErrorPictures{error, mismatches};

    const Tensor isMasked = TRY(masksOf(a, b, error));
    const Tensor isMaskedAlike = TRY(ops::pointwise(Op::And, {isMasked, agrees}));
    const Tensor mask = TRY(ops::plainNumber(Scalar(-HUGE_VAL)));
    const Tensor maskedError = TRY(ops::select(isMasked, mask, error));
    const Tensor maskedMismatches = TRY(ops::select(isMaskedAlike, mask, mismatches));
    return ErrorPictures{maskedError, maskedMismatches};
}

}  // namespace stridescope
