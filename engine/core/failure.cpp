#include "engine/core/failure.h"

#include <array>

#include "engine/core/text.h"

namespace stridescope {

std::string_view nameOf(FailureKind kind) {
    static constexpr std::array kNames{
        "AxesLengthMismatch",
        "AxisOutOfBounds",
        "DuplicateAxis",
        "CoordinateOutOfBounds",
        "CoordinateRankMismatch",
        "IndexOutOfBounds",
        "FlatIndexOutOfBounds",
        "ShapeMismatch",
        "NotViewable",
        "OverlappingWrite",
        "InvalidPlan",
        "InvalidShape",
        "InvalidArgument",
        "TypeMismatch",
        "SyntaxError",
        "UnknownName",
        "RankExceeded",
        "CapacityExceeded",
        "LimitExceeded",
        "FileError",
        "UnsupportedDtype",
        "AssertionFailed",
        "DataRace",
        "NotRun",
        "Cancelled",
    };
    static_assert(kNames.size() == static_cast<std::size_t>(FailureKind::Cancelled) + 1);
    return kNames[static_cast<std::size_t>(kind)];
}

std::optional<AccessCode> Failure::code() const {
    const bool outside = kind == FailureKind::IndexOutOfBounds || kind == FailureKind::CoordinateOutOfBounds ||
                         kind == FailureKind::CoordinateRankMismatch;
    return outside ? std::optional(AccessCode::Outside) : std::nullopt;
}

Status checkLimit(std::string_view what, Index value, Index limit) {
    if (value <= limit) return {};
    return fail(FailureKind::LimitExceeded, "{} {} are past the limit of {}.", groupedText(value), what,
                groupedText(limit));
}

}  // namespace stridescope
