#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/values/operation.h"
#include "engine/values/value.h"

namespace stridescope {

class Call;

enum class FunctionGroup { Build, View, ViewOrCopy, Copy, Unary, Binary, Select, Reduction, Ask, Bands };

struct Parameter {
    std::string_view name;
    /// As it would be typed. Empty if the argument must be given.
    std::string_view fallback;
    /// It takes all remaining loose arguments, so `zeros(2, 3)` is `zeros((2, 3))`.
    bool takesRest = false;
};

/// An operation is declared once, here. The evaluator, completion, the forms and the reference page read this table.
struct Function {
    std::string_view name;
    std::vector<std::string_view> aliases;
    FunctionGroup group = FunctionGroup::Build;
    std::vector<Parameter> parameters;
    std::string_view help;
    /// Worksheet lines that need no others. The last one binds `r`.
    std::string_view example;
    std::function<Result<Value>(Call&)> run;
    /// The operator that spells it too, such as "+". Empty for most.
    std::string_view sign;
    /// It is written without a call, as in `x.shape`.
    bool isProperty = false;

    /// "permute(x, *axes)"
    std::string signature() const;
};

const std::vector<Function>& functionTable();

/// By name or alias. Null if there is none.
const Function* findFunction(std::string_view name);

/// The function that an operator on tensors stands for. Null if there is none.
const Function* findOperator(std::string_view sign, std::size_t operandCount);

std::string_view titleOf(FunctionGroup group);

}  // namespace stridescope
