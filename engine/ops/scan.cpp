#include "engine/ops/scan.h"

#include "engine/kernels/folds.h"
#include "engine/ops/run.h"
#include "engine/traversal/result_order.h"

namespace stridescope {
namespace {

/// Computes the tiles of a scan, which must come in order within each fold. Each thread has its own.
class Scanner {
public:
    Scanner(const Run& run, std::byte* output)
        : pass_(run.record.pass),
          loop_(run.record.loop),
          resultType_(run.node.dtype()),
          writer_(output, sizeOf(resultType_)),
          steps_(loop_.walkOf(0).merged()),
          computer_(run) {}

    void run(Index number) {
        const Tile tile = loop_.tileAt(number);
        loop_.forEachBlock(tile, [&](const Block& block) { scan(block, loop_.isTiled() ? tile.columns : 1); });
    }

private:
    void scan(const Block& block, Index width) {
        const Index size = sizeOf(pass_.dtype);
        const Index length = loop_.foldLength();
        const std::byte* const values = computer_.termsAt(block).cells;
        std::byte* const results = results_.reserve(block.count * size);
        const Index rows = std::min(block.count / width, length);
        const Scalar identity = kernels::identityOf(pass_.fold->combiner, pass_.dtype);
        for (Index done = 0; done < block.count; done += rows * width) {
            if (block.first / loop_.foldWidth() % length == 0)
                kernels::fill(sizeOf(pass_.dtype), identity.data(), totals_.reserve(width * size), width);
            kernels::scanColumns(pass_.fold->combiner, pass_.dtype, values + done * size, rows, width, totals_.data(),
                                 results + done * size);
        }
        kernels::cast(pass_.dtype, resultType_, results, cast_.reserve(block.count * sizeOf(resultType_)), block.count);
        writer_.write(cast_.data(), steps_, {block.first, block.count});
    }

    const Pass& pass_;
    const LoopPlan& loop_;
    DType resultType_;
    ResultWriter writer_;
    Layout steps_;
    BlockComputer computer_;
    Scratch totals_;
    Scratch results_;
    Scratch cast_;
};

}  // namespace

Result<StoragePtr> recipe::Scan::run(Run& run) const {
    return run.fill(1, [&](std::byte* output) {
        return [scanner = std::make_shared<Scanner>(run, output)](Index tile, bool) { scanner->run(tile); };
    });
}

Result<Tensor> ops::scan(ReductionKind kind, const Tensor& tensor, int axis, std::optional<DType> resultType,
                         Rules rules) {
    if (isComplex(tensor.dtype) || isComplex(resultType.value_or(tensor.dtype)))
        return fail(FailureKind::TypeMismatch,
                    "Complex numbers cannot be accumulated. Take abs, real or imag of them first.");
    ReductionRule rule = ruleOf(kind, tensor.dtype, rules.typing);
    rule.formula.keepsEveryStep = true;
    LoopNest nest = nestFilling(tensor.shape(), resultType.value_or(rule.resultType), {&tensor, 1});
    nest.folded = {axis};
    Tensor result =
        filled({std::make_unique<recipe::Scan>(rule.formula), std::move(nest), {tensor}, tensor.workers},
               rules.layout == Dialect::NumPy ? orderOfResult(Dialect::NumPy, {&tensor.layout, 1}) : Permutation());
    result.axes = tensor.axes;
    return result;
}

}  // namespace stridescope
