#include "engine/stepping/step_search.h"

#include <algorithm>
#include <charconv>
#include <regex>

#include "engine/core/text.h"
#include "engine/ops/given.h"
#include "engine/storage/memory.h"

namespace stridescope {
namespace {

using StopTest = CellCondition::Test;

/// Bounds the recursion of std::regex.
constexpr Index kLongestRequest = 1000;
/// Between two looks at the cancel flag.
constexpr Index kStepsPerBatch = 16'384;

Result<std::vector<Index>> wholeNumbersIn(const std::string& text) {
    static const std::regex kNumber(R"(-?\d+)");
    std::vector<Index> numbers;
    for (auto match = std::sregex_iterator(text.begin(), text.end(), kNumber); match != std::sregex_iterator();
         ++match) {
        const std::string digits = match->str();
        if (std::from_chars(digits.data(), digits.data() + digits.size(), numbers.emplace_back()).ec != std::errc())
            return fail(FailureKind::InvalidArgument, "{} is too large.", digits);
    }
    return numbers;
}

Result<Index> positionOfCoordinate(const Walk& walk, Coordinate coordinate) {
    const Shape& shape = walk.trace().shape();
    for (std::size_t axis = 0; axis < std::min(coordinate.size(), shape.size()); ++axis) {
        if (coordinate[axis] < 0 && coordinate[axis] >= -shape[axis]) coordinate[axis] += shape[axis];
    }
    TRY(checkCoordinate(coordinate, shape));
    return walk.positionOf(coordinate);
}

Result<Index> checkedPosition(const Walk& walk, Index number) {
    const Index total = walk.trace().total();
    if (number >= -total && number < total) return number < 0 ? number + total : number;
    return fail(FailureKind::FlatIndexOutOfBounds, "There is no step {}: the walk has {}, counted from 0.",
                groupedText(number), countText(total, "step"));
}

bool addressMeets(const CellCondition& condition, Index address) {
    const Index target = condition.value.toInteger();
    switch (condition.test) {
        case StopTest::Less: return address < target;
        case StopTest::LessEqual: return address <= target;
        case StopTest::Greater: return address > target;
        case StopTest::GreaterEqual: return address >= target;
        case StopTest::Equal: return address == target;
        default: return address != target;
    }
}

/// A run's addresses are monotonic, so the first match is at its start or where they cross the target.
std::optional<Index> firstInRun(const Cursor::Run& run, const CellCondition& condition) {
    constexpr Index kBeyondAnyAddress = Index{1} << 62;
    const Index target = std::clamp(condition.value.toInteger(), -kBeyondAnyAddress, kBeyondAnyAddress);
    const Index crossing = run.stride == 0 ? 0 : std::max<Index>((target - run.address) / run.stride, 0);
    for (const Index cell : {Index{0}, Index{1}, crossing, crossing + 1}) {
        if (cell < run.count && addressMeets(condition, run.address + cell * run.stride)) return cell;
    }
    return std::nullopt;
}

Result<std::optional<Index>> findAddress(const Walk& walk, int participant, const CellCondition& condition,
                                         Index position, RunControl& control) {
    const bool isLocal = walk.trace().participantAt(participant).port.bands != nullptr;
    for (; isLocal && position < walk.length(); ++position) {
        TRY(control.check());
        if (addressMeets(condition, walk.trace().placeOf(participant, walk.coordinateAt(position)).address))
            return position;
        control.advance(1);
    }
    while (position < walk.length()) {
        const Walk::StridedRange range = walk.rangeFrom(participant, position);
        Cursor cursor(range.layout.merged());
        cursor.seek(range.first);
        for (const Index end = position + range.count; position < end;) {
            TRY(control.check());
            Cursor::Run run = cursor.takeRun();
            run.count = std::min(run.count, end - position);
            if (const std::optional<Index> cell = firstInRun(run, condition)) return position + *cell;
            position += run.count;
            control.advance(run.count);
        }
    }
    return std::nullopt;
}

/// Makes a tensor of the values that a participant meets at some positions. Without `values` it derives each cell.
Result<Tensor> valuesMet(const Walk& walk, int participant, const StoragePtr& values, Index first, Index count,
                         RunControl& control) {
    if (walk.isWritten(participant) && walk.trace().formula().combiner) {
        const std::vector<Scalar> running = TRY(walk.runningResults(first, count, control));
        return ops::literal(running, {count}, running.front().dtype(), 1);
    }
    const DType dtype = walk.trace().participantAt(participant).tensor.dtype;
    if (walk.replay() != nullptr && (walk.isWritten(participant) || walk.trace().participantAt(participant).isTarget)) {
        std::vector<Scalar> held(count);
        for (Index k = 0; k < count; ++k)
            held[k] = TRY(walk.replay()->compute(walk.targetAt(first + k, walk.isWritten(participant)), control));
        return ops::literal(held, {count}, dtype, 1);
    }
    auto buffer = TRY(ResultBuffer::allocate(count * sizeOf(dtype)));
    TRY(walk.read(participant, values, first, count, buffer->data()));
    return ops::stored(std::make_shared<Storage>(dtype, count, std::move(buffer)), Layout::rowMajor({count}), 1);
}

Result<std::optional<Index>> findValue(const Walk& walk, int participant, CellCondition condition, Index first,
                                       RunControl& control) {
    // Each piece is another tensor, and what a step reads from it is what it writes.
    if (!walk.trace().pieces().empty()) participant = walk.trace().participantCount() - 1;
    const Tensor& tensor = walk.trace().participantAt(participant).own;
    // What is too large to hold, or leaves its storage, still has cells.
    const bool isUnrun = walk.replay() != nullptr && walk.isWritten(participant) && !tensor.node->stored();
    const Result<HeldTensor> held = isUnrun
                                        ? fail(FailureKind::NotRun, "The loop has not run, so its result is not known.")
                                        : hold(tensor, control);
    if (condition.test == StopTest::Minimum || condition.test == StopTest::Maximum) {
        const auto extreme = TRY(findCell(TRY(held), condition, std::nullopt, SearchDirection::Forward, control));
        if (!extreme) return std::nullopt;
        condition = {StopTest::Equal, *valueAtFlat(tensor, *extreme).value};
    }
    const Index end = walk.trace().wholeSteps();
    control.beginWork(end - first);
    for (Index position = first; position < end;) {
        TRY(control.check());
        const Index count = std::min(kStepsPerBatch, end - position);
        const Tensor met = TRY(valuesMet(walk, participant, held ? held->storage : nullptr, position, count, control));
        const HeldTensor batch{met, met.node->stored()};
        RunControl uncounted;
        if (const auto found = TRY(findCell(batch, condition, std::nullopt, SearchDirection::Forward, uncounted)))
            return position + *found;
        position += count;
        control.advance(count);
    }
    return std::nullopt;
}

}  // namespace

Result<Index> positionNamed(const Walk& walk, std::string_view text) {
    TRY(checkLimit("characters", std::ssize(text), kLongestRequest));
    static const std::regex kStep(R"(\s*(?:step\s*)?(-?\d+|-?[1-9]\d{0,2}(?:,\d{3})+)\s*)");
    static const std::regex kCoordinate(R"(\s*(?:\w*\[|\()?\s*((?:-?\d+(?:\s*,\s*-?\d+)*\s*,?)?)\s*[\])]?\s*)");
    const std::string typed(text);
    std::smatch match;
    Index position = 0;
    if (std::regex_match(typed, match, kStep)) {
        std::string digits = match[1];
        std::erase(digits, ',');
        position = TRY(checkedPosition(walk, TRY(wholeNumbersIn(digits)).front()));
    } else if (std::regex_match(typed, match, kCoordinate)) {
        position = TRY(positionOfCoordinate(walk, TRY(wholeNumbersIn(match[1]))));
    } else {
        return fail(FailureKind::SyntaxError, "Type a step such as 11, or a coordinate such as [1, 0, 2].");
    }
    if (position < walk.length()) return position;
    return fail(FailureKind::IndexOutOfBounds, "Step {} is never reached: the walk goes out of bounds at step {}.",
                groupedText(position), groupedText(walk.length() - 1));
}

Result<StopCondition> StopCondition::parse(std::string_view text) {
    TRY(checkLimit("characters", std::ssize(text), kLongestRequest));
    static const std::regex kParts(
        R"(\s*(?:(fail(?:ure|s)?|out of bounds|code 8)|(addr(?:ess)?)|value)?\s*(?:is\s+)?(.*?)\s*)");
    const std::string typed(text);
    std::smatch match;
    std::regex_match(typed, match, kParts);
    if (match[1].matched && match[3].length() == 0) return StopCondition{};
    const Result<CellCondition> test = CellCondition::parse(match[3].str());
    if (!test || match[1].matched)
        return fail(FailureKind::SyntaxError, "Type a condition such as value > 5, nan, address == 3 or failure.");
    if (!match[2].matched) return StopCondition{Subject::Value, *test};
    const bool isWhole = test->value.as(DType::Int64).toDouble() == test->value.toDouble();
    if (test->test < StopTest::Less || !isWhole)
        return fail(FailureKind::InvalidArgument, "Compare the address with a whole number, as in address >= 100.");
    return StopCondition{Subject::Address, *test};
}

Result<std::optional<Index>> runUntil(const Walk& walk, int participant, const StopCondition& condition, Index first,
                                      RunControl& control) {
    if (condition.subject == StopCondition::Subject::Failure)
        return walk.trace().failure() ? std::optional(walk.length() - 1) : std::nullopt;
    if (condition.subject == StopCondition::Subject::Value)
        return findValue(walk, participant, condition.test, first, control);
    control.beginWork(walk.length() - first);
    return findAddress(walk, participant, condition.test, first, control);
}

}  // namespace stridescope
