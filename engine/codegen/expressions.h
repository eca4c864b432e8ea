#pragma once

#include "engine/python/writer.h"
#include "engine/worksheet/evaluation.h"

#include <map>
#include <vector>

namespace stridescope::python {

/// Emits the values of a line that succeeded as Python, by following their derivations. A call of the library that the
/// code is for is written as it was made. Any other goes to its formula, or to the emitter of its function. A failure
/// says why the line has to be left out.
class ExpressionEmitter {
public:
    ExpressionEmitter(const LineResult& line, Writer& writer);

    /// Puts the statements of the line's writes into the prelude, with whatever has to be computed between them.
    Status emitWrites();
    Result<Term> termOf(const Derivation& derivation);

private:
    /// Counts how often each call's value is used, since one that is used twice gets a variable.
    void countUses(const Derivation& derivation);
    void countUses(std::size_t position);
    bool writes(std::size_t position) const;
    bool isNative(std::size_t position) const;

    Result<Term> callTerm(std::size_t position);
    Result<Term> nativeTerm(const BoundCall& call);
    Result<Term> emittedTerm(const BoundCall& call);
    Result<Term> operatorTerm(const Derivation& derivation);
    Result<Term> sliceTerm(const Derivation& derivation);

    const LineResult& line_;
    Writer& writer_;
    /// By the position of the call.
    std::vector<int> uses_;
    std::map<std::size_t, Term> terms_;
    /// Whether every new tensor gets a variable, so that all happens in the order of the line.
    bool spillsAll_ = false;
};

}  // namespace stridescope::python
