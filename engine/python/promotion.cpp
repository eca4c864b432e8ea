#include "engine/python/promotion.h"

#include <fmt/core.h>

#include <algorithm>

namespace stridescope::python {
namespace {

/// NumPy's rules are ours, but for the dtypes of ml_dtypes. They are not PyTorch's.
void promoteInNumPy(Writer& writer, const std::vector<Term*>& operands, DType dtype, Dialect typing) {
    const bool hasNarrow = std::ranges::any_of(operands, isNarrowFloat, &Term::dtype);
    if (!hasNarrow && typing != Dialect::Torch) return;
    const bool hasTensor = std::ranges::any_of(operands, [](const Term* term) { return term->number() == nullptr; });
    for (Term* operand : operands) {
        if (operand->number() == nullptr) {
            *operand = writer.asTensor(*operand, dtype);
        } else if (hasNarrow || !hasTensor) {
            *operand = {fmt::format("{}({})", writer.dtype(dtype), operand->text), operand->value};
        }
    }
}

/// Rewrites a number that PyTorch would not take as `dtype` does. Beside half floats it keeps a number as float32,
/// and it refuses some that overflow.
void adaptForTorch(Term& term, DType dtype) {
    const Scalar number = *term.number();
    if (number.dtype() == DType::Bool && dtype != DType::Bool) {
        term = numberTerm(number.as(DType::Int64));
    } else if (isFloat(dtype)) {
        const Scalar rounded = number.as(dtype).as(DType::Float64);
        if ((sizeOf(dtype) == 2 || rounded.isInfinite()) && rounded != number.as(DType::Float64))
            term = numberTerm(rounded);
    }
}

/// PyTorch takes the dtype of the widest operand, among those that have axes if any does.
void promoteInTorch(Writer& writer, const std::vector<Term*>& operands, DType dtype) {
    for (Term* operand : operands) {
        if (operand->number() != nullptr) {
            adaptForTorch(*operand, dtype);
        } else if (const DType own = operand->dtype(); own == DType::Bool || isFloat8(own) || isWideUnsigned(own)) {
            *operand = writer.asTensor(*operand, dtype);
        }
    }
    const auto weight = [](const Term* term) {
        return term->number() != nullptr ? 0 : term->tensor()->rank() == 0 ? 1 : 2;
    };
    Term* leader = *std::ranges::max_element(operands, {}, weight);
    const bool isReached = std::ranges::any_of(operands, [&](const Term* operand) {
        return operand->number() == nullptr && weight(operand) == weight(leader) && operand->dtype() == dtype;
    });
    if (!isReached) *leader = writer.asTensor(*leader, dtype);
}

}  // namespace

void promote(Writer& writer, const std::vector<Term*>& operands, DType dtype, Dialect typing) {
    writer.isTorch() ? promoteInTorch(writer, operands, dtype) : promoteInNumPy(writer, operands, dtype, typing);
}

}  // namespace stridescope::python
