#include "engine/functions/callee.h"

#include <algorithm>
#include <array>

namespace stridescope {

namespace {

using Homes = std::vector<std::string_view>;

/// Where to look for the name, in order.
Homes homesOf(const CallForm& form) {
    if (form.module == "F") return {"F", "torch", ""};
    if (form.module.ends_with("linalg") || form.module == "Generator" || form.module == "einops") return {form.module};
    if (!form.module.empty()) return {form.module, ""};

    const Homes numpy =
        form.isMethod ? Homes{"ndarray", "np"} : Homes{"np", "np.linalg", "np.lib.stride_tricks", "np.random"};
    const Homes torch = form.isMethod ? Homes{"Tensor", "torch"} : Homes{"torch", "torch.linalg"};
    const Homes own{""};
    const bool isDefault = form.dialect == Dialect::Stridescope;
    // A method that NumPy has only as a function can only be PyTorch's.
    const Homes arrays{"", "ndarray"};
    const Homes functions{"np"};
    const std::array order = (isDefault ? form.suggestsTorch : form.owner == Dialect::Torch)
                                 ? std::array{&torch, &own, &numpy}
                             : !isDefault    ? std::array{&numpy, &own, &torch}
                             : form.isMethod ? std::array{&arrays, &torch, &functions}
                                             : std::array{&own, &numpy, &torch};
    Homes homes = form.isMethod ? Homes() : Homes{"python"};
    for (const Homes* group : order) homes.insert(homes.end(), group->begin(), group->end());
    homes.emplace_back("F");
    if (!form.isMethod) homes.insert(homes.end(), {"einops", "math"});
    return homes;
}

Callee calleeWith(const Overload& overload, Dialect named, Dialect library) {
    const Dialect home = libraryOf(overload.signature->home);
    const Dialect reading = home != Dialect::Stridescope ? home : named != Dialect::Stridescope ? named : library;
    return {overload.function,
            overload.signature,
            reading,
            library,
            {overload.function->isOwn() ? library : reading, library}};
}

}  // namespace

std::vector<Callee> calleesOf(const CallForm& form) {
    const bool isDefault = form.dialect == Dialect::Stridescope;
    const Dialect named = libraryOf(form.module);
    const Dialect library = isDefault || named == Dialect::Stridescope ? form.owner : named;
    // What a library has, it has in one meaning only. A bare name is no Python, so there any that fits will do.
    const bool takesFirstHome = !isDefault && (form.isMethod || !form.module.empty());
    std::vector<Callee> callees;
    for (const std::string_view home : homesOf(form)) {
        for (const Overload& overload : overloadsNamed(form.name)) {
            if (overload.signature->home != home) continue;
            callees.push_back(calleeWith(overload, named, library));
            callees.back().isAmbiguous = isDefault && form.module.empty() && !form.suggestsTorch;
        }
        if (takesFirstHome && !callees.empty()) break;
    }
    return callees;
}

std::vector<Callee> calleesInLibrary(CallForm form, Dialect library) {
    const Dialect other = library == Dialect::NumPy ? Dialect::Torch : Dialect::NumPy;
    const Dialect named = form.module.empty() && form.suggestsTorch ? Dialect::Torch : libraryOf(form.module);
    if (named == other) return {};
    form.dialect = form.owner = library;
    std::vector<Callee> callees = calleesOf(form);
    // Our own signatures serve both libraries, unless only the other one declares the name.
    const auto isOf = [&](Dialect owner) {
        return std::ranges::any_of(overloadsNamed(form.name), [&](const Overload& overload) {
            const std::string_view home = overload.signature->home;
            return libraryOf(home) == owner && (!form.isMethod || home != "np");
        });
    };
    if (named != library && !isOf(library) && isOf(other)) return {};
    std::erase_if(callees, [&](const Callee& callee) { return libraryOf(callee.signature->home) == other; });
    return callees;
}

Callee calleeOf(const Function& function, Dialect owner) {
    Callee callee = calleeWith({&function, &function.signatures.front()}, owner, owner);
    if (owner != Dialect::Stridescope) callee.reading = callee.rules.typing = owner;
    return callee;
}

}  // namespace stridescope
