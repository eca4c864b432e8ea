#pragma once

#include <span>

#include "engine/ops/views.h"
#include "engine/storage/reservation.h"
#include "engine/values/value.h"

/// Numbers, tuples and strings behave as in Python, except that an integer past 120 bits becomes a float and that
/// dividing by zero is a value, as it is for tensors.
namespace stridescope {

/// Returns a real cell as a plain number: a bool, an int64, a uint64 past that, or a float64.
Scalar plainNumberOf(const Scalar& cell);

/// Returns the value of a number that is written as `text`. An integer past 64 bits keeps its digits.
Value literalValue(const Scalar& number, std::string_view text);

/// Applies an operator to one or two values, none of them a tensor.
Result<Value> plainOperator(std::string_view sign, const Value& left, const Value* right);

/// Returns the position of a named tuple's field, if it has that one.
std::optional<Index> fieldOf(const Sequence& sequence, std::string_view field);

/// Collects a tuple or a list within the limits on its length, its depth and memory.
class SequenceBuilder {
public:
    /// Adds the items so many times over. What does not fit is refused before any of it is copied.
    Status add(std::span<const Value> items, Index times);
    Status add(Value item);

    Result<Value> finish(bool isList) &&;

private:
    Status admit(std::span<const Value> items, Index times);

    std::vector<Value> items_;
    int depth_ = 1;
    Reservation reservation_;
};

/// Makes a tuple or a list within those limits.
Result<Value> checkedSequence(std::vector<Value> items, bool isList);

/// The positions that an integer or a slice picks from so many, as the addresses of a layout.
Result<Layout> positionsOf(Index length, const Value& index);

/// Returns `sequence[index]`, for an integer or a slice.
Result<Value> itemOf(const Sequence& sequence, const Value& index);

/// Converts an integer or a bool. Anything else is a TypeMismatch, and a number past 2^63 - 1 an InvalidShape.
Result<Index> integerOf(const Value& value);

/// Converts an integer, a slice, None or `...` between the brackets after a tensor.
Result<ops::Subscript> subscriptOf(const Value& item);

/// Makes a tensor of nested lists of numbers. Unless a dtype is given, it is bool, int64 or `ofFloats`.
Result<Tensor> tensorOf(const Value& lists, std::optional<DType> dtype, int workers, DType ofFloats = DType::Float32);
}  // namespace stridescope
