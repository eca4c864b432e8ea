#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/emitter.h"

namespace stridescope {

class Call;

/// The sections of the reference page, in order.
enum class FunctionGroup { Build, View, ViewOrCopy, Copy, Unary, Binary, Select, Reduction, Ask, Bands };

std::string_view titleOf(FunctionGroup group);

/// How far a function's Python depends on the operand having the same layout there as here.
enum class LayoutUse {
    None,
    /// It does if the operand or the result is written, which shows what memory they share.
    IfWritten,
    Always,
    /// Always, and it can reach the cells of the storage that the operand skips.
    WholeStorage,
    /// It returns the strides, or something that follows from them.
    Question,
};

struct Parameter {
    std::string_view name;
    /// The default, as it would be typed. Empty if the argument must be given.
    std::string_view fallback;
    /// Whether it takes all remaining loose arguments, so that `zeros(2, 3)` is `zeros((2, 3))`.
    bool takesRest = false;

    /// The default as a value. It is an integer, a string, None, True, False or an empty tuple.
    Value defaultValue() const;
};

/// All that is known of one function of the worksheet. The evaluator, the export, completion, the forms and the
/// reference page read these entries.
struct Function {
    /// Checks the arguments and returns the result. It computes nothing in bulk.
    using Run = std::function<Result<Value>(Call&)>;

    /// The declaration gives the name, any aliases and the parameters, as in `"squeeze(x, *axes=None)"` and
    /// `"clone|copy(x)"`, or `"x.shape"` for a property. The strings must be literals.
    Function(FunctionGroup section, std::string_view declaration, std::string_view helpText,
             std::string_view exampleLines, Run implementation, python::Emitter inPython,
             LayoutUse use = LayoutUse::None);

    /// The name and the parameters as help shows them: "permute(x, *axes)".
    std::string signature() const;

    std::string_view name;
    std::vector<std::string_view> aliases;
    std::vector<Parameter> parameters;
    /// Whether it is written without a call, as in `x.shape`.
    bool isProperty = false;
    /// The operator that stands for it, such as "+". Empty for most.
    std::string_view sign;
    FunctionGroup group;
    std::string_view help;
    /// Worksheet lines that need no others. The last one binds `r`.
    std::string_view example;
    Run run;
    python::Emitter emitter;
    LayoutUse layoutUse;
};

/// Every function, sorted by group.
const std::vector<Function>& functionTable();

/// The function with this name or alias, or null.
const Function* findFunction(std::string_view name);

/// The function that an operator on tensors stands for, or null.
const Function* findOperator(std::string_view sign, std::size_t operandCount);

}  // namespace stridescope
