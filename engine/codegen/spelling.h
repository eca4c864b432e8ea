#pragma once

#include "engine/functions/functions.h"
#include "engine/python/writer.h"

/// How each library spells the functions of the worksheet.
namespace stridescope::python {

/// One call of a function of the table, with its arguments in Python already.
struct Site {
    Writer& writer;
    const Function& function;
    /// By parameter, the defaults too.
    std::map<std::string_view, Term> arguments;
    Value value;
    /// Null unless the value is a tensor.
    const Operation* operation = nullptr;

    const Term& operator[](std::string_view parameter) const { return arguments.at(parameter); }
    bool isNone(std::string_view parameter) const { return (*this)[parameter].value.as<None>() != nullptr; }
    const Tensor& result() const { return *value.as<Tensor>(); }

    /// An argument that stands for a plain number, though it may be a tensor of one cell.
    std::string plain(std::string_view parameter) const {
        const Term& term = (*this)[parameter];
        return term.tensor() != nullptr ? term.then(".item()").text : term.text;
    }
};

// Each is empty for a function that it does not know.
std::optional<Term> emitBuilder(const Site& site);
/// Views, and what copies only if it must.
std::optional<Term> emitView(const Site& site);
/// Pointwise operations, select, copies and summaries.
std::optional<Term> emitComputation(const Site& site);
std::optional<Term> emitQuestion(const Site& site);

/// `x[index]`. `index` has one term for each subscript.
Term emitIndex(Writer& writer, const Term& x, std::span<const Term> index, const Tensor& result);
Term emitFlatIndex(Writer& writer, const Term& x, const Term& index, const Tensor& result);

/// In PyTorch, a view of a storage that needs a handle, with its flipped axes running forwards.
Term unflippedView(Writer& writer, const Tensor& view);
/// Flips the axes along which the view has a negative stride. That is a copy.
Term flippedLike(const Term& term, const Tensor& view);

}  // namespace stridescope::python
