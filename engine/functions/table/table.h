#pragma once

#include <functional>
#include <string>
#include <vector>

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
std::vector<Function> randomFunctions();
std::vector<Function> fileFunctions();
std::vector<Function> viewFunctions();
std::vector<Function> splitFunctions();
std::vector<Function> copyFunctions();
std::vector<Function> pointwiseFunctions();
std::vector<Function> cellwiseFormulas();
std::vector<Function> reductionFunctions();
std::vector<Function> normFunctions();
std::vector<Function> productFunctions();
std::vector<Function> windowFunctions();
std::vector<Function> einopsFunctions();
std::vector<Function> assemblyFunctions();
std::vector<Function> lookupFunctions();
std::vector<Function> questionFunctions();
std::vector<Function> pythonFunctions();

/// What `x[i]`, `x.flat[i]`, an assignment to a view and one to picked cells call. They are not in the table.
const Function& indexFunction();
const Function& flatIndexFunction();
const Function& writeFunction();
const Function& putFunction();

/// The entry of a function that is a formula and nothing else. Its `x` is a dense tensor there, and its `b` no list.
Function formula(FunctionGroup group, std::string declaration, std::string_view help, std::string_view example,
                 std::string_view text);

/// Gives an entry a trait that the others of its group lack, or takes one from it.
inline Function with(bool Function::* trait, bool holds, Function function) {
    function.*trait = holds;
    return function;
}

/// Expands a formula of `x` as the libraries compute it: in float32 for half floats, and rounded back at the end.
Result<Value> expandWide(Call& call, std::string_view text, Call::Names names = {});

/// The axes that `axis` names, in ascending order. None names all, and so does `()` in most of PyTorch's functions.
Result<std::vector<int>> reducedAxes(Call& call, int rank, bool mayBeNone = false);
inline Value tupleOfAxes(const std::vector<int>& axes) {
    return Value::tupleOf({axes.begin(), axes.end()});
}
/// Names the items of a pair as PyTorch does.
Result<Value> valuesAndIndices(Result<Value> pair);
/// The subscripts before the one for this axis: ":, :, " for axis 2.
std::string wholeAxes(int count);

/// The order in memory that `order=` or `memory_format=` asks for. Without either, a copy of `model` keeps that order
/// in a library's dialect.
Result<Permutation> askedOrder(Call& call, int rank, const Layout* model = nullptr);
/// Whether x may stay as it is for that order. PyTorch asks only which of its formats the strides look like.
Result<bool> hasAskedOrder(Call& call, const Tensor& x);
/// Whether an axis of several cells has the stride 0.
bool isBroadcast(const Tensor& tensor);
/// For a function that copies x first in NumPy. The order of the result shows that only if x is broadcast.
Status copyFirstAsNumPy(Call& call);
/// Column-major if the tensor is that and not row-major too. Else empty, which is row-major.
Permutation fortranOrderOf(const Tensor& tensor);
/// Notes that a result is row-major here only by convention.
void noteFreeStrides(Call& call);

inline Result<Value> valueOf(Result<Tensor> tensor) {
    return Value{TRY(std::move(tensor))};
}

/// Emits a copy or a cast of the first operand, or that operand itself if the call made neither.
Term emitCopy(Site& site);

/// Wraps the emitter of a function that gives x another layout, so that it sees x as a dense tensor.
Emitter layoutEmitter(Emitter emitter);

/// Whether the result has no axes. Some of NumPy's functions then return a scalar, or add an axis.
inline bool isOfRank0(Site& site) {
    return site.result().rank() == 0;
}

/// PyTorch computes the function in one kernel, whose result is contiguous.
inline void keepRowMajorInTorch(Call& call) {
    if (call.reading() == Dialect::Torch) call.rules().layout = Dialect::Stridescope;
}

/// Makes tensors of those arguments that are lists, which the operators of a formula would join or repeat.
inline Status convertLists(Call& call, std::initializer_list<std::string_view> roles) {
    for (const std::string_view role : roles) {
        if (call.value(role).as<Sequence>() != nullptr) TRY(call.input(role));
    }
    return {};
}

/// `x.T`, for any rank.
Term reversedTerm(const Writer& writer, const Term& x, int rank);

}  // namespace stridescope::table
