#pragma once

#include "engine/execution/run_control.h"
#include "engine/functions/bound_call.h"
#include "engine/functions/open_files.h"
#include "engine/functions/settings.h"
#include "engine/storage/reservation.h"
#include "engine/values/operation.h"

#include <filesystem>
#include <functional>
#include <map>
#include <span>

namespace stridescope {

/// A value, with where it stands in its line and how it came about.
struct Argument {
    Value value;
    TextSpan span;
    std::string label;
    /// Null for a literal.
    DerivationPtr derivation;
    /// Empty for a positional one.
    std::string keyword;
};

using FormulaNames = std::map<std::string, Argument, std::less<>>;

/// What the calls of one line share.
struct CallContext {
    const Settings& settings;
    const std::filesystem::path& folder;
    RunControl& control;
    OpenFiles& openFiles;
    std::vector<Operation> operations;
    std::vector<BoundCall> calls;
    std::vector<UsedFile> files;
    /// The versions that the line's writes made, in order.
    std::vector<NodePtr> written;
    /// The seeds that it drew random values with.
    std::vector<std::uint64_t> seeds;
    /// Counts the memory that the line's result will keep.
    Reservation reservation;
    /// Set while the target of a write is worked out. Nothing is then gathered, and a single cell is not copied.
    bool isWriteTarget = false;
    /// Set if a call is only rehearsed, to find the dtype and the layout that a library would give its result: the
    /// operations that it really made. Nothing is then sorted, searched or looked up again.
    std::span<const Operation> rehearsed;

    /// Evaluates a formula of a call over these names.
    std::function<Result<Argument>(const Call&, std::string_view formula, FormulaNames)> evaluate;
    /// Whether this line or one above drew random values with this seed.
    std::function<bool(std::uint64_t)> isSeedTaken;
    /// Whether this line or one above wrote to the storage, or failed to.
    std::function<bool(StorageId)> isWritten;
    /// Hashes the line's code, without its spaces and its comment.
    std::function<std::uint64_t()> hashOfLine;

    /// Appends an operation, if there is the memory to keep it.
    Status keep(Operation operation);
    Result<DerivationPtr> keep(Derivation derivation);
    /// The argument's derivation, also if it is a literal.
    Result<DerivationPtr> derivationOf(const Argument& argument);
    /// Computes a tensor of one cell, and returns that as a plain number. Any other argument is returned as it is.
    Result<Argument> plain(Argument argument);
};

/// One call of a function of the table. It hands out the arguments by role, checked and converted, and collects the
/// Operation. A failed conversion underlines its argument. A role that the signature lacks has the default of the
/// function's first signature, or None.
class Call {
public:
    using Names = std::vector<std::pair<std::string_view, Value>>;

    /// `partOf` is the function whose formula makes the call.
    Call(const Callee& callee, TextSpan span, std::string label, CallContext& context, std::string_view partOf = {});

    Status bind(std::vector<Argument> arguments);
    /// Runs the function, and records the call and, if it is one on tensors, its operation.
    Result<Argument> run();
    /// Records that the arguments did not fit.
    Failed refuse(Failure failure);

    const Argument& argument(std::string_view role) const;
    const Value& value(std::string_view role) const { return argument(role).value; }
    bool isNone(std::string_view role) const { return value(role).as<None>() != nullptr; }
    bool isGiven(std::string_view role) const;
    /// Whether the rest parameter was given as loose arguments.
    bool hasLooseRest() const { return hasLooseRest_; }

