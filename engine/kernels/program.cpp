#include "engine/kernels/program.h"

#include <fmt/core.h>

#include <algorithm>

namespace stridescope {
namespace {

using kernels::Op;

/// a < b is b > a.
Op mirrored(Op comparison) {
    switch (comparison) {
        case Op::Less: return Op::Greater;
        case Op::LessEqual: return Op::GreaterEqual;
        case Op::Greater: return Op::Less;
        case Op::GreaterEqual: return Op::LessEqual;
        default: return comparison;
    }
}

/// An addition takes as long for a cell as writing one byte to memory does, and a function such as exp several times
/// that.
Index workOf(std::optional<Op> op) {
    return op && traitsOf(*op).nsPerCell > traitsOf(Op::Add).nsPerCell ? 4 : 1;
}

}  // namespace

Program::Slot Program::addInput(DType dtype) {
    return {dtype, true, inputCount_++};
}

Program::Slot Program::cast(Slot value, DType dtype) {
    return value.dtype == dtype ? value : append(std::nullopt, {&value, 1}, dtype);
}

Program::Slot Program::apply(Op op, std::span<const Slot> operands, DType operandType, DType resultType) {
    const auto isUnsigned64 = [](const Slot& slot) { return slot.dtype == DType::UInt64; };
    if (isComparison(op) && operandType == DType::Int64 && std::ranges::any_of(operands, isUnsigned64)) {
        const bool swaps = isUnsigned64(operands[0]);
        const std::array ordered{cast(operands[swaps ? 1 : 0], DType::Int64), operands[swaps ? 0 : 1]};
        return append(swaps ? mirrored(op) : op, ordered, DType::Bool);
    }

    const DType computeType = kernels::computeTypeOf(op, operandType);
    std::array<Slot, 3> widened;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const bool isMask = op == Op::Select && k == 0;
        widened[k] = isMask ? cast(operands[k], DType::Bool) : cast(cast(operands[k], operandType), computeType);
    }
    const bool givesBool = traitsOf(op).typing == kernels::Typing::Predicate;
    const DType computed = givesBool ? DType::Bool : op == Op::Select ? computeType : componentOf(computeType);
    return cast(append(op, std::span(widened).first(operands.size()), computed), resultType);
}

Program::Slot Program::append(std::optional<Op> op, std::span<const Slot> operands, DType resultType) {
    if (freeRegisters_.empty()) freeRegisters_.push_back(registerCount_++);
    Instruction instruction{op, {}, operands.size(), {resultType, false, freeRegisters_.back()}};
    freeRegisters_.pop_back();
    std::ranges::copy(operands, instruction.operands.begin());
    for (const Slot& operand : operands) {
        if (!operand.isInput) freeRegisters_.push_back(operand.index);
    }
    workPerCell_ += workOf(op);
    return instructions_.emplace_back(instruction).result;
}

// The next block is fetched between the instructions. Memory would else idle until the results are written.
void Program::run(std::span<const void* const> inputs, void* out, Index count, Registers& registers,
                  kernels::Lookahead* ahead) const {
    registers.resize(registerCount_);
    for (const Instruction& instruction : instructions_) {
        const auto& [op, operands, operandCount, result] = instruction;
        std::array<const void*, 3> in{};
        for (std::size_t k = 0; k < operandCount; ++k) {
            in[k] = operands[k].isInput ? inputs[operands[k].index] : registers[operands[k].index].data();
        }
        const bool isLast = &instruction == &instructions_.back();
        void* target = isLast ? out : registers[result.index].reserve(count * sizeOf(result.dtype));
        const DType type = operands[operandCount - 1].dtype;
        if (ahead != nullptr) ahead->keepPaceWith(count * workOf(op));
        if (!op) {
            kernels::cast(type, result.dtype, in[0], target, count);
        } else if (isComparison(*op) && operands[0].dtype != type) {
            kernels::compareSignedWithUnsigned(*op, in[0], in[1], target, count);
        } else {
            kernels::apply(*op, type, std::span(in).first(operandCount), target, count);
        }
    }
}

double Program::nsPerCell() const {
    double sum = 0;
    for (const Instruction& instruction : instructions_) sum += traitsOf(instruction.op.value_or(Op::Add)).nsPerCell;
    return sum;
}

std::vector<std::string> Program::listing() const {
    std::vector<std::string> lines;
    for (const auto& [op, operands, operandCount, result] : instructions_) {
        const std::string_view type = nameOf(operands[operandCount - 1].dtype);
        lines.push_back(op ? fmt::format("{} {}", nameOf(*op), type)
                           : fmt::format("{} to {}", type, nameOf(result.dtype)));
    }
    return lines;
}

}  // namespace stridescope
