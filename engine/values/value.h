#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/dialect.h"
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

/// A module, or something in one that is no value here, by its dotted name: "np", "F.relu", "torch.channels_last".
struct Symbol {
    std::string name;
};

struct Value;
/// A tuple or a list. Its items are shared, so that `t = (t, t)` again and again costs nothing.
struct Sequence {
    std::shared_ptr<const std::vector<Value>> items;
    bool isList = false;
    /// How deep it nests: 1 if it holds no other sequence.
    int depth = 1;
    /// The names of its items, with spaces between them, as in "values indices". It is a literal.
    std::string_view fields;
};

/// The value of an expression. A Scalar is a plain number: a bool, an int64, a uint64 past that, or a float64.
struct Value {
    std::variant<None, Scalar, Tensor, Sequence, std::string, DType, SliceValue, Ellipsis, Symbol> content;
    /// The exact value of an integer past 64 bits, whose Scalar is a rounded float64.
    std::optional<WideInteger> wideInteger;
    /// In a library's dialect, whose tensor it is: `np.zeros` gives an array of NumPy's in PyTorch's dialect too.
    Dialect library = Dialect::Stridescope;
    /// Whether it is a tensor of rank 0 that NumPy would give as a scalar. The default dialect keeps it for its notes.
    bool isScalarInNumPy = false;
    /// Whether it is a view that NumPy lets nobody write to.
    bool isReadOnly = false;

    template <typename T>
    const T* as() const {
        return std::get_if<T>(&content);
    }

    /// Whether it behaves as a scalar of NumPy's: it never changes, so `+=` binds its name again.
    bool isNumPyScalar() const { return isScalarInNumPy && library == Dialect::NumPy; }

    static Value tuple(std::vector<Value> items, bool isList = false);
    static Value tupleOf(const std::vector<Index>& numbers);
    static Value namedTuple(std::string_view fields, std::vector<Value> items);

    /// The items of a sequence. Any other value is its own only item.
    std::span<const Value> itemsOrSelf() const;

    /// The value as Python would print it, cut short if long. A tensor is its dtype and shape: "float32 (2, 3)".
    std::string text() const;
    /// Its kind, for messages: "a tensor", "a string".
    std::string_view kindName() const;
};

}  // namespace stridescope
