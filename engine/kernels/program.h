#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/core/scalar.h"
#include "engine/kernels/kernels.h"
#include "engine/kernels/lookahead.h"
#include "engine/kernels/scratch.h"

namespace stridescope {

/// A list of kernel calls that is interpreted once per block. Fusing operations is appending them to one list, and
/// since each is cast back to its own dtype, the bits are those of running them one by one.
class Program {
public:
    /// An input, or the result of an instruction. A result may be used once.
    struct Slot {
        DType dtype = DType::Float32;
        bool isInput = true;
        /// The number of the input, or of the register.
        int index = 0;
    };

    /// One thread's memory for the values between instructions.
    using Registers = std::vector<Scratch>;

    Slot addInput(DType dtype);
    Slot cast(Slot value, DType dtype);
    /// Casts the operands to `operandType` (a select's mask to bool), computes, and casts to `resultType`.
    Slot apply(kernels::Op op, std::span<const Slot> operands, DType operandType, DType resultType);

    /// With no instructions, the result is input 0.
    bool isCopy() const { return instructions_.empty(); }
    bool isJust(kernels::Op op) const { return size() == 1 && instructions_.front().op == op; }
    std::size_t size() const { return instructions_.size(); }

    /// Puts the last instruction's result for `count` cells in `out`. `ahead` keeps pace with the work.
    void run(std::span<const void* const> inputs, void* out, Index count, Registers& registers,
             kernels::Lookahead* ahead = nullptr) const;
    /// Counts the work for one cell as the bytes that would be written in that time.
    Index workPerCell() const { return workPerCell_; }

    /// A rough guess, good enough to decide whether threads pay.
    double nsPerCell() const;

    /// One entry for each instruction: "uint8 to float64", "divide float64".
    std::vector<std::string> listing() const;

private:
    struct Instruction {
        /// None for a cast.
        std::optional<kernels::Op> op;
        std::array<Slot, 3> operands;
        std::size_t operandCount = 0;
        Slot result;
    };

    Slot append(std::optional<kernels::Op> op, std::span<const Slot> operands, DType resultType);

    std::vector<Instruction> instructions_;
    std::vector<int> freeRegisters_;
    int inputCount_ = 0;
    int registerCount_ = 0;
    Index workPerCell_ = 0;
};

}  // namespace stridescope
