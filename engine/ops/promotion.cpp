#include "engine/ops/promotion.h"

#include <algorithm>
#include <cmath>

#include "engine/ops/given.h"

namespace stridescope::ops {
namespace {

/// 0 for bool, 1 for integers, 2 for floats and 3 for complex numbers.
int categoryOf(DType dtype) {
    return dtype == DType::Bool ? 0 : isInteger(dtype) ? 1 : isFloat(dtype) ? 2 : 3;
}

DType larger(DType left, DType right) {
    return sizeOf(right) > sizeOf(left) ? right : left;
}

/// The narrowest of NumPy's floats that an integer dtype goes into.
DType floatFor(DType dtype) {
    if (isFloat(dtype)) return dtype;
    return sizeOf(dtype) == 1 ? DType::Float16 : sizeOf(dtype) == 2 ? DType::Float32 : DType::Float64;
}

DType signedAbove(DType unsignedType) {
    switch (unsignedType) {
        case DType::UInt8: return DType::Int16;
        case DType::UInt16: return DType::Int32;
        case DType::UInt32: return DType::Int64;
        default: return DType::Float64;
    }
}

}  // namespace

DType promoted(DType left, DType right, Dialect typing) {
    if (isFloat8(left)) left = DType::Float32;
    if (isFloat8(right)) right = DType::Float32;
    if (categoryOf(left) > categoryOf(right)) std::swap(left, right);
    if (left == right || left == DType::Bool) return right;
    if (typing == Dialect::Torch && isInteger(left) && !isInteger(right)) return right;
    if (isComplex(right)) return isComplex(left) ? DType::Complex128 : right;
    if (isFloat(right)) {
        if (right == DType::BFloat16 && sizeOf(left) == 1) return right;
        const auto counted = [](DType dtype) { return dtype == DType::BFloat16 ? DType::Float32 : floatFor(dtype); };
        return larger(counted(left), counted(right));
    }
    if (kindOf(left) == kindOf(right)) return larger(left, right);
    return kindOf(left) == DTypeKind::Unsigned ? larger(signedAbove(left), right) : larger(signedAbove(right), left);
}

DType commonType(std::span<const Tensor> operands, Dialect typing) {
    DType ofTensors = DType::Bool;
    DType ofRank0 = DType::Bool;
    DType ofNumbers = DType::Bool;
    for (const Tensor& operand : operands) {
        if (!operand.isPlainNumber) {
            DType& common = typing == Dialect::Torch && operand.rank() == 0 ? ofRank0 : ofTensors;
            common = promoted(common, operand.dtype, typing);
        } else if (categoryOf(operand.dtype) > categoryOf(ofNumbers) ||
                   (operand.dtype == DType::UInt64 && isInteger(ofNumbers))) {
            ofNumbers = operand.dtype;
        }
    }
    if (categoryOf(ofRank0) > categoryOf(ofTensors)) ofTensors = ofRank0;
    if (categoryOf(ofNumbers) <= categoryOf(ofTensors)) return ofTensors;
    const bool hasTensor = !std::ranges::all_of(operands, &Tensor::isPlainNumber);
    return typing == Dialect::Torch && isFloat(ofNumbers) && hasTensor ? DType::Float32 : ofNumbers;
}

Result<Signature> signatureOf(kernels::Op op, DType common, Dialect dialect) {
    using enum kernels::Typing;
    const auto in = [](DType dtype) { return Signature{dtype, dtype}; };
    const kernels::Typing typing = traitsOf(op).typing;
    if (dialect == Dialect::Torch && !isFloat(common) && !isComplex(common)) {
        if (typing >= IntegersAsSmallestFloat) return in(DType::Float32);
        if (typing == BoolsAsInt8 && common == DType::Bool)
            return in(op == kernels::Op::Square ? DType::Int64 : common);
    }
    if (isComplex(common) && typing != Component) {
        return fail(FailureKind::TypeMismatch, "{} does not take {}. Take abs, real or imag of it first.", nameOf(op),
                    nameOf(common));
    }
    switch (typing) {
        case Same: break;
        case NoBools:
            if (common != DType::Bool) break;
            return fail(FailureKind::TypeMismatch, "Bools have no minus. Use {}, or astype an integer.",
                        op == kernels::Op::Negate ? "~" : "^");
        case Logical: return in(DType::Bool);
        case Integers:
            if (isFloat(common))
                return fail(FailureKind::TypeMismatch, "A shift takes integers, not {}.", nameOf(common));
            return in(common == DType::Bool ? DType::Int8 : common);
        case NoFloats:
            if (!isFloat(common)) break;
            return fail(
                FailureKind::TypeMismatch,
                "& | ^ and ~ take bools and integers, not {}. To combine comparisons, bracket them: (a > 0) & (b > 0).",
                nameOf(common));
        case Predicate: return Signature{common, DType::Bool};
        case Component: return Signature{common, componentOf(common)};
        case BoolsAsInt8: return in(common == DType::Bool ? DType::Int8 : common);
        case IntegersAsSmallestFloat: return in(floatFor(common));
        case IntegersAsFloat32: return in(isFloat(common) ? common : DType::Float32);
        case IntegersAsFloat64: return in(isFloat(common) ? common : DType::Float64);
    }
    return in(common);
}

bool fitsIn(const Scalar& number, DType dtype) {
    if (!isInteger(dtype)) return true;
    const Scalar inside = number.as(dtype);
    if (isFloat(number.dtype()))
        return inside.toDouble() == std::trunc(number.toDouble()) && std::abs(number.toDouble()) < 0x1p64;
    return inside.as(number.dtype()) == number && (inside.toDouble() < 0) == (number.toDouble() < 0);
}

Result<Scalar> adapted(const Scalar& number, DType dtype) {
    if (fitsIn(number, dtype)) return number.as(dtype);
    return fail(FailureKind::InvalidArgument, "The number {} does not fit in {}. Widen the tensor with astype first.",
                number.text(), nameOf(dtype));
}

Scalar numberIn(const Tensor& plain) {
    return *cellAtAddress(plain, 0).value;
}

Status adaptNumbers(std::span<Tensor> operands, DType dtype) {
    for (Tensor& operand : operands) {
        if (operand.isPlainNumber && operand.dtype != dtype)
            operand = TRY(plainNumber(TRY(adapted(numberIn(operand), dtype))));
    }
    return {};
}

bool castsInPlace(DType from, DType to, Dialect typing) {
    const bool losesSign = kindOf(from) == DTypeKind::Signed && kindOf(to) == DTypeKind::Unsigned;
    return categoryOf(from) <= categoryOf(to) && (typing == Dialect::Torch || !losesSign);
}

}  // namespace stridescope::ops
