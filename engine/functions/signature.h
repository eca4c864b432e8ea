#pragma once

#include "engine/core/dialect.h"
#include "engine/values/value.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stridescope {

struct Parameter {
    std::string_view name;
    /// The default, as it would be typed. Empty if the argument must be given.
    std::string_view fallback;
    /// Whether it takes all remaining loose arguments, so that `zeros(2, 3)` is `zeros((2, 3))`. One that is named
    /// `operands` takes them as a tuple, whatever they are.
    bool takesRest = false;
    bool isKeywordOnly = false;
    /// Whether it takes the keywords that no other does, as a tuple of names and values in turn.
    bool takesKeywords = false;
    /// What the function's code calls it, where a library calls it `input`, `a` or `dim`.
    std::string_view role;

    /// The default as a value. It is a number, a string, None, True, False or an empty tuple.
    Value defaultValue() const;
};

/// One way to call a function: ours, or that of a library.
struct Signature {
    /// The module that has it, such as "np", "F" or "torch.linalg", or the class: "ndarray", "Tensor", "Generator".
    /// It is "python" for a built-in function, and empty for one of ours.
    std::string_view home;
    std::string_view name;
    std::vector<Parameter> parameters;
    /// Whether it is written without a call, as in `x.shape`.
    bool isProperty = false;

    /// "np.sum", or "sum" for ours and Python's.
    std::string dottedName() const;
    /// As help shows it: "permute(x, *axes)".
    std::string text() const;
};

/// Splits "np.linalg.norm" into the module "np.linalg" and the name "norm". A bare name has an empty module.
std::pair<std::string_view, std::string_view> splitDotted(std::string_view dotted);

/// The library that a module or a class belongs to, if it is one of the two.
Dialect libraryOf(std::string_view home);

/// Reads a declaration, and gives a signature for each name in it. They point into the text.
///
///     "clone|copy(x); np.copy(a, order=\"K\"); torch.clone(input, *, memory_format=None)"      "x.ndim|dim"
///
/// The first signature names the roles. A later parameter takes the role that its name stands for or, if it must be
/// given, the one at its position; else it adds a role. `name:role` says it outright.
std::vector<Signature> signaturesOf(std::string_view declaration);

/// Finds the parameter that a keyword stands for. Our own signatures take the words of both libraries.
const Parameter* parameterFor(const Signature& signature, std::string_view keyword);

}  // namespace stridescope
