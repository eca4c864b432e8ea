#include <cstring>
#include <stdexcept>
#include <utility>

#include "engine/core/scalar.h"
#include "engine/kernels/loops.h"

namespace stridescope::kernels {
namespace {

/// Whether the result is the input: the floor of an integer, the size of one that has no sign.
bool changesNothing(Op op, DType dtype) {
    if (isFloat(dtype) || isComplex(dtype)) return false;
    return op == Op::Floor || op == Op::Ceil || op == Op::Round || op == Op::Trunc ||
           ((op == Op::Abs || op == Op::Relu) && kindOf(dtype) != DTypeKind::Signed);
}

/// Whether it asks of integers what only a float can be.
bool isConstant(Op op, DType dtype) {
    return (op == Op::IsNan || op == Op::IsInf || op == Op::IsFinite) && !isFloat(dtype);
}

Loop findLoop(Op op, DType type) {
    if (const Loop& loop = arithmeticLoop(op, type)) return loop;
    if (const Loop& loop = mathLoop(op, type)) return loop;
    if (const Loop loop = isComplex(type) ? complexLoop(op, type) : scalarLoop(op, type)) return loop;
    throw std::logic_error("no kernel has this operation for " + std::string(nameOf(type)));
}

/// Whether the operation is a float's power and every exponent is 2, as in `x ** 2`.
bool onlySquares(Op op, DType type, std::span<const void* const> inputs, Index count) {
    if (op != Op::Power || !isFloat(type)) return false;
    const auto* exponents = static_cast<const std::byte*>(inputs[1]);
    return Scalar(type, exponents).toDouble() == 2 &&
           std::memcmp(exponents, exponents + sizeOf(type), (count - 1) * sizeOf(type)) == 0;
}

bool holdsBetween(Op comparison, std::int64_t left, std::uint64_t right) {
    switch (comparison) {
        case Op::Less: return std::cmp_less(left, right);
        case Op::LessEqual: return std::cmp_less_equal(left, right);
        case Op::Greater: return std::cmp_greater(left, right);
        case Op::GreaterEqual: return std::cmp_greater_equal(left, right);
        case Op::Equal: return std::cmp_equal(left, right);
        default: return std::cmp_not_equal(left, right);
    }
}

}  // namespace

DType computeTypeOf(Op op, DType dtype) {
    if (op == Op::Select || changesNothing(op, dtype) || isConstant(op, dtype)) return dtype;
    const bool lacksByteKernel = op == Op::FloorDivide || op == Op::Remainder || op == Op::Fmod || op == Op::Power ||
                                 op == Op::ShiftLeft || op == Op::ShiftRight || op == Op::Sign || op == Op::Square;
    switch (dtype) {
        case DType::Bool: return lacksByteKernel ? DType::Int32 : dtype;
        case DType::UInt8: return lacksByteKernel || op == Op::Multiply ? DType::Int32 : dtype;
        case DType::Int8:
        case DType::Int16:
        case DType::UInt16: return DType::Int32;
        case DType::UInt32: return DType::Int64;
        default: return isFloat(dtype) && sizeOf(dtype) < 4 ? DType::Float32 : dtype;
    }
}

void apply(Op op, DType type, std::span<const void* const> inputs, void* out, Index count) {
    if (count == 0) return;
    if (op == Op::Greater || op == Op::GreaterEqual) {
        const std::array swapped{inputs[1], inputs[0]};
        runLoop(findLoop(op == Op::Greater ? Op::Less : Op::LessEqual, type), swapped.data(), out, count);
    } else if (op == Op::Square || onlySquares(op, type, inputs, count)) {
        const std::array twice{inputs[0], inputs[0]};
        runLoop(findLoop(Op::Multiply, type), twice.data(), out, count);
    } else if (changesNothing(op, type)) {
        std::memcpy(out, inputs[0], count * sizeOf(type));
    } else if (isConstant(op, type)) {
        std::memset(out, op == Op::IsFinite ? 1 : 0, count);
    } else {
        runLoop(findLoop(op, type), inputs.data(), out, count);
    }
}

void compareSignedWithUnsigned(Op comparison, const void* signedInput, const void* unsignedInput, void* out,
                               Index count) {
    const auto* left = static_cast<const std::int64_t*>(signedInput);
    const auto* right = static_cast<const std::uint64_t*>(unsignedInput);
    for (Index i = 0; i < count; ++i) static_cast<bool*>(out)[i] = holdsBetween(comparison, left[i], right[i]);
}

}  // namespace stridescope::kernels
