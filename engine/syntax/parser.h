#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/failure.h"
#include "engine/core/scalar.h"

namespace stridescope {

/// A node of a line's syntax tree.
struct Expression {
    enum class Kind {
        Number,
        /// `text` is what it stands for.
        String,
        Ellipsis,
        /// `text`
        Name,
        /// children[0].text
        Attribute,
        /// children[0](children[1], ...)
        Call,
        /// children[0][children[1]]
        Subscript,
        /// Three children, of which the omitted are the name None.
        Slice,
        Tuple,
        List,
        /// `text` before one child or between two. It may be `and`, `or` or `not`.
        Operator,
        /// children[0] < children[1] <= children[2] ..., with the sign before each child as its `keyword`.
        Comparison,
        /// children[0] if children[1] else children[2]
        Conditional,
        /// *children[0]
        Starred,
    };

    Kind kind = Kind::Name;
    TextSpan span;
    std::string text;
    std::vector<Expression> children;
    Scalar number;
    /// Set if it is passed as `keyword=`.
    std::string keyword;
    /// The height of its tree: 0 without children.
    int depth = 0;
};

/// Whether it is `x.flat`.
bool isFlat(const Expression& expression);

/// The x of `x[i]` and of `x.flat[i]`.
const Expression& baseOf(const Expression& subscript);

/// The x of `x.T[0]` and of `np.flip(x, 0)[1]`: what a write to this target goes through.
const Expression& rootOf(const Expression& target);

enum class LineKind {
    /// A blank, a comment, a docstring or an import.
    Nothing,
    Binding,
    Write,
    Expression,
};

/// One loop of a `for` block: `for counter in range(bounds):`
struct LoopHead {
    std::string counter;
    /// From `for` to the colon, and of what follows `in`.
    TextSpan span;
    TextSpan iterable;
    /// The one to three arguments of the range.
    std::vector<Expression> bounds;
    bool isReversed = false;
    /// Whether it is a `prange`.
    bool isParallel = false;
};

/// One parsed line.
struct Statement {
    LineKind kind = LineKind::Nothing;
    /// The names that it binds, or the one that it writes through. They are known even if the rest does not parse.
    std::vector<std::string> names;
    /// Whether it unpacks a tuple, as in `a, b = ...`.
    bool unpacks = false;
    /// Whether each name gets the whole value, as in `a = b = 0`.
    bool isChained = false;
    /// The position of the name that takes the items that are left over, as in `*batch, d = ...`.
    std::optional<std::size_t> starred;
    /// Whether it is an `assert`. Its message is the `target`.
    bool asserts = false;
    /// For an import: each name that it binds, and the dotted name that this stands for.
    std::vector<std::pair<std::string, std::string>> imports;
    /// The left side of a write.
    Expression target;
    /// "+" for `+=`. Empty for `=`.
    std::string sign;
    Expression value;
    /// For a `for` block: its loops, outermost first. The rest describes the write inside them.
    std::vector<LoopHead> loops;
    /// A SyntaxError, a LimitExceeded, or an InvalidArgument for Python that is not offered.
    std::optional<Failure> failure;
    /// How many of its calls read a file, also if it does not parse. Empty if it was refused unread.
    std::optional<std::size_t> loadCalls;
};

/// Spells a dotted name as the table of functions does: "numpy.sum" as "np.sum", "torch.nn.functional" as "F".
std::string canonicalName(std::string dottedName);

/// Whether it is `np`, `torch` or another module that may stand before a function, a dtype or a constant.
bool isModule(std::string_view dottedName);

/// Whether a call of this name reads a file.
bool isLoadFunction(std::string_view name);

/// Parses one line. What is wrong with it is in the statement's `failure`.
Statement parseLine(std::string_view line);

/// The same for text of our own, which may be longer than a line.
Statement parseStatement(std::string_view text);

/// The statement of a line that fails without being parsed. Only its start is read, for the names that it would bind.
Statement refusedLine(std::string_view line, Failure failure);

}  // namespace stridescope
