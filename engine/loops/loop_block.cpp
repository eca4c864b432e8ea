#include "engine/loops/loop_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "engine/core/integers.h"
#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/loop.h"
#include "engine/syntax/tokens.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope {
namespace {

bool hasName(std::string_view text, std::string_view name) {
    return std::ranges::any_of(tokenize(text), [&](const Token& token) { return token.text == name; });
}

/// The divisors of a number but for 1 and itself, of which it finds those up to a million and their partners.
std::vector<Index> properDivisorsOf(Index number) {
    constexpr Index kLargestTried = 1'000'000;
    std::vector<Index> divisors = divisorsOf(number, kLargestTried);
    std::erase_if(divisors, [number](Index divisor) { return divisor == 1 || divisor == number; });
    return divisors;
}

std::string shiftedText(const std::string& counter, Index distance) {
    return fmt::format("{} {} {}", counter, distance < 0 ? '-' : '+', std::abs(distance));
}

bool readsCellOf(const StepExpression& expression, const Node& node) {
    return (expression.kind == StepExpression::Kind::Read && recipe::Loop::readsTarget(node, expression.index)) ||
           std::ranges::any_of(expression.operands, [&](const auto& operand) { return readsCellOf(operand, node); });
}

/// Whether the steps that write one cell can be taken in any order, but for rounding.
bool commutes(const Node& node) {
    using enum kernels::Op;
    const auto uncast = [](const StepExpression* expression) {
        while (expression->operands.size() == 1 && !expression->op &&
               isFloat(expression->dtype) == isFloat(expression->operands.front().dtype) &&
               expression->dtype != DType::Bool)
            expression = expression->operands.data();
        return expression;
    };
    const StepExpression& value = *uncast(&node.as<recipe::Loop>()->statement.value);
    const std::vector<StepExpression>& operands = value.operands;
    // Python's max and min choose one of the two values that they compare.
    const bool isExtreme = value.op == Select && (operands[0].op == Greater || operands[0].op == Less) &&
                           operands[0].operands[0] == operands[1] && operands[0].operands[1] == operands[2];
    const bool isSymmetric = isExtreme || value.op == Add || value.op == Multiply || value.op == Maximum ||
                             value.op == Minimum || value.op == And || value.op == Or || value.op == Xor;
    if (!isSymmetric && value.op != Subtract && value.op != Divide) return false;
    const auto isRunning = [&](const StepExpression& one, const StepExpression& other) {
        return uncast(&one)->kind == StepExpression::Kind::Read && readsCellOf(one, node) && !readsCellOf(other, node);
    };
    const StepExpression& left = operands.end()[-2];
    // Python's max keeps its first argument against a NaN, so that must be the running one.
    if (isExtreme && isFloat(value.dtype)) return isRunning(operands.back(), left);
    return isRunning(left, operands.back()) || (isSymmetric && isRunning(operands.back(), left));
}

/// The counters and the lengths of the loops in whose order the steps of one cell come. A loop over tiles that stands
/// right before the loop within them changes no order, so the two count as one.
std::vector<std::pair<std::string, Index>> repeatingLoopsOf(const Node& node) {
    const LoopNest& nest = node.nest();
    std::vector<std::pair<std::string, Index>> loops;
    int outer = -1;
    for (int loop = 0; loop < std::ssize(nest.extents); ++loop) {
        Index length = nest.extents[loop];
        if (recipe::Loop::writesByFibers(nest) ? std::ranges::count(nest.folded, loop) == 0 : length < 2) continue;
        const LoopCounter& counter = node.as<recipe::Loop>()->statement.counters[loop];
        if (outer >= 0 && counter.values.strides[outer] == counter.values.strides[loop] * length) {
            length *= loops.back().second;
            loops.pop_back();
        }
        loops.emplace_back(counter.name, length);
        outer = loop;
    }
    return loops;
}

}  // namespace

