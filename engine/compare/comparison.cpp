#include "engine/compare/comparison.h"

#include <fmt/format.h>

#include <bit>

#include "engine/core/decimal.h"
#include "engine/core/float_format.h"
#include "engine/core/text.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/statistics/number_reader.h"

namespace stridescope {
namespace {

/// Counts the numbers of a floating dtype between two values. A value between two of them lies at a fraction.
class UlpRuler {
public:
    explicit UlpRuler(std::optional<DType> dtype) : isForIntegers_(!dtype) {
        const FloatFormat format = formatOf(dtype.value_or(DType::Float64));
        smallestNormal_ = std::ldexp(1.0, 1 - format.bias());
        stepsPerUnit_ = std::ldexp(1.0, format.mantissaBits - kUnitBits);
    }

    template <typename Number>
    double between(const Number& first, const Number& second) const {
        if constexpr (std::is_same_v<Number, ComplexNumber>) {
            return std::max(between(first.real(), second.real()), between(first.imag(), second.imag()));
        } else {
            if (isForIntegers_) return static_cast<double>(std::abs(first - second));
            const std::int64_t from = unitsFromZero(static_cast<double>(first));
            const std::int64_t to = unitsFromZero(static_cast<double>(second));
            const auto units = static_cast<std::uint64_t>(std::max(from, to)) - std::min(from, to);
            return static_cast<double>(units) * stepsPerUnit_;
        }
    }

private:
    /// The subnormals, and each power of two above them, span 2^52 units, as they do in the bits of a double.
    static constexpr int kUnitBits = 52;

    std::int64_t unitsFromZero(double value) const {
        const double size = std::abs(value);
        const std::int64_t units = size < smallestNormal_
                                       ? static_cast<std::int64_t>(size / smallestNormal_ * 0x1p52)
                                       : std::bit_cast<std::int64_t>(size) -
                                             std::bit_cast<std::int64_t>(smallestNormal_) + (Index{1} << kUnitBits);
        return value < 0 ? -units : units;
    }

    bool isForIntegers_;
    double smallestNormal_ = 0;
    double stepsPerUnit_ = 0;
};

/// The comparison of one chunk, or of several that were merged. The worst cell and the passing tolerances are worked
/// out at the end, from these members.
struct ErrorFigures : Comparison {
    long double worstError = 0;
    Index worstFlat = 0;
    double neededAbsolute = 0;
    double neededRelative = 0;

    static ErrorFigures over(const Shape& shape) {
        ErrorFigures figures;
        for (const Index extent : shape) figures.axes.push_back(AxisErrors::along(extent));
        return figures;
    }

    void noteMismatch(long double error, Index flat) {
        if (error < worstError || (error == worstError && flat >= worstFlat)) return;
        worstError = error;
        worstFlat = flat;
    }

