#pragma once

#include <algorithm>
#include <array>
#include <string_view>

/// The pointwise operations that have kernels, and what the rest of the engine has to know about each.
namespace stridescope::kernels {

enum class Op {
    // Two inputs, and a result of their type.
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Maximum,
    Minimum,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Fmod,
    Atan2,
    Hypot,
    // Two inputs, and a bool result.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    // One input, and a result of its type.
    Negate,
    Invert,
    Abs,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tanh,
    Sigmoid,
    Relu,
    Silu,
    Gelu,
    Floor,
    Ceil,
    Round,
    Trunc,
    Sign,
    Square,
    Rsqrt,
    Reciprocal,
    Erf,
    Exp2,
    Expm1,
    Log2,
    Log10,
    Log1p,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    // One input, and a bool result.
    IsNan,
    IsInf,
    IsFinite,
    LogicalNot,
    // One complex input, and a result of its component's type. Abs takes one too.
    Real,
    Imag,
    // Value, lowest and highest, all of one type: minimum(highest, maximum(lowest, value)), so a tie keeps the value.
    Clamp,
    // A bool mask, yes and no. It copies bits, so it takes any dtype but a complex one. It must stay the last.
    Select,
};

/// Which dtypes an operation takes, and which it returns. `ops::signatureOf` applies these rules.
enum class Typing {
    /// Any real dtype, and returns the same.
    Same,
    NoBools,
    NoFloats,
    Integers,
    /// Any real dtype, which counts as true unless it is zero, and returns bool.
    Logical,
    /// Any real dtype, and returns bool.
    Predicate,
    /// Complex numbers too, and returns the dtype of one component.
    Component,
    // These compute in the dtype that they are given, with one exception each.
    BoolsAsInt8,
    IntegersAsSmallestFloat,
    IntegersAsFloat32,
    IntegersAsFloat64,
};

struct OpTraits {
    Op op;
    /// Also the name of the worksheet's function.
    std::string_view name;
    Typing typing = Typing::Same;
    /// A rough guess, good enough to decide whether threads pay.
    double nsPerCell = 0.08;
};

/// One row for each operation, in the order of the enumeration.
inline constexpr auto kOps = std::to_array<OpTraits>({
    {Op::Add, "add"},
    {Op::Subtract, "subtract", Typing::NoBools},
    {Op::Multiply, "multiply"},
    {Op::Divide, "divide", Typing::IntegersAsFloat64},
    {Op::FloorDivide, "floor_divide", Typing::BoolsAsInt8, 8},
    {Op::Remainder, "remainder", Typing::BoolsAsInt8, 8},
    {Op::Power, "power", Typing::BoolsAsInt8, 8},
    {Op::Maximum, "maximum"},
    {Op::Minimum, "minimum"},
    {Op::And, "bitwise_and", Typing::NoFloats},
    {Op::Or, "bitwise_or", Typing::NoFloats},
    {Op::Xor, "bitwise_xor", Typing::NoFloats},
    {Op::ShiftLeft, "left_shift", Typing::Integers, 1},
    {Op::ShiftRight, "right_shift", Typing::Integers, 1},
    {Op::Fmod, "fmod", Typing::BoolsAsInt8, 8},
    {Op::Atan2, "arctan2", Typing::IntegersAsSmallestFloat, 8},
    {Op::Hypot, "hypot", Typing::IntegersAsSmallestFloat, 8},
    {Op::Less, "less", Typing::Predicate},
    {Op::LessEqual, "less_equal", Typing::Predicate},
    {Op::Greater, "greater", Typing::Predicate},
    {Op::GreaterEqual, "greater_equal", Typing::Predicate},
    {Op::Equal, "equal", Typing::Predicate},
    {Op::NotEqual, "not_equal", Typing::Predicate},
    {Op::LogicalAnd, "logical_and", Typing::Logical},
    {Op::LogicalOr, "logical_or", Typing::Logical},
    {Op::LogicalXor, "logical_xor", Typing::Logical},
    {Op::Negate, "negative", Typing::NoBools},
    {Op::Invert, "invert", Typing::NoFloats},
    {Op::Abs, "abs", Typing::Component},
    {Op::Sqrt, "sqrt", Typing::IntegersAsSmallestFloat},
    {Op::Exp, "exp", Typing::IntegersAsSmallestFloat, 1},
    {Op::Log, "log", Typing::IntegersAsSmallestFloat, 1},
    {Op::Sin, "sin", Typing::IntegersAsSmallestFloat, 1},
    {Op::Cos, "cos", Typing::IntegersAsSmallestFloat, 1},
    {Op::Tanh, "tanh", Typing::IntegersAsSmallestFloat, 1},
    {Op::Sigmoid, "sigmoid", Typing::IntegersAsFloat32, 1},
    {Op::Relu, "relu"},
    {Op::Silu, "silu", Typing::IntegersAsFloat32, 1},
    {Op::Gelu, "gelu", Typing::IntegersAsFloat32, 1},
    {Op::Floor, "floor"},
    {Op::Ceil, "ceil"},
    {Op::Round, "round"},
    {Op::Trunc, "trunc"},
    {Op::Sign, "sign", Typing::Same, 1},
    {Op::Square, "square", Typing::BoolsAsInt8},
    {Op::Rsqrt, "rsqrt", Typing::IntegersAsFloat32},
    {Op::Reciprocal, "reciprocal", Typing::IntegersAsFloat32},
    {Op::Erf, "erf", Typing::IntegersAsFloat32, 8},
    {Op::Exp2, "exp2", Typing::IntegersAsSmallestFloat, 8},
    {Op::Expm1, "expm1", Typing::IntegersAsSmallestFloat, 8},
    {Op::Log2, "log2", Typing::IntegersAsSmallestFloat, 8},
    {Op::Log10, "log10", Typing::IntegersAsSmallestFloat, 8},
    {Op::Log1p, "log1p", Typing::IntegersAsSmallestFloat, 8},
    {Op::Tan, "tan", Typing::IntegersAsSmallestFloat, 8},
    {Op::Asin, "arcsin", Typing::IntegersAsSmallestFloat, 8},
    {Op::Acos, "arccos", Typing::IntegersAsSmallestFloat, 8},
    {Op::Atan, "arctan", Typing::IntegersAsSmallestFloat, 8},
    {Op::Sinh, "sinh", Typing::IntegersAsSmallestFloat, 8},
    {Op::Cosh, "cosh", Typing::IntegersAsSmallestFloat, 8},
    {Op::IsNan, "isnan", Typing::Predicate},
    {Op::IsInf, "isinf", Typing::Predicate},
    {Op::IsFinite, "isfinite", Typing::Predicate},
    {Op::LogicalNot, "logical_not", Typing::Logical},
    {Op::Real, "real", Typing::Component},
    {Op::Imag, "imag", Typing::Component},
    {Op::Clamp, "clamp"},
    {Op::Select, "select"},
});
static_assert(kOps.size() == static_cast<std::size_t>(Op::Select) + 1 &&
              std::ranges::is_sorted(kOps, {}, &OpTraits::op));

constexpr const OpTraits& traitsOf(Op op) {
    return kOps[static_cast<std::size_t>(op)];
}

constexpr bool isComparison(Op op) {
    return op >= Op::Less && op <= Op::NotEqual;
}

}  // namespace stridescope::kernels

namespace stridescope {

constexpr std::string_view nameOf(kernels::Op op) {
    return kernels::traitsOf(op).name;
}

}  // namespace stridescope
