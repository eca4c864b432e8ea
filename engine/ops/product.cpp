#include "engine/ops/product.h"

#include <algorithm>

#include "engine/kernels/panels.h"
#include "engine/kernels/product_runner.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// With fewer rows or columns than this, most of each block in the registers would be padding.
constexpr Index kFewestPackedLines = 4;

}  // namespace

Pass recipe::Product::plan(const Node& node) const {
    Pass pass = Pass::unfused(node);
    if (pass.output.count() == 0) return pass;
    Pass packed = pass;
    packed.dtype = !isFloat(node.dtype())           ? DType::Int64
                   : node.dtype() == DType::Float64 ? DType::Float64
                                                    : DType::Float32;
    const auto [rows, columns] = kernels::registerBlockOf(packed.dtype);
    packed.fold->blocks = {rows, columns, kernels::kPanelDepth};
    packed.inputs = {node.readAt(0), node.readAt(1)};
    const LoopPlan loop = packed.loop();
    if (std::min(loop.rowCount(), loop.columnCount()) < kFewestPackedLines) return pass;
    const LoopAxis& inner = loop.axes()[loop.firstDepthAxis() - 1];
    packed.writing = Pass::writingOf(node.nest().write, inner.strides.front() == 1 ? inner.extent : 1);
    return packed;
}

Result<StoragePtr> recipe::Product::run(Run& run) const {
    const Pass& pass = run.record.pass;
    const double ns = static_cast<double>(countOf(run.node.nest().extents)) * ops::predictedNsPerStep(pass);
    run.control.predictNextWork(ns * 1e-9 / std::min(run.node.workers(), defaultWorkers()));
    if (!pass.fold->blocks) return Reduction::run(run);
    return run.fill(ops::predictedNsPerStep(pass), [&](std::byte* output) {
        const LoopMemory memory{
            {{run.inputs[0].get(), pass.inputs[0].dtype}, {run.inputs[1].get(), pass.inputs[1].dtype}},
            output,
            sizeOf(run.node.dtype()),
            pass.writing};
        const auto runner = std::make_shared<ProductRunner>(run.record.loop, memory, pass.dtype, run.node.dtype(),
                                                            [&] { return run.control.isCancelled(); });
        return [runner](Index tile, bool) { runner->run(tile); };
    });
}

Result<Tensor> ops::product(const Tensor& left, const Tensor& right, const std::vector<ProductLoop>& loops,
                            const Shape& shape, DType dtype, const Permutation& order) {
    if (isComplex(dtype))
        return fail(FailureKind::TypeMismatch,
                    "Complex numbers cannot be multiplied. Take abs, real or imag of them first.");
    TRY(checkedCount(shape));
    LoopNest nest;
    std::vector<AxisTag> tags(shape.size(), {kNewAxis});
    for (const ProductLoop& loop : loops) {
        if (loop.result.axis == Port::kNoAxis) {
            nest.folded.push_back(static_cast<int>(nest.extents.size()));
        } else if (loop.left.axis != Port::kNoAxis || loop.right.axis != Port::kNoAxis) {
            tags[loop.result.axis] =
                loop.left.axis != Port::kNoAxis ? left.axes[loop.left.axis] : right.axes[loop.right.axis];
        }
        nest.extents.push_back(loop.extent);
    }
    TRY(checkedCount(nest.extents));
    const auto portOf = [&](const Layout& layout, DType type, ProductLoop::Move ProductLoop::* side) {
        std::vector<int> axes;
        std::vector<Index> steps;
        for (const ProductLoop& loop : loops) {
            axes.push_back((loop.*side).axis);
            steps.push_back((loop.*side).step);
        }
        return Port::along(layout, type, nest.extents, std::move(axes), std::move(steps));
    };
    nest.reads = {portOf(left.layout, left.dtype, &ProductLoop::left),
                  portOf(right.layout, right.dtype, &ProductLoop::right)};
    nest.write = portOf(Layout::rowMajor(shape), dtype, &ProductLoop::result);
    const Formula formula{isFloat(dtype)           ? DType::Float64
                          : dtype == DType::UInt64 ? dtype
                                                   : DType::Int64,
                          kernels::Op::Multiply, kernels::Op::Add};
    Tensor result = filled({std::make_unique<recipe::Product>(formula),
                            std::move(nest),
                            {left, right},
                            std::max(left.workers, right.workers)},
                           order);
    identifyNewAxes(result.axes = std::move(tags));
    return result;
}

double ops::predictedNsPerStep(const Pass& pass) {
    return pass.fold->blocks ? 0.4 / static_cast<double>(pass.fold->blocks->columns) : 0.3;
}

}  // namespace stridescope
