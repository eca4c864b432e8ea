#include "engine/statistics/cell_search.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "engine/core/text.h"
#include "engine/execution/executor.h"
#include "engine/kernels/kernels.h"
#include "engine/statistics/real_scan.h"
#include "engine/statistics/statistics.h"

namespace stridescope {
namespace {

using CellTest = CellCondition::Test;

struct TestSpelling {
    std::string_view text;
    CellTest test;
};

constexpr std::array<TestSpelling, 8> kTestWords{{
    {"nan", CellTest::Nan},
    {"inf", CellTest::Infinite},
    {"infinity", CellTest::Infinite},
    {"notfinite", CellTest::NotFinite},
    {"min", CellTest::Minimum},
    {"minimum", CellTest::Minimum},
    {"max", CellTest::Maximum},
    {"maximum", CellTest::Maximum},
}};

/// Each comes before those that are its beginning.
constexpr std::array<TestSpelling, 7> kTestSigns{{
    {"<=", CellTest::LessEqual},
    {">=", CellTest::GreaterEqual},
    {"==", CellTest::Equal},
    {"!=", CellTest::NotEqual},
    {"<", CellTest::Less},
    {">", CellTest::Greater},
    {"=", CellTest::Equal},
}};

template <typename T>
std::optional<Scalar> wholeTextAs(std::string_view text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(Scalar(value)) : std::nullopt;
}

std::optional<Scalar> typedNumber(std::string_view text) {
    if (text == "true" || text == "false") return Scalar(text == "true");
    if (text.starts_with('+')) text.remove_prefix(1);
    if (const std::optional<Scalar> number = wholeTextAs<std::int64_t>(text)) return number;
    if (const std::optional<Scalar> number = wholeTextAs<std::uint64_t>(text)) return number;
    return wholeTextAs<double>(text);
}

/// A condition as one kernel call on cells of the tensor's real type.
struct CellProbe {
    kernels::Op op = kernels::Op::IsNan;
    /// For a comparison.
    std::optional<Scalar> bound;
    /// Compares |x| and turns the answer round, which catches NaN too.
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
    constexpr Index kBlock = RealReader::kBlockCells;
    const DType type = realTypeOf(held.tensor.dtype);
    RealReader reader(held, type);
    Scratch bounds;
    Scratch magnitudes;
    if (probe.bound) kernels::fill(sizeOf(type), probe.bound->data(), bounds.reserve(kBlock * sizeOf(type)), kBlock);
    const char match = probe.isBeyondBound ? 0 : 1;
    std::array<char, kBlock> answers{};
    for (Index distance = first; distance < end; distance += std::min(kBlock, end - distance)) {
        const Index count = std::min(kBlock, end - distance);
        std::array<const void*, 2> inputs{
            reader.read(path.flatAt(path.isForward ? distance : distance + count - 1), count), bounds.data()};
        if (probe.isBeyondBound) {
            kernels::apply(kernels::Op::Abs, type, std::span(inputs).first(1),
                           magnitudes.reserve(kBlock * sizeOf(type)), count);
            inputs[0] = magnitudes.data();
        }
        kernels::apply(probe.op, type, std::span(inputs).first(probe.bound ? 2 : 1), answers.data(), count);
        const std::string_view block(answers.data(), count);
        if (const std::size_t found = block.find(match); found != std::string_view::npos) {
            return distance + static_cast<Index>(path.isForward ? found : count - 1 - block.rfind(match));
        }
    }
    return std::nullopt;
}

}  // namespace

Result<CellCondition> CellCondition::parse(std::string_view text) {
    std::string compact = asciiLower(text);
    std::erase_if(compact, [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); });
    for (const auto& [word, test] : kTestWords) {
        if (compact == word) return CellCondition{test};
    }
    const std::size_t signAt = compact.find_first_of("<>=!");
    std::string_view rest = compact;
    // What stands before the sign can only be a name for the cell.
    if (signAt != std::string::npos &&
        rest.substr(0, signAt).find_first_not_of("abcdefghijklmnopqrstuvwxyz_") >= signAt) {
        rest.remove_prefix(signAt);
    }
    const auto* sign =
        std::ranges::find_if(kTestSigns, [&](const TestSpelling& one) { return rest.starts_with(one.text); });
    const bool hasSign = sign != kTestSigns.end();
    if (const std::optional<Scalar> number = typedNumber(rest.substr(hasSign ? sign->text.size() : 0))) {
        const Test test = hasSign ? sign->test : Test::Equal;
        return CellCondition{test == Test::Equal && number->isNan() ? Test::Nan : test, *number};
    }
    return fail(FailureKind::SyntaxError,
                "{} is no condition. Write nan, inf, min, max, or a comparison such as > 0.5.", quotedText(text));
}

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
        TRY(runBands(std::ssize(matches), held.tensor.workers, control, [&](Index chunk, int) {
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