std::optional<LoopBlock> LoopBlock::of(const LineResult& line, std::set<std::string> taken) {
    if (line.loop() == nullptr) return std::nullopt;
    const std::string& text = line.text;
    const Statement parsed = parseLine(text);
    const auto textOf = [&](TextSpan span) { return text.substr(span.first, span.end - span.first); };
    LoopBlock block;
    block.taken_ = std::move(taken);
    Token next;
    for (const LoopHead& head : parsed.loops) {
        const auto boundAt = [&](std::size_t k) {
            // A span leaves out the brackets around a whole argument, which it does not need.
            return k < head.bounds.size() ? textOf(head.bounds[k].span) : std::string();
        };
        const std::size_t depth = block.loops_.size();
        const Index stride = line.loop()->as<recipe::Loop>()->statement.counters[depth].values.strides[depth];
        const bool hasStart = head.bounds.size() > 1;
        Loop& loop = block.loops_.emplace_back(
            Loop{head.counter, hasStart ? boundAt(0) : "", boundAt(hasStart ? 1 : 0), boundAt(2), head.isReversed,
                 head.isParallel, line.loop()->nest().extents[depth], head.isReversed ? -stride : stride});
        for (next = tokenAt(text, head.span.end); next.kind == TokenKind::Comment;
             next = tokenAt(text, next.span.end)) {
            const bool isOwnLine = rowOf(text, next.span.first) > rowOf(text, head.span.end);
            loop.comments.push_back((isOwnLine ? "\n" : "  ") + std::string(next.text));
        }
        const int indent = columnOf(text, next.span.first) - columnOf(text, head.span.first);
        if (depth == 0 && rowOf(text, next.span.first) > rowOf(text, head.span.end) &&
            text.find('\t') == std::string::npos)
            block.indent_.assign(indent, ' ');
    }
    const std::size_t margin = columnOf(text, next.span.first) - 1;
    for (std::string_view rest = std::string_view(text).substr(next.span.first); !rest.empty();) {
        const std::string_view row = rest.substr(0, rest.find('\n'));
        block.statement_.emplace_back(row.substr(std::min({margin, row.find_first_not_of(" \t"), row.size()})));
        rest.remove_prefix(std::min(row.size() + 1, rest.size()));
    }
    return block;
}

std::string LoopBlock::text() const {
    std::string text;
    std::string margin;
    for (const Loop& loop : loops_) {
        std::string range = loop.start.empty() && loop.step.empty()
                                ? loop.stop
                                : fmt::format("{}, {}{}{}", loop.start.empty() ? "0" : loop.start, loop.stop,
                                              loop.step.empty() ? "" : ", ", loop.step);
        range = fmt::format("{}({})", loop.isParallel ? "prange" : "range", range);
        text +=
            fmt::format("{}for {} in {}:", margin, loop.counter, loop.isReversed ? "reversed(" + range + ")" : range);
        margin += indent_;
        for (const std::string& comment : loop.comments)
            text += comment.starts_with('\n') ? "\n" + margin + comment.substr(1) : comment;
        text += '\n';
    }
    return text + margin + fmt::format("{}", fmt::join(statement_, "\n" + margin));
}

std::string LoopBlock::order() const {
    std::string counters;
    for (const Loop& loop : loops_) counters += (counters.empty() ? "" : " ") + loop.counter;
    return counters;
}

bool LoopBlock::uses(const Loop& loop, const std::string& counter) {
    return hasName(loop.start, counter) || hasName(loop.stop, counter) || hasName(loop.step, counter);
}

Result<LoopBlock> LoopBlock::reordered(const Permutation& order) const {
    LoopBlock block = *this;
    for (std::size_t depth = 0; depth < order.size(); ++depth) {
        const Loop& loop = block.loops_[depth] = loops_[order[depth]];
        // The outermost range may use a name that a counter then takes over.
        for (std::size_t other = 0; other < order.size(); ++other) {
            const std::string& counter = loops_[order[other]].counter;
            if (!uses(loop, counter) || (other < depth && order[other] < order[depth]) || (depth == 0 && order[0] == 0))
                continue;
            return fail(FailureKind::InvalidArgument, "The range of {} uses {}, so that loop has to stay {}.",
                        loop.counter, counter, order[depth] == 0 ? "outermost" : "inside the one over " + counter);
        }
    }
    return block;
}

