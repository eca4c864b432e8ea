#pragma once

#include <string>
#include <variant>
#include <vector>

#include "engine/ops/tensor.h"

namespace stridescope {

__extension__ using WideInteger = __int128;

struct None {};
struct Ellipsis {};

/// start:stop:step, as Python has it.
struct SliceValue {
    std::optional<Index> start;
    std::optional<Index> stop;
    std::optional<Index> step;
};

struct Value;
/// A tuple or a list. Its items are shared, so that `t = (t, t)` again and again costs nothing.
struct Sequence {
    std::shared_ptr<const std::vector<Value>> items;
    bool isList = false;
    /// How deep it nests: 1 if it holds no other sequence.
    int depth = 1;
};

/// The value of an expression. A Scalar is a plain number: a bool, an int64, a uint64 past that, or a float64.
struct Value {
    std::variant<None, Scalar, Tensor, Sequence, std::string, DType, SliceValue, Ellipsis> content;
    /// The exact value of an integer past 64 bits, whose Scalar is a rounded float64.
    std::optional<WideInteger> wideInteger;

    template <typename T>
    const T* as() const {
        return std::get_if<T>(&content);
    }

    static Value tuple(std::vector<Value> items, bool isList = false);
    static Value tupleOf(const std::vector<Index>& numbers);

    /// The value as Python would print it, cut short if long. A tensor is its dtype and shape: "float32 (2, 3)".
    std::string text() const;
    /// Its kind, for messages: "a tensor", "a string".
    std::string_view kindName() const;
};

}  // namespace stridescope
