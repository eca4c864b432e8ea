#include "engine/compare/drift/pair_error.h"

#include <algorithm>
#include <bit>

#include "engine/compare/axis_errors.h"
#include "engine/compare/masks.h"
#include "engine/compare/square_sums.h"
#include "engine/core/float_format.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/statistics/number_reader.h"

namespace stridescope {
namespace {

/// Finds how many bits of their mantissas some values use.
class UsedBits {
public:
    template <typename Number>
    void add(const Number& number) {
        addPart(static_cast<double>(std::real(number)));
        if constexpr (std::is_same_v<Number, ComplexNumber>) addPart(number.imag());
    }

    void add(const UsedBits& other) {
        bits_ |= other.bits_;
        fractions_ += other.fractions_;
    }

    bool areWholeNumbers() const { return fractions_ == 0; }

    /// The floating dtype whose mantissa the values fill exactly, or else the one that they are stored in. Whole
    /// numbers and a handful of cells use few bits without having been rounded.
    std::optional<DType> precisionIn(DType stored) const {
        constexpr Index kFewestFractions = 4;
        stored = componentOf(stored);
        if (!isFloat(stored)) return std::nullopt;
        const int used = 52 - std::countr_zero(bits_ | std::uint64_t{1} << 52);
        for (const DType dtype :
             {DType::Float8E5M2, DType::Float8E4M3, DType::BFloat16, DType::Float16, DType::Float32}) {
            if (used == formatOf(dtype).mantissaBits && fractions_ >= (isFloat8(dtype) ? 64 : kFewestFractions))
                return dtype;
        }
        return stored;
    }

private:
    void addPart(double value) {
        bits_ |= std::bit_cast<std::uint64_t>(value);
        fractions_ += std::abs(value) < 0x1p52 && value != static_cast<double>(static_cast<Index>(value)) ? 1 : 0;
    }

    std::uint64_t bits_ = 0;
    Index fractions_ = 0;
};

template <typename Number>
bool isFiniteNumber(const Number& number) {
    return std::isfinite(std::real(number)) && std::isfinite(std::imag(number));
}

template <typename Number>
bool mayBothBeMasks(const Number& a, const Number& b) {
    return MaskGap::mayBeMask(static_cast<double>(std::max(std::real(a), std::real(b))));
}

/// The position of a value's kind in `PairError::nonFinite`, or -1 if it is finite.
template <typename Number>
int nonFiniteKindOf(const Number& number) {
    if (isFiniteNumber(number)) return -1;
    if (isNanNumber(number)) return 0;
    return std::real(number) < 0 ? 2 : 1;
}

struct ErrorSums {
    PairError counts;
    SquareSums plain;
    SquareSums masked;
    MaskGap gap;
    std::array<UsedBits, 2> bits;

    template <typename Number>
    void add(const Number& a, const Number& b) {
        if (!isFiniteNumber(a) || !isFiniteNumber(b)) return addNonFinite(nonFiniteKindOf(a), nonFiniteKindOf(b));
        counts.differingCells += a == b ? 0 : 1;
        // The smaller of the two, so that a cell that is masked on one side only does not close the gap.
        const auto size = static_cast<double>(std::min(std::abs(a), std::abs(b)));
        if (mayBothBeMasks(a, b)) {
            ++counts.maskedCells;
            masked.add(a, b);
            return gap.addSuspected(size);
        }
        plain.add(a, b);
        counts.largestInCell = std::max(counts.largestInCell, static_cast<double>(std::abs(a - b)));
        gap.addOther(size);
        bits[0].add(a);
        bits[1].add(b);
    }

    void addNonFinite(int inReference, int inSuspect) {
        if (inReference == inSuspect) {
            ++counts.nonFinite[inReference].inBoth;
            return;
        }
        ++counts.differingCells;
        if (inReference >= 0) ++counts.nonFinite[inReference].onlyInReference;
        if (inSuspect >= 0) ++counts.nonFinite[inSuspect].onlyInSuspect;
    }