    /// `later` comes after these in the scan.
    void add(const ErrorFigures& later) {
        errors.add(later.errors);
        nonFiniteMismatches += later.nonFiniteMismatches;
        noteMismatch(later.worstError, later.worstFlat);
        largestRelativeError = std::max(largestRelativeError, later.largestRelativeError);
        largestUlpError = std::max(largestUlpError, later.largestUlpError);
        neededAbsolute = std::max(neededAbsolute, later.neededAbsolute);
        neededRelative = std::max(neededRelative, later.neededRelative);
        squares.add(later.squares);
        addEachBin(axes, later.axes);
    }
};

template <typename Number>
SquareSums squaresOf(std::span<const Number> a, std::span<const Number> b) {
    SquareSums sums;
    for (std::size_t k = 0; k < a.size(); ++k) {
        if (std::isfinite(std::abs(a[k])) && std::isfinite(std::abs(b[k]))) sums.add(a[k], b[k]);
    }
    return sums;
}

template <typename Number>
ErrorFigures measureChunk(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance tolerance,
                          ChunkBlocks& blocks) {
    ErrorFigures figures = ErrorFigures::over(reference.tensor.shape());
    const UlpRuler ulps(coarserFloatOf(reference.tensor.dtype, suspect.tensor.dtype));
    const auto measure = [&](const Number& a, const Number& b, Index flat) -> ErrorTally {
        if (a == b) return {1};
        const auto error = std::abs(a - b);
        if (!std::isfinite(error)) {
            if (areSameNonFinite(a, b)) return {1};
            ++figures.nonFiniteMismatches;
            figures.noteMismatch(std::numeric_limits<long double>::infinity(), flat);
            return {1, 1};
        }
        const auto size = std::abs(a);
        figures.largestRelativeError = std::max<double>(figures.largestRelativeError, error / size);
        figures.largestUlpError = std::max(figures.largestUlpError, ulps.between(a, b));
        const bool disagrees = error > tolerance.absolute + tolerance.relative * size;
        if (disagrees) {
            figures.noteMismatch(error, flat);
            figures.neededAbsolute = std::max<double>(figures.neededAbsolute, error - tolerance.relative * size);
            figures.neededRelative = std::max<double>(figures.neededRelative, (error - tolerance.absolute) / size);
        }
        return {1, disagrees ? 1 : 0, static_cast<double>(error), static_cast<double>(error)};
    };

    NumberReader referenceReader(reference);
    NumberReader suspectReader(suspect);
    std::vector<ErrorTally> cells;
    while (blocks.next()) {
        const auto a = referenceReader.read<Number>(blocks.first(), blocks.count());
        const auto b = suspectReader.read<Number>(blocks.first(), blocks.count());
        cells.resize(blocks.count());
        ErrorTally block;
        for (Index k = 0; k < blocks.count(); ++k) block.add(cells[k] = measure(a[k], b[k], blocks.first() + k));
        figures.errors.add(block);
        figures.squares.add(squaresOf(a, b));
        addAlongAxes(figures.axes, reference.tensor.shape(), blocks.first(), cells);
    }
    return figures;
}

/// The next number of two digits, with room for the rounding in the test that it has to pass.
std::optional<double> passingValueFor(double needed) {
    if (!std::isfinite(needed)) return std::nullopt;
    const double safe = std::max(needed * (1 + 1e-9), std::numeric_limits<double>::min());
    const int exponent = static_cast<int>(std::floor(std::log10(safe))) - 1;
    const double digits = std::ceil(safe / std::pow(10.0, exponent));
    return decimalValueOf(fmt::format("{:.0f}e{}", digits, exponent));
}

WorstCell worstCellOf(const HeldTensor& reference, const HeldTensor& suspect, const ErrorFigures& figures) {
    const auto cellOf = [&](const HeldTensor& held) {
        return readCell(*held.storage, held.tensor.dtype, held.tensor.layout.addressAt(figures.worstFlat));
    };
    const bool isWhole = !coarserFloatOf(reference.tensor.dtype, suspect.tensor.dtype) && figures.worstError < 0x1p64L;
    return {coordinateOf(figures.worstFlat, reference.tensor.shape()), cellOf(reference), cellOf(suspect),
            isWhole ? Scalar(static_cast<std::uint64_t>(figures.worstError))
                    : Scalar(static_cast<double>(figures.worstError))};
}

}  // namespace

Result<Comparison> compare(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                           RunControl& control) {
    const Shape& shape = reference.tensor.shape();
    if (shape != suspect.tensor.shape()) {
        return fail(FailureKind::ShapeMismatch, "The reference has the shape {} and the suspect {}.", tupleText(shape),
                    tupleText(suspect.tensor.shape()));
    }
    const auto measure = [&](ChunkBlocks& blocks) {
        return withNumberType(reference.tensor.dtype, suspect.tensor.dtype, [&]<typename Number>(Number) {
            return measureChunk<Number>(reference, suspect, tolerance, blocks);
        });
    };
    const int workers = std::max(reference.tensor.workers, suspect.tensor.workers);
    ErrorFigures figures = TRY(ChunkedReducer({reference.operand(), suspect.operand()})
                                   .reduce(workers, control, measure, std::mem_fn(&ErrorFigures::add)));

    if (figures.mismatches() > 0) figures.worst = worstCellOf(reference, suspect, figures);
    if (figures.mismatches() > 0 && figures.nonFiniteMismatches == 0) {
        figures.passingAbsolute = passingValueFor(figures.neededAbsolute);
        figures.passingRelative = passingValueFor(figures.neededRelative);
    }
    TRY(reference.storage->checkIntact());
    TRY(suspect.storage->checkIntact());
    return static_cast<Comparison&&>(figures);
}

std::string errorText(double error) {
    return error >= 100 && error < 1e9 ? groupedText(std::llround(error)) : fmt::format("{:.3g}", error);
}

std::string passingText(const Comparison& comparison) {
    if (comparison.mismatches() == 0) return "the present one";
    if (!comparison.passingAbsolute) return "none, because of NaN or infinity";
    std::string text = fmt::format("atol {}", *comparison.passingAbsolute);
    if (comparison.passingRelative) text += fmt::format(" or rtol {}", *comparison.passingRelative);
    return text;
}

}  // namespace stridescope
