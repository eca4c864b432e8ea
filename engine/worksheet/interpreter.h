#pragma once

#include "engine/functions/call.h"
#include "engine/syntax/parser.h"
#include "engine/worksheet/scope.h"

namespace stridescope {

/// Lowers one statement to checked operations, which it leaves in the context. It runs no kernel in bulk.
class Interpreter {
public:
    Interpreter(std::string_view line, const Scope& scope, CallContext& context)
        : line_(line), scope_(scope), context_(context) {}

    /// Returns the value to bind or show; for a write, the named tensor over its new version. `n += 1` on a plain
    /// value changes the statement to a binding.
    Result<Value> run(Statement& statement);

    Dependencies& dependencies() { return dependencies_; }
    /// Set if the failure is that of an earlier line.
    std::optional<LineId> failureOrigin() const { return failureOrigin_; }

private:
    Result<Value> runBinding(const Statement& statement);
    Result<Value> runWrite(const Statement& statement, const Tensor& named);
    Result<Argument> maskedValuesOf(const Statement& statement, const Argument& target, Argument mask);
    Result<Argument> rightSideOf(const Statement& statement, const Argument& target);
    Result<Argument> targetOf(const Expression& expression);

    Result<Value> evaluate(const Expression& expression);
    Result<Value> evaluateByKind(const Expression& expression);
    Result<Value> evaluateName(const std::string& name);
    Result<Value> evaluateAttribute(const Expression& expression);
    Result<Value> evaluateCall(const Expression& expression);
    Result<Value> evaluateSlice(const Expression& expression);
    Result<Value> evaluateSequence(const Expression& expression);
    Result<Argument> argumentOf(const Expression& expression);
    /// Evaluates the expressions in order, with `*tuple` spread.
    Status forEachArgument(std::span<const Expression> expressions, const std::function<Status(Argument)>& take);
    Result<std::vector<Argument>> argumentsOf(std::span<const Expression> expressions,
                                              std::vector<Argument> arguments = {});

    Result<Value> subscript(const Expression& expression, Argument base, Argument index);
    Result<Value> applyOperator(std::string_view sign, std::vector<Argument> operands, TextSpan span);
    Result<Value> invoke(const Function& function, std::vector<Argument> arguments, TextSpan span);

    /// The dotted name, if the expression is a module; else empty.
    std::string moduleOf(const Expression& expression);
    NameBindingPtr lookUp(const std::string& name);
    Value current(Value value);
    /// Makes sure that the last operation gives this tensor, so that even a bare name can be stepped.
    Status present(const Value& value, std::string label, TextSpan span);
    std::string labelOf(TextSpan span) const;

    std::string_view line_;
    const Scope& scope_;
    CallContext& context_;
    Dependencies dependencies_;
    std::optional<LineId> failureOrigin_;
};

}  // namespace stridescope
