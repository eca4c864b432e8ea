#pragma once

#include "engine/functions/call.h"
#include "engine/syntax/parser.h"
#include "engine/worksheet/scope.h"

#include <functional>
#include <map>
#include <optional>
#include <span>

namespace stridescope {

/// Lowers one statement to checked operations, which it leaves in the context. It runs no kernel in bulk, unless a
/// value decides what the line does, as an index or a condition does.
class Interpreter {
public:
    Interpreter(std::string_view line, const Scope& scope, CallContext& context);

    /// Returns the value to bind or show; for a write, the named tensor over its new version. It corrects the
    /// statement's kind: `n += 1` on a plain value is a binding, and `x.add_(1)` is a write.
    Result<Argument> run(Statement& statement);

    /// Lists in the result of a line that failed what Python might have changed by running it.
    void spoil(LineResult& failed);

    Dependencies& dependencies() { return dependencies_; }
    /// Set if the failure is that of an earlier line.
    std::optional<LineId> failureOrigin() const { return failureOrigin_; }

private:
    friend class LoopLowering;

    /// The formula of a call, while it is evaluated in the place of the line.
    struct Expansion {
        const Call& call;
        FormulaNames names;
    };

    // interpreter_statements.cpp
    Result<Argument> runBinding(Statement& statement);
    Result<Argument> unpack(const Statement& statement, Argument packed);
    Result<Argument> runAssertion(const Statement& statement);
    Result<Argument> runWrite(Statement& statement);
    Result<Argument> runFormula(const Call& call, std::string_view formula, FormulaNames names);
    Result<Argument> rightSideOf(const Statement& statement, const Argument& target);
    /// Checks that what was computed from the target fits it, as `+=`, `out=` and `add_` need.
    Status checkFitsBack(const Argument& target, const Argument& result) const;
    /// Calls a function that writes to its first argument, and returns that over the new version.
    Result<Argument> write(const Function& function, std::vector<Argument> arguments, TextSpan span);
    Result<Argument> writeBack(const Argument& target, Argument result, TextSpan span);
    /// Makes sure that the last operation gives this tensor, so that even a bare name can be stepped.
    Status present(const Value& value, std::string label, TextSpan span);

    // interpreter_calls.cpp
    Result<Argument> evaluateCall(const Expression& expression);
    Result<Argument> call(CallForm form, std::vector<Argument> arguments, const Expression& expression);
    Result<Argument> applyOperator(std::string_view sign, std::vector<Argument> operands, TextSpan span);
    Result<Argument> subscript(Argument base, Argument index, bool isFlat, TextSpan span);
    Result<Argument> invoke(const Function& function, std::vector<Argument> arguments, TextSpan span);
    /// Runs the first of the callees that the arguments fit.
    Result<Argument> invoke(std::vector<Callee> callees, std::vector<Argument>& arguments, TextSpan span);
    /// Runs a pointwise function of NumPy's that has `where=` and `out=`.
    Result<Argument> invokeMasked(const CallForm& form, std::vector<Argument> arguments, TextSpan span);
    Result<Argument> runBound(Call& call, TextSpan span);
    Dialect ownerOf(std::span<const Argument> arguments) const;

    // interpreter_differences.cpp
    /// Lists what a call may mean: in the worksheet, or in a library. There it is empty if the call is not that
    /// library's.
    using CalleesIn = std::function<std::vector<Callee>(std::optional<Dialect> library)>;
    /// Runs a call. In the default dialect it then rehearses it by each library's rules, and notes what would differ.
    Result<Argument> invokeAndCompare(const CalleesIn& calleesIn, std::vector<Argument> arguments, TextSpan span);

    // interpreter.cpp
    Result<Argument> evaluate(const Expression& expression);
    Result<Argument> evaluateByKind(const Expression& expression);
    Result<Argument> evaluateName(const std::string& name);
    Result<Argument> evaluateAttribute(const Expression& expression);
    Result<Argument> evaluateLogic(const Expression& expression);
    Result<Argument> evaluateComparison(const Expression& expression);
    Result<Argument> evaluateSlice(const Expression& expression);
    Result<bool> truthOf(const Argument& argument);
    /// Evaluates the expressions in order, with `*tuple` spread.
    using Taker = std::function<Status(Argument)>;
    Status forEachArgument(std::span<const Expression> expressions, const Taker& take);
    /// Goes through a tuple, a list or the first axis of a tensor, as Python would.
    Status forEachItem(const Argument& whole, TextSpan span, const Taker& take);
    Result<Argument> sequenceOf(bool isList, const std::function<Status(const Taker&)>& fill);
    Result<Argument> sequenceOf(bool isList, std::span<const Argument> items);
    Result<Argument> derived(Derivation::Kind kind, Value value, std::span<const Argument> parts,
                             std::string_view text = {});

    NameBindingPtr lookUp(const std::string& name);
    Failed failureOf(const LineResult& line);
    /// The value, with it or its items over the latest versions of their storages.
    Result<Value> current(Value value);
    /// Where a part of the text that is being evaluated stands in the line, and what to call it.
    TextSpan placed(TextSpan span) const { return expansion_ != nullptr ? expansion_->call.operation().span : span; }
    std::string labelOf(TextSpan span) const;
    Failed underlining(TextSpan span, Failed failed) const;

    std::string_view text_;
    const Scope& scope_;
    CallContext& context_;
    Expansion* expansion_ = nullptr;
    /// The values that parts of a loop's statement have, in place of being evaluated.
    std::map<const Expression*, Argument> standIns_;
    Dependencies dependencies_;
    /// The uses of a name share their derivation, until the line makes another write.
    std::map<std::pair<NameBindingPtr, std::size_t>, DerivationPtr> nameDerivations_;
    std::optional<LineId> failureOrigin_;
    /// The storages that it wrote to, or was about to.
    std::vector<StorageId> targets_;
};

}  // namespace stridescope
