#include "engine/ops/folding.h"

#include <algorithm>

#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// The tests that find the cells which decide a result: the extreme, the first that is true, what is not finite.
std::vector<CellCondition> decidingTests(kernels::Op combiner, const std::optional<Scalar>& result) {
    using Test = CellCondition::Test;
    using enum kernels::Op;
    if (combiner == Or) return {{Test::NotEqual}};
    if (combiner == And) return {{Test::Equal}};
    if (!result) return {};
    if (combiner == Minimum || combiner == Maximum) return {{result->isNan() ? Test::Nan : Test::Equal, *result}};
    if (result->isNan()) return {{Test::Nan}, {Test::Infinite}};
    return result->isInfinite() ? std::vector<CellCondition>{{Test::Infinite}} : std::vector<CellCondition>();
}

/// Finds the input of a sum of products that has one value for each block, as a vector has for a matrix's row.
std::optional<int> factorOf(const Run& run) {
    const Pass& pass = run.record.pass;
    const LoopPlan& loop = run.record.loop;
    const auto hasTermType = [&](const Tensor& input) { return input.dtype == pass.termType(); };
    if (run.node.recipe().formula().keepsEveryStep || pass.fold->combiner != kernels::Op::Add ||
        !pass.program.isJust(kernels::Op::Multiply) || !isFloat(pass.termType()) || pass.inputs.size() != 2 ||
        !std::ranges::all_of(pass.inputs, hasTermType) || !loop.isTiled() || loop.joinsRows())
        return std::nullopt;
    for (const int input : {0, 1}) {
        const auto repeats = [&](const LoopAxis& axis) { return axis.strides[input + 1] == 0; };
        if (std::ranges::all_of(std::span(loop.axes()).subspan(loop.firstColumnAxis()), repeats)) return input;
    }
    return std::nullopt;
}

}  // namespace

Fiber::Fiber(const Shape& extents, std::vector<int> loops, Coordinate counters)
    : loops_(std::move(loops)), extents_(permuted(extents, loops_)), first_(std::move(counters)) {
    for (const int loop : loops_) first_[loop] = 0;
}

Coordinate Fiber::countersAt(Index position) const {
    Coordinate counters = first_;
    const Coordinate folded = coordinateOf(position, extents_);
    for (std::size_t k = 0; k < loops_.size(); ++k) counters[loops_[k]] = folded[k];
    return counters;
}

Layout Fiber::partOf(const Layout& port) const {
    return {extents_, permuted(port.strides, loops_), port.addressOf(first_)};
}

BlockComputer::BlockComputer(const Run& run, std::optional<TurnDuties> duties)
    : pass_(run.record.pass),
      loop_(run.record.loop),
      termType_(pass_.termType()),
      duties_(duties),
      factor_(factorOf(run)),
      inputs_(pass_.inputs.size()) {
    readers_.reserve(inputs_.size());
    for (int k = 0; k < std::ssize(inputs_); ++k)
        readers_.emplace_back(*run.inputs[k], pass_.inputs[k].dtype, loop_.walkOf(k + 1));
}

void BlockComputer::announce(const Block& block) {
    ahead_.clear();
    if (block.count == 0) return;
    for (const BlockReader& reader : readers_) reader.announce(block.first, block.count, ahead_);
    ahead_.spreadOver(block.count * ((factor_ ? 0 : pass_.program.workPerCell()) + sizeOf(termType_)));
}

kernels::Terms BlockComputer::termsAt(const Block& block) {
    constexpr Index kRowsAhead = 2;
    if (!duties_) announce(loop_.blockAfter(block, kRowsAhead));
    if (duties_ && duties_->fetchDistance > 0) announce(loop_.shifted(block, duties_->fetchDistance));
    if (factor_) {
        return {static_cast<const std::byte*>(readers_[1 - *factor_].read(block.first, block.count)), termType_,
                readers_[*factor_].read(block.first, 1)};
    }
    for (std::size_t k = 0; k < inputs_.size(); ++k) inputs_[k] = readers_[k].read(block.first, block.count);
    if (pass_.program.isCopy()) return {static_cast<const std::byte*>(inputs_.front()), termType_};
    const Index size = sizeOf(termType_);
    std::byte* const terms = duties_ && duties_->keptTerms != nullptr
                                 ? duties_->keptTerms + block.first % loop_.tileColumns() * size
                                 : values_.reserve(block.count * size);
    pass_.program.run(inputs_, terms, block.count, registers_, &ahead_);
    return {terms, termType_};
}

// The loops follow the operand's layout whatever is fused, so an input that lies across them is better stored first.
Pass recipe::Folding::plan(const Node& node) const {
    Pass pass = Pass::fusing(node);
    const auto liesAcross = [&](const Tensor& input) {
        const Permutation order = permuted(input.layout, pass.fold->leader.axisOrder()).merged().axisOrder();
        return !input.layout.broadcastAxis() && !std::ranges::is_sorted(order);
    };
    return pass.fused.empty() || std::ranges::none_of(pass.inputs, liesAcross) ? pass : Pass::unfused(node);
}

// The steps that decide the result come first. An extreme needs no others.
Status recipe::Folding::addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const {
    constexpr Index kMaxListedSteps = 1024;
    const LoopNest& nest = node.nest();
    if (countOf(nest.extents) == 0) return {};
    const Coordinate counters = *nest.write.countersReaching(
        cell, Coordinate(nest.extents.size()), identityPermutation(static_cast<int>(nest.extents.size())));
    const Fiber fiber(nest.extents, nest.folded, counters);
    const Index length = formula_.keepsEveryStep ? fiber.positionOf(counters) + 1 : fiber.length();
    const StoragePtr stored = node.stored();
    const auto result =
        stored ? std::optional(readCell(*stored, node.dtype(), nest.write.addressOf(counters))) : std::nullopt;

    std::vector<Index> steps;
    const auto list = [&](Index step) {
        if (step < length && std::ranges::count(steps, step) == 0) steps.push_back(step);
    };
    if (formula_.findsPosition && result) list(result->toInteger());
    for (const CellCondition& test :
         decidingTests(*formula_.combiner, formula_.findsPosition ? std::nullopt : result)) {
        for (int read = 0; read < std::ssize(nest.reads); ++read)
            list(TRY(inputs.findStep(read, fiber.partOf(nest.reads[read].layout), test)).value_or(length));
    }
    if (steps.empty() || (formula_.combiner != kernels::Op::Minimum && formula_.combiner != kernels::Op::Maximum)) {
        for (Index step = 0; step < std::min(length, kMaxListedSteps); ++step) list(step);
        if (std::ssize(steps) < length) inputs.markIncomplete();
    }
    for (const Index step : steps) {
        for (int read = 0; read < std::ssize(nest.reads); ++read) inputs.add(read, fiber.countersAt(step), {});
    }
    return {};
}

}  // namespace stridescope
