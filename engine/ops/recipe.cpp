#include "engine/ops/recipe.h"

namespace stridescope {

DType Formula::computeType() const {
    const std::optional<kernels::Op> kernel = combiner ? combiner : op;
    return kernel ? kernels::computeTypeOf(*kernel, operandType) : operandType;
}

Program::Slot Formula::appendTo(Program& program, std::span<const Program::Slot> reads, DType resultType) const {
    return op ? program.apply(*op, reads, operandType, resultType) : program.cast(reads.front(), resultType);
}

Scalar Formula::finish(const Scalar& running, Index steps) const {
    return dividesByCount ? Scalar(running.toDouble() / static_cast<double>(steps)) : running;
}

std::optional<int> Formula::chosenRead(const std::optional<Scalar>& mask) const {
    if (op != kernels::Op::Select || !mask) return std::nullopt;
    return mask->isZero() ? 2 : 1;
}

}  // namespace stridescope
