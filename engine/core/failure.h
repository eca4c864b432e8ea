#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "engine/core/index.h"

namespace stridescope {

enum class FailureKind {
    AxesLengthMismatch,
    AxisOutOfBounds,
    DuplicateAxis,
    CoordinateOutOfBounds,
    CoordinateRankMismatch,
    IndexOutOfBounds,
    FlatIndexOutOfBounds,
    ShapeMismatch,
    NotViewable,
    OverlappingWrite,
    InvalidPlan,
    InvalidShape,
    InvalidArgument,
    TypeMismatch,
    SyntaxError,
    UnknownName,
    RankExceeded,
    CapacityExceeded,
    LimitExceeded,
    FileError,
    UnsupportedDtype,
    AssertionFailed,
    DataRace,
    /// A loop that would take long, and that nobody has agreed to wait for.
    NotRun,
    Cancelled,
};

std::string_view nameOf(FailureKind kind);

/// Whether an access to one cell was in bounds. The numbers are the "code" of the JSON output.
enum class AccessCode { Inside = 0, Outside = 8 };

/// The out-of-bounds access that ended a run.
struct FailedAccess {
    Index step = 0;
    int operand = 0;
    Index address = 0;
};

/// A range of a line's text, in bytes of UTF-8.
struct TextSpan {
    int first = 0;
    int end = 0;

    bool operator==(const TextSpan&) const = default;
};

/// An error that bad input caused, returned as a value. A broken invariant asserts instead.
struct Failure {
    FailureKind kind = FailureKind::InvalidArgument;
    /// Whole sentences: the cause with its numbers and, where there is one, what to do.
    std::string message;
    /// The function or operator that failed. The worksheet fills it in.
    std::string operation;
    /// What to underline, in the line where the failure began.
    std::optional<TextSpan> span;
    /// For a ShapeMismatch: the two shapes.
    std::vector<Shape> shapes;
    std::optional<FailedAccess> access;

    /// Returns `Outside` if this is the failure of an access, and nothing otherwise.
    std::optional<AccessCode> code() const;
};

template <typename T>
using Result = tl::expected<T, Failure>;
using Status = Result<void>;
using Failed = tl::unexpected<Failure>;

/// Makes a failure with a formatted message: `return fail(FailureKind::InvalidShape, "{} is negative.", extent);`
template <typename... Arguments>
Failed fail(FailureKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return Failed(Failure{kind, fmt::format(format, std::forward<Arguments>(arguments)...)});
}

/// Fails with LimitExceeded, naming both numbers, if `value` is above `limit`. `what` is a plural: "workers".
Status checkLimit(std::string_view what, Index value, Index limit);

namespace detail {
template <typename T>
T unwrap(Result<T>&& result) {
    if constexpr (!std::is_void_v<T>) return *std::move(result);
}
}  // namespace detail

}  // namespace stridescope

/// Unwraps a Result. If it holds a failure, the enclosing function returns that.
#define TRY(...) STRIDESCOPE_TRY_AS(STRIDESCOPE_JOIN(tried, __COUNTER__), __VA_ARGS__)
#define STRIDESCOPE_JOIN(a, b) STRIDESCOPE_JOIN_EXPANDED(a, b)
#define STRIDESCOPE_JOIN_EXPANDED(a, b) a##b
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here
#define STRIDESCOPE_TRY_AS(name, ...)                                     \
    __extension__({                                                       \
        auto name = (__VA_ARGS__);                                        \
        if (!name) return ::stridescope::Failed(std::move(name).error()); \
        ::stridescope::detail::unwrap(std::move(name));                   \
    })
// NOLINTEND(bugprone-macro-parentheses)
