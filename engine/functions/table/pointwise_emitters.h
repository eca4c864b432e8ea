#pragma once

#include "engine/functions/table/table.h"

#include <optional>
#include <string_view>

namespace stridescope::table {

/// How the pointwise functions are written in Python.

/// The dtype that the code computes in: ours, but int64 for the unsigned ones that PyTorch only stores.
DType workingTypeOf(const Site& site);

/// Wraps an emitter so that it sees operands that the library computes with in that dtype, and casts the result back.
/// `prepare` may change the operands first, and returns the position of the first that takes part in the promotion.
Emitter promoting(Emitter emitter, std::size_t (*prepare)(Site&) = nullptr);

/// Calls the library's function on the operands, by the name that the declaration has for it.
std::optional<Term> emitByName(Site& site);

/// For PyTorch, an integer divisor of 0 becomes 1.
std::optional<Term> emitFmod(Site& site);

/// NumPy has no sign of bools, and PyTorch's sign of NaN is 0.
std::optional<Term> emitSign(Site& site);

Term emitOperator(Site& site, std::string_view sign);

/// PyTorch's `number / x` would multiply the number by a rounded reciprocal.
Term emitDivide(Site& site, std::string_view sign);

/// An integer divided by zero gives 0 here, and an error in PyTorch. So there those cells divide 0 by 1.
Term emitWholeDivision(Site& site, std::string_view sign);

/// NumPy squares bools into int8, but takes their other powers in int64.
Term emitPower(Site& site, std::string_view sign);

/// Emits `maximum` or `minimum` of the first two operands. PyTorch takes a number only as this `bound` of `clamp`.
Emitter extremum(std::string_view name, std::string_view bound);

/// A bound that binds nothing did not become an operand.
std::optional<Term> emitClamp(Site& site);

/// Emits a function that changes no cell of this dtype, which a library would refuse or widen.
Term emitUnchanged(Site& site);

bool isOfBools(Site& site);

Term emitNumPyRelu(Site& site);

/// Emits a function that NumPy lacks as a helper of the script. Its formula is in `wide`, which is x as float64.
Emitter helper(const char* name, std::string_view formula);

/// Makes the mask of a select one of bools, where the library needs that.
std::size_t prepareMask(Site& site);

/// Also gives the value the dtype of x, which a plain `where` would not do.
std::size_t prepareMaskedFill(Site& site);

Term emitMaskedFill(Site& site);

}  // namespace stridescope::table
