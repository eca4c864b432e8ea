#include "engine/ops/reduction.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/ops/chunk_folder.h"
#include "engine/ops/run.h"
#include "engine/traversal/result_order.h"

namespace stridescope {

Result<StoragePtr> recipe::Reduction::run(Run& run) const {
    RunRecord& record = run.record;
    const Node& node = run.node;
    auto buffer = TRY(ResultBuffer::allocate(node.bytes()));
    ChunkedReducer reducer(record.loop = record.pass.loop());
    ChunkFolder seams(run, buffer->data());
    std::vector<RunningResults> shared = TRY(reducer.reduce(
        run.workers, run.control,
        [&](ChunkBlocks& blocks) {
            ChunkFolder folder(run, buffer->data());
            while (blocks.next()) folder.fold({blocks.first(), blocks.count()});
            return std::move(folder).unfinished();
        },
        [&](std::vector<RunningResults>& whole, const std::vector<RunningResults>& later) {
            for (const RunningResults& results : later) {
                if (!whole.empty() && whole.back().first == results.first) {
                    seams.merge(whole.back(), results);
                } else {
                    whole.push_back(results);
                }
            }
        }));
    for (RunningResults& results : shared) seams.write(results);
    if (record.loop.count() == 0) {
        const Scalar ofNothing =
            formula().finish(kernels::identityOf(*formula().combiner, record.pass.dtype), 0).as(node.dtype());
        kernels::fill(sizeOf(node.dtype()), ofNothing.data(), buffer->data(), node.count());
    }
    record.partition = reducer.partition();
    record.timeline = reducer.timeline();
    return std::make_shared<Storage>(node.dtype(), node.count(), std::move(buffer));
}

ops::ReductionRule ops::ruleOf(ReductionKind kind, DType dtype, Dialect typing) {
    using enum kernels::Op;
    const DType own = promoted(dtype, dtype);
    const bool staysUnsigned = kindOf(own) == DTypeKind::Unsigned && typing != Dialect::Torch;
    const DType wide = isFloat(own) ? DType::Float64 : staysUnsigned ? DType::UInt64 : DType::Int64;
    const DType truth = typing == Dialect::Torch && own == DType::UInt8 ? own : DType::Bool;
    switch (kind) {
        case ReductionKind::Min: return {{own, {}, Minimum}, own, false};
        case ReductionKind::Max: return {{own, {}, Maximum}, own, false};
        case ReductionKind::ArgMin: return {{own, {}, Minimum, false, true}, DType::Int64, false};
        case ReductionKind::ArgMax: return {{own, {}, Maximum, false, true}, DType::Int64, false};
        case ReductionKind::Sum: return {{wide, {}, Add}, isFloat(own) ? own : wide};
        case ReductionKind::Mean: return {{DType::Float64, {}, Add, true}, isFloat(own) ? own : DType::Float64};
        case ReductionKind::Product: return {{wide, {}, Multiply}, isFloat(own) ? own : wide};
        case ReductionKind::Any: return {{DType::Bool, {}, Or}, truth};
        case ReductionKind::All: return {{DType::Bool, {}, And}, truth};
    }
    __builtin_unreachable();
}

Result<Tensor> ops::reduce(ReductionKind kind, const Tensor& tensor, const ReductionOptions& options) {
    if (isComplex(tensor.dtype) || isComplex(options.resultType.value_or(tensor.dtype)))
        return fail(FailureKind::TypeMismatch,
                    "Complex numbers cannot be reduced. Take abs, real or imag of them first.");
    const ReductionRule rule = ruleOf(kind, tensor.dtype, options.rules.typing);
    const Shape& extents = tensor.shape();
    const std::vector<int> folded = options.axes.value_or(identityPermutation(tensor.rank()));
    if (!rule.takesNothing && countOf(permuted(extents, folded)) == 0) {
        return fail(FailureKind::InvalidArgument, "A tensor of shape {} has no cells to choose from{}.",
                    tupleText(extents), std::ssize(folded) < tensor.rank() ? " along these axes" : "");
    }
    Shape shape;
    std::vector<AxisTag> tags;
    std::vector<int> ownAxes(tensor.rank(), Port::kNoAxis);
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const bool isFolded = std::ranges::count(folded, axis) > 0;
        if (isFolded && !options.keepsAxes) continue;
        ownAxes[axis] = static_cast<int>(shape.size());
        shape.push_back(isFolded ? 1 : extents[axis]);
        tags.push_back(tensor.axes[axis]);
    }
    // NumPy keeps the order of the axes that are left. PyTorch does not, and nor does NumPy for positions.
    Permutation order;
    if (options.rules.layout == Dialect::NumPy && !rule.formula.findsPosition) {
        order = permuted(ownAxes, orderOfResult(Dialect::NumPy, {&tensor.layout, 1}));
        std::erase(order, Port::kNoAxis);
    }
    LoopNest nest{
        .extents = extents,
        .reads = {Port::broadcast(tensor.layout, tensor.dtype, extents)},
        .write = Port::along(Layout::rowMajor(shape), options.resultType.value_or(rule.resultType), extents, ownAxes),
        .folded = folded};
    Tensor result =
        filled({std::make_unique<recipe::Reduction>(rule.formula), std::move(nest), {tensor}, tensor.workers}, order);
    result.axes = std::move(tags);
    return result;
}

}  // namespace stridescope
