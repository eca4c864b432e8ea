#pragma once

#include <filesystem>

#include "engine/execution/run_control.h"
#include "engine/functions/bound_call.h"
#include "engine/functions/functions.h"
#include "engine/functions/open_files.h"
#include "engine/functions/settings.h"
#include "engine/storage/reservation.h"

namespace stridescope {

/// What the calls of one line share.
struct CallContext {
    const Settings& settings;
    const std::filesystem::path& folder;
    RunControl& control;
    OpenFiles& openFiles;

    std::vector<Operation> operations;
    std::vector<BoundCall> calls;
    std::vector<UsedFile> files;
    /// Counts the memory that the line's result will keep.
    Reservation reservation;
    /// Set while the target of a write is worked out. Nothing is then gathered, and a single cell is not copied.
    bool isWriteTarget = false;

    /// Appends an operation, if there is the memory to keep it.
    Status keep(Operation operation);
};

struct Argument {
    Value value;
    TextSpan span;
    std::string label;
    /// Empty for a positional one.
    std::string keyword;
    /// Its position in the tuple at `span`, if that was spread with `*`.
    std::optional<int> item;
};

/// One call of a function of the table. It hands out the arguments by parameter name, checked and converted, and
/// collects the Operation. A failed conversion underlines its argument.
class Call {
public:
    Call(const Function& function, TextSpan span, std::string label, CallContext& context);

    /// Binds the arguments, runs the function, and records the call and, if it is one on tensors, its operation.
    Result<Value> run(std::vector<Argument> arguments) &&;

    const Value& value(std::string_view parameter) const { return argumentOf(parameter).value; }
    bool isNone(std::string_view parameter) const { return value(parameter).as<None>() != nullptr; }
    /// Whether the rest parameter was given as loose arguments.
    bool hasLooseRest() const { return hasLooseRest_; }

    /// Returns the argument as a tensor, and lists it as the next operand. A plain number or nested lists will do.
    Result<Tensor> tensor(std::string_view parameter);
    /// The same, gathered first if it is banded.
    Result<Tensor> dense(std::string_view parameter);

    Result<Index> integer(std::string_view parameter);
    /// Takes a tuple, a list, or one integer.
    Result<std::vector<Index>> integers(std::string_view parameter);
    /// Takes a plain number, or a tensor of one cell, which is then computed.
    Result<Scalar> number(std::string_view parameter);
    Result<std::string> string(std::string_view parameter);
    /// Empty for None.
    Result<std::optional<DType>> dtype(std::string_view parameter);
    /// Resolves a path from the worksheet's folder, and appends it to the `files` that the line depends on.
    Result<std::filesystem::path> path(std::string_view parameter);

    /// Makes a failure underline this argument.
    Failed at(std::string_view parameter, Failed failed) const;

    const Function& function() const { return function_; }
    int workers() const { return context_.settings.effectiveWorkers(); }
    CallContext& context() { return context_; }
    Operation& operation() { return operation_; }
    void note(std::string sentence) { operation_.notes.push_back(std::move(sentence)); }

private:
    Status bind(std::vector<Argument> arguments);
    Status bindKeyword(Argument argument);
    std::size_t positionOf(std::string_view parameter) const;
    const Argument& argumentOf(std::string_view parameter) const { return *arguments_[positionOf(parameter)]; }
    Result<Value> record(Result<Value> result);

    const Function& function_;
    CallContext& context_;
    Operation operation_;
    /// One for each parameter.
    std::vector<std::optional<Argument>> arguments_;
    BoundCall bound_;
    bool hasLooseRest_ = false;
};

/// The dtype that a word stands for. `float` and `int` mean something else after `torch.`.
std::optional<DType> dtypeOfWord(std::string_view word, bool isTorch = false);

}  // namespace stridescope
