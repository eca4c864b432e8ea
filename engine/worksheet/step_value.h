#pragma once

#include <limits>
#include <span>
#include <vector>

#include "engine/functions/call.h"
#include "engine/kernels/statement.h"

/// The values that the statement of a `for` block is evaluated over. One that changes from step to step is a tensor of
/// rank 0 whose node has no values: asking for them fails.
namespace stridescope {

struct StepValue {
    Argument argument;
    /// Whether it stands for a plain number of Python's, such as a counter. It then adapts to the dtype of a cell.
    bool isPython = false;
    /// What such a number lies between, where that is known.
    double lowest = -std::numeric_limits<double>::infinity();
    double highest = std::numeric_limits<double>::infinity();

    /// Whether it is Python's `max` or `min` of a cell and a plain number, and so at some steps that number.
    bool mayBePython = false;

    /// Makes the stand-in for a read or a counter.
    static StepValue standingFor(StepExpression leaf, Dialect library);
    /// Wraps a value that is the same at every step.
    static StepValue constant(Argument given);

    const Tensor* tensor() const { return argument.value.as<Tensor>(); }
    bool isCell() const { return tensor() != nullptr && !isPython; }
    /// As the operand of a kernel. It fails for anything but a number or a tensor.
    Result<Tensor> operand() const;
    /// Casts it, and keeps whether it is Python's. An integer of Python's must fit.
    Result<StepValue> as(DType dtype) const;
};

/// Applies a kernel to plain numbers as Python does. It fails where the result may need more than 64 bits, and for a
/// divisor that may be zero.
Result<StepValue> pythonOperation(kernels::Op op, std::vector<StepValue> operands);

/// The dtype that cells and plain numbers are promoted to.
DType commonTypeOf(std::span<const StepValue> values, Dialect typing);

/// Reads back the operations that made a value from stand-ins. Empty if one of them is not pointwise.
Result<std::optional<StepExpression>> stepExpressionOf(const Tensor& value);

}  // namespace stridescope
