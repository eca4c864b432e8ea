#include "engine/ops/reduction.h"

#include <algorithm>
#include <cstring>

#include "engine/core/text.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/ops/promotion.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

recipe::Reduction::Rule ruleOf(ReductionKind kind, DType dtype) {
    using enum kernels::Op;
    const DType own = ops::promoted(dtype, dtype);
    const DType wide = isFloat(own)                         ? DType::Float64
                       : kindOf(own) == DTypeKind::Unsigned ? DType::UInt64
                                                            : DType::Int64;
    switch (kind) {
        case ReductionKind::Min: return {Minimum, own, own};
        case ReductionKind::Max: return {Maximum, own, own};
        case ReductionKind::Sum: return {Add, wide, isFloat(own) ? own : wide, Scalar(0)};
        case ReductionKind::Mean: return {Add, DType::Float64, isFloat(own) ? own : DType::Float64, Scalar(0), true};
        case ReductionKind::Any: return {Or, DType::Bool, DType::Bool, Scalar(false)};
        case ReductionKind::All: return {And, DType::Bool, DType::Bool, Scalar(true)};
    }
    __builtin_unreachable();
}

/// Combines the blocks of one chunk lane by lane with the pointwise kernel, and then the lanes with each other.
std::optional<Scalar> combineChunk(const Pass& pass, BlockReader reader, ChunkBlocks& blocks) {
    if (!blocks.next()) return std::nullopt;
    const Index size = sizeOf(pass.dtype);
    // No block is longer than the first.
    const Index lanes = blocks.count();
    Scratch totals;
    Scratch next;
    std::memcpy(totals.reserve(lanes * size), reader.readAs(pass.dtype, blocks.first(), lanes), lanes * size);
    while (blocks.next()) {
        const Index count = blocks.count();
        const std::array<const void*, 2> inputs{totals.data(), reader.readAs(pass.dtype, blocks.first(), count)};
        kernels::apply(*pass.combiner, pass.dtype, inputs, next.reserve(lanes * size), count);
        std::memcpy(next.data() + count * size, totals.data() + count * size, (lanes - count) * size);
        std::swap(totals, next);
    }
    return kernels::fold(*pass.combiner, pass.dtype, std::nullopt, totals.data(), lanes);
}

/// The tests that find the cells which decide a result: the extreme, the first that is true, what is not finite.
std::vector<CellCondition> decidingTests(kernels::Op combiner, const std::optional<Scalar>& result) {
    using Test = CellCondition::Test;
    if (combiner == kernels::Op::Or) return {{Test::NotEqual}};
    if (combiner == kernels::Op::And) return {{Test::Equal}};
    if (!result) return {};
    if (combiner != kernels::Op::Add) return {{result->isNan() ? Test::Nan : Test::Equal, *result}};
    if (result->isNan()) return {{Test::Nan}, {Test::Infinite}};
    return result->isInfinite() ? std::vector<CellCondition>{{Test::Infinite}} : std::vector<CellCondition>();
}

}  // namespace

// An operand is never fused, since the order of a floating sum would then depend on what happens to be stored.
Pass recipe::Reduction::plan(const Node& node) const {
    return Pass::unfused(node);
}

Result<StoragePtr> recipe::Reduction::run(Run& run) const {
    RunRecord& record = run.record;
    const Pass& pass = record.pass;
    ChunkedReducer reducer(record.loop = pass.loop());
    const Layout walk = record.loop.walkOf(1);
    const std::optional<Scalar> running = TRY(reducer.reduce(
        run.workers, run.control,
        [&](ChunkBlocks& blocks) {
            return combineChunk(pass, {*run.inputs.front(), pass.inputs.front().dtype, walk}, blocks);
        },
        [&](std::optional<Scalar>& whole, const std::optional<Scalar>& later) {
            whole = kernels::fold(rule_.combiner, pass.dtype, whole, later->data(), 1);
        }));
    record.partition = reducer.partition();
    record.timeline = reducer.timeline();

    const Scalar result =
        formula().finish(running ? *running : *rule_.ofNothing, record.loop.count()).as(rule_.resultType);
    auto buffer = TRY(ResultBuffer::allocate(sizeOf(rule_.resultType)));
    std::memcpy(buffer->data(), result.data(), sizeOf(rule_.resultType));
    return std::make_shared<Storage>(rule_.resultType, 1, std::move(buffer));
}

std::optional<Scalar> recipe::Reduction::cellAt(const Node& /*node*/, Index /*address*/,
                                                CellEvaluator& /*cells*/) const {
    return std::nullopt;
}

// The cells that decide the result come first. An extreme needs no others.
Status recipe::Reduction::addInputs(const Node& node, const Coordinate& /*cell*/, InputCollector& inputs) const {
    constexpr Index kMaxListedCells = 1024;
    const Shape& extents = node.nest().extents;
    const Index count = countOf(extents);
    const StoragePtr result = node.stored();
    std::vector<Index> steps;
    for (const CellCondition& test :
         decidingTests(rule_.combiner, result ? std::optional(readCell(*result, node.dtype(), 0)) : std::nullopt)) {
        if (const std::optional<Index> step = TRY(inputs.findStep(0, test))) steps.push_back(*step);
    }
    const bool isExtreme = rule_.combiner == kernels::Op::Minimum || rule_.combiner == kernels::Op::Maximum;
    if (!isExtreme || steps.empty()) {
        const std::vector<Index> deciding = steps;
        for (Index step = 0; step < std::min(count, kMaxListedCells); ++step) {
            if (std::ranges::count(deciding, step) == 0) steps.push_back(step);
        }
        if (std::ssize(steps) < count) inputs.markIncomplete();
    }
    for (const Index step : steps) inputs.add(0, coordinateOf(step, extents), {});
    return {};
}

Result<Tensor> ops::reduce(ReductionKind kind, const Tensor& tensor) {
    if (isComplex(tensor.dtype)) {
        return fail(FailureKind::TypeMismatch, "A {} tensor cannot be reduced. Take abs, real or imag of it first.",
                    nameOf(tensor.dtype));
    }
    const recipe::Reduction::Rule rule = ruleOf(kind, tensor.dtype);
    if (!rule.ofNothing && tensor.count() == 0) {
        return fail(FailureKind::InvalidArgument, "A tensor of shape {} has no cells to choose from.",
                    tupleText(tensor.shape()));
    }
    const Shape& extents = tensor.shape();
    LoopNest nest{extents,
                  {Port::broadcast(tensor.layout, tensor.dtype, extents)},
                  Port::broadcast(Layout(), rule.resultType, extents)};
    return Tensor::over(std::make_shared<Node>(
        Node::Description{std::make_unique<recipe::Reduction>(rule), std::move(nest), {tensor}, tensor.workers}));
}

}  // namespace stridescope
