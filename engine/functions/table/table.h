#pragma once

#include "engine/functions/call.h"
#include "engine/python/writer.h"

/// The parts of the table of functions, and what several of them use.
namespace stridescope::table {

using python::Emitter;
using python::Site;
using python::Term;
using python::when;
using python::Writer;

std::vector<Function> builderFunctions();
std::vector<Function> fileFunctions();
std::vector<Function> viewFunctions();
std::vector<Function> copyFunctions();
std::vector<Function> pointwiseFunctions();
std::vector<Function> reductionFunctions();
std::vector<Function> questionFunctions();

/// What `x[i]`, `x.flat[i]` and an assignment call. They are not in the table.
const Function& indexFunction();
const Function& flatIndexFunction();
const Function& writeFunction();

inline Result<Value> valueOf(Result<Tensor> tensor) {
    return Value{TRY(std::move(tensor))};
}

/// Emits a copy or a cast of the first operand, or that operand itself if the call made neither.
Term emitCopy(Site& site);

/// Wraps the emitter of a function that gives x another layout, so that it sees x as a dense tensor. In PyTorch, a
/// view that is flipped or comes from a flipped one is made from the handle of its storage instead.
Emitter layoutEmitter(Emitter emitter);

/// Whether the result has no axes. Some of NumPy's functions then return a scalar, or add an axis.
inline bool isOfRank0(Site& site) {
    return site.result().rank() == 0;
}

/// `x.T`, for any rank.
Term reversedTerm(const Writer& writer, const Term& x, int rank);

}  // namespace stridescope::table
