#pragma once

#include "engine/functions/functions.h"
#include "engine/ops/promotion.h"

#include <string_view>
#include <vector>

namespace stridescope {

/// A signature that a call may mean, with the rules that it then follows.
struct Callee {
    const Function* function = nullptr;
    const Signature* signature = nullptr;
    /// Whose meaning the arguments have where the libraries disagree, as on `dim=()`.
    Dialect reading = Dialect::Stridescope;
    /// Whose tensor the result is. That decides between a view and a copy, and what is refused. In the default dialect
    /// it is always ours.
    Dialect library = Dialect::Stridescope;
    ops::Rules rules;
    /// Whether it is called in the default dialect with nothing that says which library is meant.
    bool isAmbiguous = false;
};

/// How a call is written.
struct CallForm {
    std::string_view name;
    /// The module before the name. Empty for a bare name and for a method of a tensor.
    std::string_view module;
    bool isMethod = false;
    /// The worksheet's.
    Dialect dialect = Dialect::Stridescope;
    /// The library of its tensors, or else the dialect.
    Dialect owner = Dialect::Stridescope;
    /// Whether it has a keyword or a receiver that only PyTorch's function takes.
    bool suggestsTorch = false;
};

/// Lists what a call may mean, in the order in which to try them. The first whose signature and types fit is taken.
std::vector<Callee> calleesOf(const CallForm& form);

/// The same for a call of the default dialect, had it been written for a library. Empty if it is the other library's.
std::vector<Callee> calleesInLibrary(CallForm form, Dialect library);

/// The callee for a function that no name picks, such as an operator. It has the function's first signature.
Callee calleeOf(const Function& function, Dialect owner);

}  // namespace stridescope
