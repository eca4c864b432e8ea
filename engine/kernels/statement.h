#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/kernels/program.h"

namespace stridescope {

/// The value that one step of a `for` block writes, as a tree.
struct StepExpression {
    enum class Kind { Read, Counter, Number, Computed };

    Kind kind = Kind::Number;
    DType dtype = DType::Int64;
    /// The read port, or the loop of the counter.
    int index = 0;
    Scalar number;
    /// What is computed from the operands, once they are cast to `operandType`. None for a cast.
    std::optional<kernels::Op> op;
    DType operandType = DType::Int64;
    std::vector<StepExpression> operands;

    bool operator==(const StepExpression&) const = default;
};

/// Takes the steps of a `for` block one after the other: each reads, computes and writes before the next begins.
/// Common statements have a compiled scalar loop. Any other is interpreted, at one kernel call for each operation.
class StatementKernel {
public:
    /// Where a box of steps finds its cells. For a counter, the address is the value.
    struct Stream {
        const std::byte* cells = nullptr;
        Index start = 0;
        /// How far the next column moves the address, and how far each row begins from `start`. Null if none does.
        Index stride = 0;
        const Index* rowOffsets = nullptr;
        /// If set, the address of each step of the box, in place of the strides.
        const Index* addresses = nullptr;

        Index startOf(Index row) const { return start + (rowOffsets != nullptr ? rowOffsets[row] : 0); }
    };

    /// Consecutive steps: `rows` rounds of the innermost loop, each of `columns` steps.
    struct Box {
        std::vector<Stream> reads;
        std::vector<Stream> counters;
        Stream write;
        std::byte* target = nullptr;
        Index rows = 1;
        Index columns = 1;
    };

    /// `isStrided` promises that no stream will have `addresses`. The expression must outlive the kernel.
    StatementKernel(const StepExpression& value, bool isStrided);

    bool isCompiled() const { return compiled_ != nullptr; }
    /// A rough guess, for cells that are in the cache.
    double nsPerStep() const;

    /// One thread runs a kernel at a time.
    void run(const Box& box);

private:
    using CompiledLoop = void (*)(std::span<const Stream> leaves, const Box& box);

    Program::Slot append(const StepExpression& expression);
    void interpret(const Box& box);

    DType dtype_;
    /// The reads, counters and numbers of the expression, from left to right. They are the inputs of the program.
    std::vector<const StepExpression*> leaves_;
    Program program_;
    CompiledLoop compiled_ = nullptr;
    std::vector<Stream> streams_;
    Program::Registers registers_;
};

}  // namespace stridescope
