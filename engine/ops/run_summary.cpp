#include <cstring>

#include "engine/kernels/block_reader.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// Fixed, so that a sum is rounded in the same places for every worker count.
constexpr Index kSummaryBands = 256;

struct Fold {
    kernels::Op op;
    DType type;

    static Fold of(ReductionKind summary, DType dtype) {
        using kernels::Op;
        const auto in = [](Op op, DType type) { return Fold{op, kernels::computeTypeOf(op, type)}; };
        const DType wide = isFloat(dtype)                         ? DType::Float64
                           : kindOf(dtype) == DTypeKind::Unsigned ? DType::UInt64
                                                                  : DType::Int64;
        switch (summary) {
            case ReductionKind::Min: return in(Op::Minimum, isFloat8(dtype) ? DType::Float32 : dtype);
            case ReductionKind::Max: return in(Op::Maximum, isFloat8(dtype) ? DType::Float32 : dtype);
            case ReductionKind::Sum: return in(Op::Add, wide);
            case ReductionKind::Mean: return in(Op::Add, DType::Float64);
            case ReductionKind::Any: return in(Op::Or, DType::Bool);
            default: return in(Op::And, DType::Bool);
        }
    }
};

/// Combines blocks lane by lane with the pointwise kernel, and folds the lanes in halves at the end.
class Accumulator {
public:
    explicit Accumulator(Fold reduction) : reduction_(reduction), size_(sizeOf(reduction.type)) {}

    /// No block is longer than the first.
    void add(const void* values, Index count) {
        if (lanes_ == 0) {
            lanes_ = count;
            std::memcpy(totals_.reserve(count * size_), values, count * size_);
            return;
        }
        const std::array<const void*, 2> inputs{totals_.data(), values};
        kernels::apply(reduction_.op, reduction_.type, inputs, next_.reserve(lanes_ * size_), count);
        std::memcpy(next_.data() + count * size_, totals_.data() + count * size_, (lanes_ - count) * size_);
        std::swap(totals_, next_);
    }

    std::optional<Scalar> finish() {
        if (lanes_ == 0) return std::nullopt;
        while (lanes_ > 1) {
            const Index folded = lanes_ / 2;
            lanes_ -= folded;
            add(totals_.data() + lanes_ * size_, folded);
        }
        return Scalar(reduction_.type, totals_.data());
    }

private:
    Fold reduction_;
    int size_;
    Index lanes_ = 0;
    Scratch totals_;
    Scratch next_;
};

}  // namespace

Result<StoragePtr> runReduction(Run& run) {
    const Tensor& operand = run.node.operands().front();
    const ReductionKind summary = run.node.as<recipe::Reduction>()->kind;
    const Fold reduction = Fold::of(summary, operand.dtype);
    RunRecord& record = run.record;
    record.loop = record.pass.loop();
    record.partition = Partition::of(record.loop, 0.3, kSummaryBands);

    std::vector<Accumulator> partials;
    partials.reserve(record.partition.bands);
    for (Index band = 0; band < record.partition.bands; ++band) partials.emplace_back(reduction);
    TRY(forEachTile(run, run.node.workers(), [&](Index tile, Index band, int) {
        BlockReader reader(*run.inputs.front(), operand.dtype, operand.layout);
        record.loop.forEachBlock(record.loop.tileAt(tile), [&](const Block& block) {
            partials[band].add(reader.readAs(reduction.type, block.first, block.count), block.count);
        });
    }));

    Accumulator whole(reduction);
    for (Accumulator& partial : partials) {
        if (const std::optional<Scalar> value = partial.finish()) whole.add(value->data(), 1);
    }
    Scalar result = whole.finish().value_or(Scalar(summary == ReductionKind::All));
    if (summary == ReductionKind::Mean) result = Scalar(result.toDouble() / static_cast<double>(operand.count()));

    const DType dtype = run.node.dtype();
    auto buffer = TRY(ResultBuffer::allocate(sizeOf(dtype)));
    std::memcpy(buffer->data(), result.as(dtype).data(), sizeOf(dtype));
    return std::make_shared<Storage>(dtype, 1, std::move(buffer));
}

}  // namespace stridescope
