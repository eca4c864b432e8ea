#pragma once

#include <concepts>
#include <deque>
#include <functional>
#include <span>

#include "engine/python/term.h"
#include "engine/values/operation.h"

namespace stridescope {
struct BoundCall;
}

namespace stridescope::python {

class Writer;

/// One call of a worksheet function that is being exported, with its arguments in Python already.
struct Site {
    struct Argument {
        std::string role;
        /// A tensor of one cell that the function read as a number is that number here, as `x.item()`.
        Term term;
        bool isDefault = false;
    };

    Writer& writer;
    const BoundCall& call;
    /// What the call returned.
    Value value;
    /// Null unless the call made an operation itself.
    const Operation* operation = nullptr;
    /// The role of each of its operands.
    std::span<const std::string> operands;
    /// Whether the call followed the rules of the library that it is written for, so that it needs no casts.
    bool followsLibrary = false;
    std::deque<Argument> arguments;
    /// Why the call cannot be written faithfully. Empty if it can.
    std::string refusal;

    /// For an emitter to return, so that its line becomes a comment with this reason.
    std::nullopt_t decline(std::string reason) {
        refusal = std::move(reason);
        return std::nullopt;
    }

    /// A role that the call lacks is None, and at its default.
    Argument& argument(std::string_view role);
    Term& operator[](std::string_view role) { return argument(role).term; }
    bool isDefault(std::string_view role) { return argument(role).isDefault; }
    const Tensor& result() const { return *value.as<Tensor>(); }

    /// The argument that became this operand of the operation.
    Term& operand(std::size_t position) { return argument(operands[position]).term; }
    /// The same, after a number or nested lists have been made into an array.
    Term& tensorOperand(std::size_t position);

    /// Fills in the pattern of a call, such as `np.flip({x}<, {axes}>)`, and imports the library that it names.
    /// - `{x}` is the argument x, and `{*shape}` a tuple without its brackets.
    /// - `{result.shape}`, `{result.strides}` and `{result.dtype}` are those of the result.
    /// - `<...>` is left out if every argument in it is at its default.
    /// - `xp.` is `np.` or `torch.`.
    Term format(std::string_view pattern);
};

/// How a function of the worksheet is written in Python: a pattern for `Site::format`, a C++ function, or one of these
/// for each library. A C++ function may return nothing, and the code then holds the result's values.
class Emitter {
public:
    Emitter(const char* pattern);
    template <std::invocable<Site&> Callable>
    Emitter(Callable callable) : callable_(std::move(callable)) {}
    Emitter(Emitter numpy, Emitter torch);

    std::optional<Term> termAt(Site& site) const { return callable_(site); }

private:
    std::function<std::optional<Term>(Site&)> callable_;
};

/// Chooses between two emitters at each call.
Emitter when(bool (*condition)(Site&), Emitter yes, Emitter no);

/// The emitter of a function whose result Python cannot compute.
inline std::optional<Term> emitValues(Site& /*site*/) {
    return std::nullopt;
}

}  // namespace stridescope::python