Result<LoopBlock> LoopBlock::moved(int loop, int depth) const {
    Permutation order = identityPermutation(static_cast<int>(loops_.size()));
    order.erase(order.begin() + loop);
    order.insert(order.begin() + depth, loop);
    return reordered(order);
}

std::vector<Permutation> LoopBlock::orders(std::size_t limit) const {
    const auto depth = static_cast<int>(loops_.size());
    std::vector<Permutation> found;
    Permutation order;
    const auto isPlaced = [&](int loop) { return std::ranges::count(order, loop) > 0; };
    const bool pinsOutermost =
        std::ranges::any_of(loops_, [&](const Loop& loop) { return uses(loops_[0], loop.counter); });
    const std::function<void()> extend = [&] {
        if (std::ssize(order) == depth) found.push_back(order);
        for (int loop = 0; loop < (order.empty() && pinsOutermost ? 1 : depth) && found.size() < limit; ++loop) {
            bool isReady = !isPlaced(loop);
            for (int outer = 0; outer < loop; ++outer)
                isReady = isReady && (isPlaced(outer) || !uses(loops_[loop], loops_[outer].counter));
            if (!isReady) continue;
            order.push_back(loop);
            extend();
            order.pop_back();
        }
    };
    extend();
    return found;
}

std::vector<Index> LoopBlock::tileSizesOf(int loop) const {
    return properDivisorsOf(loops_[loop].iterations);
}

Result<LoopBlock> LoopBlock::split(int loop, Index size) const {
    const Loop& whole = loops_[loop];
    if (size < 1 || whole.iterations % size != 0) {
        return fail(FailureKind::InvalidArgument, "{} does not divide the {} of {}.", groupedText(size),
                    countText(whole.iterations, "iteration"), whole.counter);
    }
    TRY(checkLimit("nested loops", std::ssize(loops_) + 1, limits::kLoops));
    const std::string code = text();
    Loop tiles = whole;
    for (int number = 0; hasName(code, tiles.counter) || taken_.contains(tiles.counter); ++number)
        tiles.counter = whole.counter + std::to_string(number);
    tiles.iterations /= size;
    tiles.step = std::to_string(tiles.stepValue *= size);
    tiles.comments.clear();

    LoopBlock block = *this;
    Loop& inside = block.loops_[loop];
    inside.start = tiles.counter;
    inside.stop = shiftedText(tiles.counter, tiles.stepValue);
    inside.iterations = size;
    inside.isParallel = false;
    block.loops_.insert(block.loops_.begin() + loop, std::move(tiles));
    return block;
}

Result<LoopBlock> LoopBlock::tiled(int loop, Index size) const {
    const LoopBlock block = TRY(split(loop, size));
    int depth = loop;
    while (depth > 0 && !block.insideOf(depth - 1) && block.moved(loop, depth - 1)) --depth;
    return block.moved(loop, depth);
}

std::optional<int> LoopBlock::insideOf(int loop) const {
    const Loop& tiles = loops_[loop];
    const auto usesIt = [&](const Loop& other) { return uses(other, tiles.counter); };
    const auto inside = std::find_if(loops_.begin() + loop + 1, loops_.end(), usesIt);
    const bool isTile = inside != loops_.end() && inside->start == tiles.counter &&
                        inside->iterations * inside->stepValue == tiles.stepValue;
    return isTile ? std::optional(static_cast<int>(inside - loops_.begin())) : std::nullopt;
}

bool LoopBlock::hasTiles() const {
    return std::ranges::any_of(identityPermutation(static_cast<int>(loops_.size())),
                               [&](int loop) { return insideOf(loop).has_value(); });
}

