#pragma once

#include <map>

#include "engine/functions/functions.h"
#include "engine/python/writer.h"
#include "engine/worksheet/scope.h"

namespace stridescope::python {

/// Emits the expressions of a line that succeeded as Python. Each call goes to the emitter of its function, with the
/// arguments and the result that the line recorded. A failure says why the line has to be left out.
class ExpressionEmitter {
public:
    /// `scope` holds the lines above this one.
    ExpressionEmitter(const LineResult& line, const Scope& scope, Writer& writer);

    Result<Term> termOf(const Expression& expression);
    /// `arguments` has a term for each of the call's.
    Result<Term> termOf(const BoundCall& call, std::vector<Term> arguments);
    Site siteOf(const BoundCall& call, std::vector<Term> arguments);

private:
    Result<std::vector<Term>> argumentsOf(const BoundCall& call, const Expression& expression);
    Result<Term> nameTerm(const std::string& name);
    Result<Term> plainOperatorTerm(const Expression& expression);
    Result<Term> sliceTerm(const Expression& expression);
    /// The terms of the expressions that have no keyword, with `*tuple` spread.
    Result<std::vector<Term>> termsOf(std::span<const Expression> expressions);
    Term itemTerm(const Term& tuple, int position) const;

    const LineResult& line_;
    const Scope& scope_;
    Writer& writer_;
    /// By the first and the end of their spans.
    std::map<std::pair<int, int>, const BoundCall*> calls_;
};

/// In PyTorch a flipped view is a copy, which a write to its storage outdates. Returns the statement that binds this
/// name again, or nothing if its variable still holds.
std::string refreshOf(const std::string& name, const Scope& scope, Writer& writer);

}  // namespace stridescope::python
