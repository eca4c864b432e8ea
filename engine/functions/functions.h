#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/functions/signature.h"
#include "engine/python/emitter.h"

namespace stridescope {

class Call;

/// The sections of the reference page, in order.
enum class FunctionGroup {
    Build,
    View,
    ViewOrCopy,
    Copy,
    Unary,
    Binary,
    Select,
    Reduction,
    Product,
    Assemble,
    Lookup,
    Ask,
    Python,
    Bands
};

std::string_view titleOf(FunctionGroup group);

/// How far a function's Python depends on the operand having the same layout there as here.
enum class LayoutUse {
    None,
    /// It does if the operand or the result is written, which shows what memory they share.
    IfWritten,
    Always,
    /// It returns the strides, or something that follows from them.
    Question,
};

/// All that is known of one function of the worksheet. The evaluator, the export, completion, the forms and the
/// reference page read these entries.
struct Function {
    /// Checks the arguments and returns the result. It computes nothing in bulk.
    using Run = std::function<Result<Value>(Call&)>;

    /// `signaturesOf` reads the declaration. The help and the example must be literals. Without an emitter, the export
    /// writes the function's formula, or else its values.
    Function(FunctionGroup section, std::string declaration, std::string_view helpText, std::string_view exampleLines,
             Run implementation, python::Emitter inPython = python::emitValues, LayoutUse use = LayoutUse::None);

    /// The first of its signatures, as help shows it.
    std::string signature() const { return signatures.front().text(); }
    /// Whether it has a signature of ours. In the default dialect it then follows our rules, however it is called.
    bool isOwn() const { return signatures.front().home.empty(); }
    bool isPointwise() const { return group == FunctionGroup::Unary || group == FunctionGroup::Binary; }

    /// The text that the signatures point into.
    std::shared_ptr<const std::string> declared;
    std::vector<Signature> signatures;
    /// Those of the first signature: "permute", or "np.concatenate".
    std::string name;
    std::vector<Parameter> parameters;
    bool isProperty = false;
    /// The other names that it has.
    std::vector<std::string> aliases;
    /// The operator that stands for it, such as "+". Empty for most.
    std::string_view sign;
    FunctionGroup group;
    std::string_view help;
    /// Worksheet lines that need no others. The last one binds `r`.
    std::string_view example;
    Run run;
    python::Emitter emitter;
    LayoutUse layoutUse;
    /// Whether PyTorch has it with an "_" too, which writes the result to the first operand.
    bool hasInPlaceForm;
    /// Whether NumPy gives a result of rank 0 as a scalar. It does for most of what it computes or reads, but not for
    /// what it builds, views or copies.
    bool givesScalars;
};

/// Every function, sorted by group.
const std::vector<Function>& functionTable();

/// A function, and one way to call it.
struct Overload {
    const Function* function = nullptr;
    const Signature* signature = nullptr;
};

/// Every signature with this name, in any module.
std::span<const Overload> overloadsNamed(std::string_view name);

/// The function with this name, which may be dotted, or null. Of several, it takes ours, and else the first.
const Function* findFunction(std::string_view name);

/// The function that an operator on tensors stands for, or null.
const Function* findOperator(std::string_view sign, std::size_t operandCount);
}  // namespace stridescope