    /// Returns the argument as a tensor, and lists it as the next operand. A plain number or nested lists will do.
    Result<Tensor> tensor(std::string_view role);
    /// The same, gathered first if it is banded.
    Result<Tensor> dense(std::string_view role);
    /// Makes the argument a dense tensor for a formula to use, and returns that. It lists no operand.
    Result<Tensor> input(std::string_view role);
    /// The same for each item of a tuple or a list. They get the roles `item0`, `item1`, ...
    Result<std::vector<Tensor>> inputs(std::string_view role);
    static std::string itemRole(std::size_t position) { return fmt::format("item{}", position); }
    Result<Index> integer(std::string_view role);
    /// Takes a tuple, a list, or one integer.
    Result<std::vector<Index>> integers(std::string_view role);
    /// Takes a plain number, or a tensor of one cell, which is then computed.
    Result<Scalar> number(std::string_view role);
    /// None counts as False.
    Result<bool> flag(std::string_view role);
    /// Resolves an axis. In PyTorch's reading, a tensor of rank 0 has an axis 0.
    Result<int> axis(std::string_view role, int rank);
    Result<std::string> string(std::string_view role);
    /// Takes one of these words, and returns its position among them.
    Result<int> choice(std::string_view role, std::initializer_list<std::string_view> words);
    /// Empty for None.
    Result<std::optional<DType>> dtype(std::string_view role);
    /// Resolves a path from the worksheet's folder, and appends it to the `files` that the line depends on.
    Result<std::filesystem::path> path(std::string_view role);

    /// Gives the call the value of a formula: worksheet statements with "; " between them, of which the last is an
    /// expression. It sees the roles and these names, follows this call's rules, and records its own operations.
    Result<Value> expand(std::string_view formula, const Names& names = {});
    /// The same for a value that the function only needs on its way.
    Result<Argument> evaluate(std::string_view formula, const Names& names = {});
    /// Puts the value of a formula in the place of an argument.
    Status replace(std::string_view role, std::string_view formula, const Names& names = {});
    /// Gives a role a plain value, which formulas and the emitter then see.
    Status set(std::string_view role, Value given);
    /// The same for a value that the line or a formula made.
    Status assign(std::string_view role, const Argument& given);

    /// Makes a failure underline this argument.
    Failed at(std::string_view role, Failed failed) const;

    const Callee& callee() const { return bound_; }
    const Function& function() const { return *bound_.function; }
    /// The name that it was called by, without its module.
    std::string_view name() const { return bound_.signature->name; }
    Dialect reading() const { return bound_.reading; }
    Dialect library() const { return bound_.library; }
    ops::Rules& rules() { return bound_.rules; }
    bool isPart() const { return bound_.isPart; }
    /// Whether the line itself makes the call, on tensors of this library. It then refuses what the library rejects.
    bool isStrictly(Dialect dialect) const { return library() == dialect && !isPart(); }
    bool isRehearsal() const { return !context_.rehearsed.empty(); }
    int workers() const { return context_.settings.effectiveWorkers(); }
    CallContext& context() { return context_; }
    Operation& operation() { return operation_; }
    const Operation& operation() const { return operation_; }
    void note(std::string sentence);
    /// Says how a library would answer differently, where a rehearsal cannot tell: in the values, or in the meaning. It
    /// shows only in the default dialect, and not for a formula's calls.
    void noteDifference(std::string sentence);
    /// The same, if nothing in the call says which library is meant.
    void noteReading(std::string sentence);

private:
    Status bindPositional(std::span<Argument>& arguments, const Parameter& parameter);
    Status bindKeyword(Argument argument, std::vector<Value>& others);
    Status list(const Parameter& parameter, Argument& argument);
    Result<Tensor> converted(const Value& given) const;
    Result<Argument> record(Result<Value> result);
    void noteGathering(std::string_view role);
    void markOwner(Value& result) const;

    CallContext& context_;
    Operation operation_;
    BoundCall bound_;
    FormulaNames arguments_;
    Argument absent_;
    bool hasLooseRest_ = false;
    bool isExpanded_ = false;
};

/// The dtype that a word stands for. `float` and `int` mean something else after `torch.`.
std::optional<DType> dtypeOfWord(std::string_view word, bool isTorch = false);

}  // namespace stridescope
