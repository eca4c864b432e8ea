#include "engine/kernels/statement.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "engine/kernels/combiners.h"

namespace stridescope {
namespace {

namespace compiled {

using kernels::Op;
using Box = StatementKernel::Box;
using Stream = StatementKernel::Stream;
using Loop = void (*)(std::span<const Stream>, const Box&);
using Kind = StepExpression::Kind;

constexpr std::size_t kMaxStencilCells = 32;

template <Op kOp, typename T>
T applied(T left, T right) {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    if constexpr (kOp == Op::Subtract) {
        return static_cast<T>(static_cast<Wrapping>(left) - static_cast<Wrapping>(right));
    } else if constexpr (kOp == Op::Divide) {
        return left / right;
    } else {
        return kernels::combined<kOp>(left, right);
    }
}

template <typename T>
const T* rowOf(const Stream& stream, Index row) {
    return reinterpret_cast<const T*>(stream.cells) + stream.startOf(row);
}

/// Runs `target = step(first, others...)`. As a C compiler would, it keeps in a register a target that the inner loop
/// does not move, or else one operand that it does not move.
template <typename T, typename Step, std::size_t... kOthers>
void sweep(std::span<const Stream> leaves, const Box& box, const Step& step, std::index_sequence<kOthers...>) {
    const Index columns = box.columns;
    const Index stride = box.write.stride;
    const Index firstStride = leaves[0].stride;
    [[maybe_unused]] const std::array<Index, sizeof...(kOthers)> strides{leaves[kOthers + 1].stride...};
    for (Index row = 0; row < box.rows; ++row) {
        T* const target = reinterpret_cast<T*>(box.target) + box.write.startOf(row);
        const T* const first = rowOf<T>(leaves[0], row);
        [[maybe_unused]] const std::array<const T*, sizeof...(kOthers)> others{rowOf<T>(leaves[kOthers + 1], row)...};
        const auto updateBeside = [&]([[maybe_unused]] auto held, [[maybe_unused]] T value) {
#pragma GCC unroll 4
            for (Index k = 0; k < columns; ++k) {
                target[k * stride] =
                    step(target[k * stride], (kOthers == held ? value : others[kOthers][k * strides[kOthers]])...);
            }
            return true;
        };
        if (first != target || firstStride != stride || ((others[kOthers] == target) || ...)) {
            for (Index k = 0; k < columns; ++k)
                target[k * stride] = step(first[k * firstStride], others[kOthers][k * strides[kOthers]]...);
        } else if (stride == 0) {
            T running = *target;
            for (Index k = 0; k < columns; ++k) running = step(running, others[kOthers][k * strides[kOthers]]...);
            *target = running;
        } else if (!((strides[kOthers] == 0 &&
                      updateBeside(std::integral_constant<std::size_t, kOthers>(), *others[kOthers])) ||
                     ...)) {
            updateBeside(std::integral_constant<std::size_t, sizeof...(kOthers)>(), T());
        }
    }
}

/// `t = a`
template <typename T>
void copy(std::span<const Stream> leaves, const Box& box) {
    sweep<T>(leaves, box, [](T a) { return a; }, std::make_index_sequence<0>());
}

/// `t = a + b`, `t *= a`, `t = maximum(t, a)`
template <typename T, Op kOp>
void binary(std::span<const Stream> leaves, const Box& box) {
    sweep<T>(leaves, box, [](T a, T b) { return applied<kOp>(a, b); }, std::make_index_sequence<1>());
}

/// `t += a * b`
template <typename T, Op kOp>
void productLast(std::span<const Stream> leaves, const Box& box) {
    const auto step = [](T t, T a, T b) { return applied<kOp>(t, applied<Op::Multiply>(a, b)); };
    sweep<T>(leaves, box, step, std::make_index_sequence<2>());
}

/// `t = a * b + c`
template <typename T, Op kOp>
void productFirst(std::span<const Stream> leaves, const Box& box) {
    const auto step = [](T a, T b, T c) { return applied<kOp>(applied<Op::Multiply>(a, b), c); };
    sweep<T>(leaves, box, step, std::make_index_sequence<2>());
}

/// `t = (a + b + c + d) / 4`
template <typename T, Op kOp>
void stencil(std::span<const Stream> leaves, const Box& box) {
    std::array<const T*, kMaxStencilCells> cells{};
    const std::size_t last = leaves.size() - 1;
    for (Index row = 0; row < box.rows; ++row) {
        T* const target = reinterpret_cast<T*>(box.target) + box.write.startOf(row);
        for (std::size_t leaf = 0; leaf <= last; ++leaf) cells[leaf] = rowOf<T>(leaves[leaf], row);
        for (Index k = 0; k < box.columns; ++k) {
            T sum = cells[0][k * leaves[0].stride];
            for (std::size_t leaf = 1; leaf < last; ++leaf)
                sum = applied<Op::Add>(sum, cells[leaf][k * leaves[leaf].stride]);
            target[k * box.write.stride] = applied<kOp>(sum, cells[last][k * leaves[last].stride]);
        }
    }
}

bool isLeaf(const StepExpression& expression) {
    return expression.kind == Kind::Read || expression.kind == Kind::Number;
}

/// Whether all of it is computed in one dtype, with no casts.
bool isAllOf(const StepExpression& expression, DType dtype) {
    return expression.dtype == dtype &&
           (isLeaf(expression) ||
            (expression.op && expression.operandType == dtype &&
             std::ranges::all_of(expression.operands, [&](const auto& operand) { return isAllOf(operand, dtype); })));
}

bool isProductOfLeaves(const StepExpression& expression) {
    return expression.op == Op::Multiply && std::ranges::all_of(expression.operands, isLeaf);
}

bool isSumOfLeaves(const StepExpression& expression) {
    return isLeaf(expression) ||
           (expression.op == Op::Add && isSumOfLeaves(expression.operands[0]) && isLeaf(expression.operands[1]));
}

template <typename T, Op kOp>
Loop loopEndingIn(const StepExpression& value) {
    const StepExpression& left = value.operands[0];
    const StepExpression& right = value.operands[1];
    if (isLeaf(left) && isLeaf(right)) return binary<T, kOp>;
    if constexpr (kOp == Op::Add || kOp == Op::Subtract) {
        if (isLeaf(left) && isProductOfLeaves(right)) return productLast<T, kOp>;
        if (isProductOfLeaves(left) && isLeaf(right)) return productFirst<T, kOp>;
    }
    return isSumOfLeaves(left) && isLeaf(right) ? stencil<T, kOp> : nullptr;
}

template <typename T>
Loop loopOver(const StepExpression& value) {
    switch (*value.op) {
        case Op::Add: return loopEndingIn<T, Op::Add>(value);
        case Op::Subtract: return loopEndingIn<T, Op::Subtract>(value);
        case Op::Multiply: return loopEndingIn<T, Op::Multiply>(value);
        case Op::Maximum: return loopEndingIn<T, Op::Maximum>(value);
        case Op::Minimum: return loopEndingIn<T, Op::Minimum>(value);
        default: break;
    }
    if constexpr (std::is_floating_point_v<T>) {
        if (value.op == Op::Divide) return loopEndingIn<T, Op::Divide>(value);
    }
    return nullptr;
}

/// Null if the statement has no compiled loop.
Loop loopFor(const StepExpression& value) {
    if (!isAllOf(value, value.dtype)) return nullptr;
    if (isLeaf(value) && sizeOf(value.dtype) == 1) return copy<std::uint8_t>;
    if (isLeaf(value) && sizeOf(value.dtype) == 2) return copy<std::uint16_t>;
    if (isLeaf(value) && sizeOf(value.dtype) == 4) return copy<std::uint32_t>;
    if (isLeaf(value)) return sizeOf(value.dtype) == 8 ? copy<std::uint64_t> : nullptr;
    switch (value.dtype) {
        case DType::Float32: return loopOver<float>(value);
        case DType::Float64: return loopOver<double>(value);
        case DType::Int32: return loopOver<std::int32_t>(value);
        case DType::Int64: return loopOver<std::int64_t>(value);
        default: return nullptr;
    }
}

}  // namespace compiled

}  // namespace

StatementKernel::StatementKernel(const StepExpression& value, bool isStrided) : dtype_(value.dtype) {
    append(value);
    if (isStrided && leaves_.size() <= compiled::kMaxStencilCells) compiled_ = compiled::loopFor(value);
}

Program::Slot StatementKernel::append(const StepExpression& expression) {
    if (expression.kind != StepExpression::Kind::Computed) {
        leaves_.push_back(&expression);
        return program_.addInput(expression.dtype);
    }
    std::vector<Program::Slot> slots;
    slots.reserve(expression.operands.size());
    for (const StepExpression& operand : expression.operands) slots.push_back(append(operand));
    return expression.op ? program_.apply(*expression.op, slots, expression.operandType, expression.dtype)
                         : program_.cast(slots.front(), expression.dtype);
}

double StatementKernel::nsPerStep() const {
    constexpr double kNsPerCompiledLeaf = 0.25;
    constexpr double kNsPerKernelCall = 40;
    const auto leaves = static_cast<double>(leaves_.size());
    return isCompiled() ? leaves * kNsPerCompiledLeaf
                        : leaves + 5 + kNsPerKernelCall * static_cast<double>(program_.size());
}

void StatementKernel::run(const Box& box) {
    streams_.clear();
    for (const StepExpression* leaf : leaves_) {
        streams_.push_back(leaf->kind == StepExpression::Kind::Read      ? box.reads[leaf->index]
                           : leaf->kind == StepExpression::Kind::Counter ? box.counters[leaf->index]
                                                                         : Stream{leaf->number.data()});
    }
    isCompiled() ? compiled_(streams_, box) : interpret(box);
}

void StatementKernel::interpret(const Box& box) {
    std::vector<const void*> inputs(leaves_.size());
    std::vector<Index> addresses(leaves_.size());
    alignas(16) std::array<std::byte, 16> value{};
    const int size = sizeOf(dtype_);
    for (Index row = 0, step = 0; row < box.rows; ++row) {
        for (Index column = 0; column < box.columns; ++column, ++step) {
            const auto addressIn = [&](const Stream& stream) {
                return stream.addresses != nullptr ? stream.addresses[step]
                                                   : stream.startOf(row) + column * stream.stride;
            };
            for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
                addresses[leaf] = addressIn(streams_[leaf]);
                inputs[leaf] = leaves_[leaf]->kind == StepExpression::Kind::Counter
                                   ? static_cast<const void*>(&addresses[leaf])
                                   : streams_[leaf].cells + addresses[leaf] * sizeOf(leaves_[leaf]->dtype);
            }
            program_.run(inputs, value.data(), 1, registers_);
            std::memmove(box.target + addressIn(box.write) * size, program_.isCopy() ? inputs[0] : value.data(), size);
        }
    }
}

}  // namespace stridescope