std::vector<Index> LoopBlock::tileSizes() const {
    Index ofTiles = 0;
    Index ofAll = 0;
    for (int loop = 0; loop < std::ssize(loops_); ++loop) {
        const std::optional<int> inside = insideOf(loop);
        if (inside && !insideOf(*inside))
            ofTiles = std::gcd(ofTiles, loops_[loop].iterations * loops_[*inside].iterations);
        ofAll = std::gcd(ofAll, loops_[loop].iterations);
    }
    std::vector<Index> sizes = properDivisorsOf(ofTiles > 0 ? ofTiles : ofAll);
    std::erase_if(sizes, [&](Index size) { return !withTileSize(size); });
    return sizes;
}

Result<LoopBlock> LoopBlock::withTileSize(Index size) const {
    LoopBlock block = *this;
    for (int loop = 0; loop < std::ssize(loops_); ++loop) {
        const std::optional<int> found = insideOf(loop);
        if (!found || insideOf(*found)) continue;
        Loop& tiles = block.loops_[loop];
        Loop& inside = block.loops_[*found];
        const Index length = tiles.iterations * inside.iterations;
        const auto usesTiles = [&](const Loop& other) { return uses(other, tiles.counter); };
        if (size < 1 || length % size != 0 || std::ranges::count_if(loops_, usesTiles) > 1 ||
            hasName(fmt::format("{}", fmt::join(statement_, "\n")), tiles.counter))
            return fail(FailureKind::InvalidArgument, "The tiles of {} cannot take the size {}.", inside.counter, size);
        // The last tile may reach past the stop as it is written.
        const std::string start = tiles.start.empty() ? "0" : tiles.start;
        if (size < inside.iterations && tiles.stop != std::to_string(length * inside.stepValue))
            tiles.stop = start == "0" ? std::to_string(length * inside.stepValue)
                                      : shiftedText("(" + start + ")", length * inside.stepValue);
        tiles.iterations = length / size;
        tiles.step = std::to_string(tiles.stepValue = size * inside.stepValue);
        inside.iterations = size;
        inside.stop = shiftedText(tiles.counter, tiles.stepValue);
    }
    for (int loop = 0; !hasTiles() && loop < std::ssize(loops_); ++loop) block = TRY(block.tiled(2 * loop, size));
    return block;
}

LoopBlock LoopBlock::withParallel(std::optional<int> loop) const {
    LoopBlock block = *this;
    for (int depth = 0; depth < std::ssize(loops_); ++depth) block.loops_[depth].isParallel = depth == loop;
    return block;
}

std::set<std::string> namesBoundIn(const Evaluation& evaluation) {
    std::set<std::string> names;
    for (const LineResultPtr& line : evaluation.lines()) {
        if (line->kind == LineKind::Binding) names.insert(line->names.begin(), line->names.end());
        for (const auto& [name, dotted] : line->imports) names.insert(name);
    }
    return names;
}

Result<LineResultPtr> variantOfLine(const Evaluation& evaluation, std::size_t position, const std::string& text,
                                    RunControl& control) {
    const std::vector<LineResultPtr>& lines = evaluation.lines();
    const Worksheet worksheet{{{lines[position]->id, text}}, evaluation.settings(), evaluation.folder()};
    Evaluator::Options options{.materializes = false, .given = {lines.begin(), lines.begin() + position}};
    return TRY(Evaluator().evaluate(worksheet, control, options))->lines().back();
}

std::string alterationBy(const LineResult& variant, const LineResult& original) {
    const auto stops = [](const LineResult& line) { return line.failure && line.failure->kind != FailureKind::NotRun; };
    if (stops(variant) && !(stops(original) && original.failure->kind == variant.failure->kind))
        return "The block would fail. " + variant.failure->message;
    if (variant.loop() == nullptr || original.loop() == nullptr) return {};
    const Node& node = *original.loop();
    if (recipe::Loop::accumulates(node) ? commutes(node) : recipe::Loop::writesByFibers(node.nest())) return {};

    if (repeatingLoopsOf(*variant.loop()) == repeatingLoopsOf(node)) return {};
    return fmt::format(
        "The steps that write one cell of {} would come in another order, and {}. So the result may change.",
        original.operations.back().label,
        recipe::Loop::accumulates(node) ? "each builds on the one before" : "the last of them wins");
}

}  // namespace stridescope