    void merge(const ErrorSums& later) {
        counts.differingCells += later.counts.differingCells;
        counts.maskedCells += later.counts.maskedCells;
        counts.largestInCell = std::max(counts.largestInCell, later.counts.largestInCell);
        for (std::size_t kind = 0; kind < counts.nonFinite.size(); ++kind) {
            counts.nonFinite[kind].inBoth += later.counts.nonFinite[kind].inBoth;
            counts.nonFinite[kind].onlyInReference += later.counts.nonFinite[kind].onlyInReference;
            counts.nonFinite[kind].onlyInSuspect += later.counts.nonFinite[kind].onlyInSuspect;
        }
        plain.add(later.plain);
        masked.add(later.masked);
        gap.add(later.gap);
        for (const int side : {0, 1}) bits[side].add(later.bits[side]);
    }
};

/// Reduces two tensors of one shape. Each chunk starts from `empty`, and `add(part, first, a, b)` takes in a block.
template <typename Part, typename Add, typename Merge>
Result<Part> reducePair(const HeldTensor& reference, const HeldTensor& suspect, RunControl& control, const Part& empty,
                        const Add& add, const Merge& merge) {
    const auto reduceChunk = [&](ChunkBlocks& blocks) {
        return withNumberType(reference.tensor.dtype, suspect.tensor.dtype, [&]<typename Number>(Number) {
            NumberReader referenceReader(reference);
            NumberReader suspectReader(suspect);
            Part part = empty;
            while (blocks.next()) {
                add(part, blocks.first(), referenceReader.read<Number>(blocks.first(), blocks.count()),
                    suspectReader.read<Number>(blocks.first(), blocks.count()));
            }
            return part;
        });
    };
    Part whole = TRY(ChunkedReducer({reference.operand(), suspect.operand()})
                         .reduce(reference.tensor.workers, control, reduceChunk, merge));
    TRY(reference.storage->checkIntact());
    TRY(suspect.storage->checkIntact());
    return whole;
}

/// Tallies along each axis: in `sum` the squared errors and in `mismatches` the cells that are finite on one side
/// only; and in `sum` again the squares of the reference.
struct SquaresAlongAxes {
    std::vector<AxisErrors> errors;
    std::vector<AxisErrors> references;
};

Result<SquaresAlongAxes> squaresAlongAxes(const HeldTensor& reference, const HeldTensor& suspect,
                                          const PairError& error, RunControl& control) {
    const Shape& shape = reference.tensor.shape();
    SquaresAlongAxes empty;
    for (const Index extent : shape) empty.errors.push_back(AxisErrors::along(extent));
    empty.references = empty.errors;
    const auto add = [&](SquaresAlongAxes& part, Index first, const auto& a, const auto& b) {
        std::vector<ErrorTally> errors(a.size());
        std::vector<ErrorTally> references(a.size());
        for (std::size_t k = 0; k < a.size(); ++k) {
            errors[k].mismatches = nonFiniteKindOf(a[k]) == nonFiniteKindOf(b[k]) ? 0 : 1;
            if (!isFiniteNumber(a[k] - b[k]) || (error.maskedCells > 0 && mayBothBeMasks(a[k], b[k]))) continue;
            errors[k].sum = static_cast<double>(std::norm(a[k] - b[k]));
            references[k].sum = static_cast<double>(std::norm(a[k]));
        }
        addAlongAxes(part.errors, shape, first, errors);
        addAlongAxes(part.references, shape, first, references);
    };
    return reducePair(reference, suspect, control, empty, add, [](auto& whole, const auto& later) {
        addEachBin(whole.errors, later.errors);
        addEachBin(whole.references, later.references);
    });
}

/// Finds the positions whose error is above the limit. They are a place if they leave a quarter of the axis free, and
/// either the rest is well within the limit or they hold nine tenths of the squared error. An error that is spread
/// evenly does neither, unless a position has so few cells that its error is chance.
std::optional<ErrorPlace> placeAlong(int axis, const SquaresAlongAxes& squares, const PairError& error, double limit) {
    const bool ofNonFinite = error.nonFiniteCellsDiffer();
    const AxisErrors& errors = squares.errors[axis];
    const std::vector<ErrorTally>& references = squares.references[axis].bins;
    double allErrors = 0;
    double meanReference = 0;
    for (std::size_t bin = 0; bin < references.size(); ++bin) {
        allErrors += errors.bins[bin].sum;
        meanReference += references[bin].sum / static_cast<double>(references.size());
    }
    ErrorPlace place{axis, errors.extent};
    double otherErrors = 0;
    double otherAllowed = 0;
    for (Index bin = 0; bin < std::ssize(references); ++bin) {
        const ErrorTally& here = errors.bins[bin];
        // A position that holds next to nothing is measured by the others.
        const double allowed = limit * limit * std::max(references[bin].sum, meanReference / 16);
        if (ofNonFinite ? here.mismatches == 0 : here.sum <= allowed) {
            otherErrors += here.sum;
            otherAllowed += allowed;
            continue;
        }
        place.largestError =
            std::max(place.largestError, std::sqrt(here.sum / std::max(references[bin].sum, meanReference)));
        const Index first = bin << errors.binShift;
        if (place.runs.empty() || place.runs.back().end != first) place.runs.push_back({first});
        place.runs.back().end = std::min(first + errors.binWidth(), errors.extent);
    }
    const bool isNarrow = !place.runs.empty() && place.count() * 4 <= place.extent * 3;
    const bool standsOut = otherErrors * 9 <= otherAllowed ||
                           (otherErrors * 10 <= allErrors && error.cells >= kFewestJudgedCells * place.extent);
    return isNarrow && (ofNonFinite || standsOut) ? std::optional(place) : std::nullopt;
}

}  // namespace

bool PairError::nonFiniteCellsDiffer() const {
    return std::ranges::any_of(nonFinite, &NonFiniteCells::differ);
}

Result<PairError> errorOf(const HeldTensor& reference, const HeldTensor& suspect, RunControl& control) {
    if (reference.tensor.shape() != suspect.tensor.shape())
        return PairError{.relative = HUGE_VAL, .shapesDiffer = true};
    const auto add = [](ErrorSums& part, Index /*first*/, const auto& a, const auto& b) {
        ErrorSums sums = part;
        for (std::size_t k = 0; k < a.size(); ++k) sums.add(a[k], b[k]);
        part = sums;
    };
    ErrorSums sums = TRY(reducePair(reference, suspect, control, ErrorSums(), add, std::mem_fn(&ErrorSums::merge)));

    PairError error = sums.counts;
    error.cells = reference.tensor.count();
    error.precisions = {sums.bits[0].precisionIn(reference.tensor.dtype),
                        sums.bits[1].precisionIn(suspect.tensor.dtype)};
    if (!sums.gap.isMask() || error.isOfIntegers()) {
        sums.plain.add(sums.masked);
        error.maskedCells = 0;
    }
    error.relative = sums.plain.relativeL2();
    const auto cells = static_cast<long double>(std::max<Index>(error.cells, 1));
    error.sizes = {static_cast<double>(std::sqrt(sums.plain.references / cells)),
                   static_cast<double>(std::sqrt(sums.plain.suspects / cells))};
    const auto [least, largest] = std::ranges::minmax(error.sizes);
    error.holdsIndices = std::ranges::all_of(sums.bits, &UsedBits::areWholeNumbers) && least > 1 && largest < 0x1p24;
    return error;
}

Index ErrorPlace::count() const {
    Index positions = 0;
    for (const Run& run : runs) positions += run.end - run.first;
    return positions;
}

bool ErrorPlace::contains(Index position) const {
    const auto run = std::ranges::upper_bound(runs, position, {}, &Run::end);
    return run != runs.end() && run->first <= position;
}

Result<std::vector<ErrorPlace>> placesOfError(const HeldTensor& reference, const HeldTensor& suspect,
                                              const PairError& error, double limit, RunControl& control) {
    std::vector<ErrorPlace> places;
    if (error.shapesDiffer) return places;
    const SquaresAlongAxes squares = TRY(squaresAlongAxes(reference, suspect, error, control));
    for (int axis = 0; axis < reference.tensor.rank(); ++axis) {
        if (const auto place = placeAlong(axis, squares, error, limit)) places.push_back(*place);
    }
    std::ranges::stable_sort(places, {}, [](const ErrorPlace& place) {
        return static_cast<double>(place.count()) / static_cast<double>(place.extent);
    });
    return places;
}

}  // namespace stridescope
