#include "engine/statistics/cell_search.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/execution/executor.h"
#include "engine/kernels/kernels.h"
#include "engine/statistics/number_reader.h"
#include "engine/statistics/statistics.h"

namespace stridescope {
namespace {

using CellTest = CellCondition::Test;

/// A condition as one kernel call on cells of the tensor's real type.
struct CellProbe {
    kernels::Op op = kernels::Op::IsNan;
    /// For a comparison.
    std::optional<Scalar> bound;
    /// Compares |x| and negates the result, which catches NaN too.
    bool isBeyondBound = false;
};

kernels::Op comparisonOf(CellTest test) {
    using enum kernels::Op;
    constexpr std::array kComparisons{Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual};
    return kComparisons[static_cast<std::size_t>(test) - static_cast<std::size_t>(CellTest::Less)];
}

/// The same comparison with a bound that is one of the dtype's integers. Empty if no cell can meet it.
std::optional<CellProbe> integerProbe(kernels::Op op, const Scalar& value, DType dtype) {
    using enum kernels::Op;
    const bool isSigned = kindOf(dtype) == DTypeKind::Signed;
    const long double span = dtype == DType::Bool ? 2 : std::ldexp(1.0L, 8 * sizeOf(dtype));
    const long double lowest = isSigned ? -span / 2 : 0;
    long double exact = value.toDouble();
    if (value.dtype() == DType::Int64) exact = value.toInteger();
    if (value.dtype() == DType::UInt64) exact = value.bits();

    const auto probe = [&](kernels::Op comparison, long double bound) {
        const Scalar integer =
            isSigned ? Scalar(static_cast<std::int64_t>(bound)) : Scalar(static_cast<std::uint64_t>(bound));
        return CellProbe{comparison, integer.as(realTypeOf(dtype))};
    };
    const CellProbe everyCell = probe(GreaterEqual, lowest);
    const bool wantsMore = op == Greater || op == GreaterEqual;
    if (!(exact >= lowest)) {
        return op == NotEqual || (wantsMore && !std::isnan(exact)) ? std::optional(everyCell) : std::nullopt;
    }
    const long double below = std::min(std::floor(exact), lowest + span - 1);
    if (below == exact) return probe(op, below);
    if (op == Equal) return std::nullopt;
    return op == NotEqual ? everyCell : probe(wantsMore ? Greater : LessEqual, below);
}

Result<std::optional<CellProbe>> probeFor(const HeldTensor& held, const CellCondition& condition, RunControl& control) {
    const DType dtype = held.tensor.dtype;
    const DType type = realTypeOf(dtype);
    const bool isWhole = isInteger(dtype) || dtype == DType::Bool;
    const CellTest test = condition.test;
    if (test == CellTest::Minimum || test == CellTest::Maximum) {
        const Statistics statistics = TRY(statisticsOf(held, control));
        const std::optional<Scalar>& extreme = test == CellTest::Minimum ? statistics.minimum : statistics.maximum;
        if (!extreme) return std::nullopt;
        return CellProbe{kernels::Op::Equal, extreme->as(type)};
    }
    if (test >= CellTest::Less) {
        if (isWhole) return integerProbe(comparisonOf(test), condition.value, dtype);
        // Arithmetic widens float8, so a worksheet does not round a number to it either.
        const DType rounded = isFloat8(dtype) || isComplex(dtype) ? type : dtype;
        return CellProbe{comparisonOf(test), condition.value.as(rounded).as(type)};
    }
    if (isWhole) return std::nullopt;
    if (test == CellTest::NotFinite) return CellProbe{kernels::Op::Less, Scalar(HUGE_VAL).as(type), true};
    return CellProbe{test == CellTest::Nan ? kernels::Op::IsNan : kernels::Op::IsInf};
}

/// The cells that a search looks at, counted by their distance from where it starts.
struct SearchPath {
    Index start = 0;
    Index length = 0;
    bool isForward = true;

    Index flatAt(Index distance) const { return isForward ? start + distance : start - distance; }
};

/// The least distance in [first, end) at which a cell meets the probe.
std::optional<Index> nearestMatch(const HeldTensor& held, const CellProbe& probe, const SearchPath& path, Index first,
                                  Index end) {
    constexpr Index kBlock = NumberReader::kBlockCells;
    const DType type = realTypeOf(held.tensor.dtype);
    NumberReader reader(held);
    Scratch bounds;
    Scratch magnitudes;
    if (probe.bound) kernels::fill(sizeOf(type), probe.bound->data(), bounds.reserve(kBlock * sizeOf(type)), kBlock);
    const char match = probe.isBeyondBound ? 0 : 1;
    std::array<char, kBlock> matches{};
    for (Index distance = first; distance < end; distance += std::min(kBlock, end - distance)) {
        const Index count = std::min(kBlock, end - distance);
        std::array<const void*, 2> inputs{
            reader.readReal(type, path.flatAt(path.isForward ? distance : distance + count - 1), count), bounds.data()};
        if (probe.isBeyondBound) {
            kernels::apply(kernels::Op::Abs, type, std::span(inputs).first(1),
                           magnitudes.reserve(kBlock * sizeOf(type)), count);
            inputs[0] = magnitudes.data();
        }
        kernels::apply(probe.op, type, std::span(inputs).first(probe.bound ? 2 : 1), matches.data(), count);
        const std::string_view block(matches.data(), count);
        if (const std::size_t found = block.find(match); found != std::string_view::npos) {
            return distance + static_cast<Index>(path.isForward ? found : count - 1 - block.rfind(match));
        }
    }
    return std::nullopt;
}

}  // namespace

Result<std::optional<Index>> findCell(const HeldTensor& held, const CellCondition& condition, std::optional<Index> from,
                                      SearchDirection direction, RunControl& control) {
    constexpr Index kChunkCells = Index{1} << 17;
    constexpr Index kMaxChunksAtOnce = 256;
    const std::optional<CellProbe> probe = TRY(probeFor(held, condition, control));
    const Index cells = held.tensor.count();
    SearchPath path{.isForward = direction == SearchDirection::Forward};
    path.start = path.isForward ? std::clamp<Index>(from.value_or(-1), -1, cells - 1) + 1
                                : std::clamp<Index>(from.value_or(cells), 0, cells) - 1;
    if (probe) path.length = path.isForward ? cells - path.start : path.start + 1;

    // Waves of chunks that grow, so that a near cell costs little and a far one gets all the workers.
    control.beginWork(path.length);
    const Index chunks = ceilDivide(path.length, kChunkCells);
    for (Index done = 0; done < chunks;) {
        std::vector<std::optional<Index>> matches(std::min({done + 1, kMaxChunksAtOnce, chunks - done}));
        TRY(runTasks(std::ssize(matches), held.tensor.workers, control, [&](Index chunk, int) {
            const Index first = (done + chunk) * kChunkCells;
            const Index count = std::min(kChunkCells, path.length - first);
            matches[chunk] = nearestMatch(held, *probe, path, first, first + count);
            control.advance(count);
        }));
        TRY(control.check());
        TRY(held.storage->checkIntact());
        for (const std::optional<Index>& match : matches) {
            if (match) return path.flatAt(*match);
        }
        done += std::ssize(matches);
    }
    return std::nullopt;
}

}  // namespace stridescope
