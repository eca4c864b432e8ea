#pragma once

#include "engine/codegen/spelling.h"
#include "engine/syntax/parser.h"
#include "engine/worksheet/scope.h"

namespace stridescope::python {

/// Turns the expressions of one line that did not fail into Python. It takes each tensor from the operations that the
/// line recorded, so nothing is loaded or computed again. A failure says why the line has to be left out.
class ExpressionTranslator {
public:
    ExpressionTranslator(const LineResult& line, const Scope& scope, Writer& writer, RunControl& control)
        : line_(line), scope_(scope), writer_(writer), control_(control) {}

    Result<Term> translate(const Expression& expression);
    Result<Term> applyOperator(std::string_view sign, const std::vector<Term>& operands, TextSpan span);

private:
    struct Passed {
        Term term;
        std::string keyword;
    };

    Result<Term> translateName(const std::string& name);
    Result<Term> translateAttribute(const Expression& expression);
    Result<Term> translateCall(const Expression& expression);
    Result<Term> translateSubscript(const Expression& expression);
    Result<Term> translateSlice(const Expression& expression);
    Result<Term> translateSequence(const Expression& expression);
    Result<std::vector<Passed>> translateAll(std::span<const Expression> expressions, std::vector<Passed> passed = {});

    Result<Term> invoke(const Function& function, const std::vector<Passed>& passed, TextSpan span);
    Result<Site> siteOf(const Function& function, const std::vector<Passed>& passed, TextSpan span);
    /// Gives a new storage the layout, the type and the name that later lines rely on.
    Result<Term> finish(Term term, const Operation& operation, bool followsOperands);

    const Operation* operationAt(TextSpan span, std::string_view name) const;
    /// The dotted name, if the expression is a module; else empty.
    std::string moduleOf(const Expression& expression) const;

    const LineResult& line_;
    const Scope& scope_;
    Writer& writer_;
    RunControl& control_;
};

}  // namespace stridescope::python
