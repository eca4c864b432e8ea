#include "engine/python/writer.h"

#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/ops/access.h"
#include "engine/ops/materialize.h"

namespace stridescope::python {
namespace {

/// The cells from `flat` on as nested lists, one innermost list on each row of text.
std::string nestedCells(const Tensor& tensor, int axis, Index& flat) {
    if (axis == tensor.rank()) return numberTerm(valueAtFlat(tensor, flat++).value.value_or(Scalar())).text;
    const std::string between = axis + 1 == tensor.rank() ? ", " : ",\n" + std::string(4 + axis, ' ');
    std::string text = axis == 0 && tensor.rank() > 1 ? "[\n    " : "[";
    for (Index k = 0; k < tensor.shape()[axis]; ++k)
        text += (k == 0 ? "" : between) + nestedCells(tensor, axis + 1, flat);
    return text + (axis == 0 && tensor.rank() > 1 ? "\n]" : "]");
}

}  // namespace

Writer::Writer(CodeOptions options, Survey survey) : options_(std::move(options)), survey_(std::move(survey)) {
    // Python takes a comment in the first two lines for the name of an encoding, so a script starts with an import.
    if (isWholeWorksheet()) module(library());
}

std::string_view Writer::module(Library imported) {
    require(imported == Library::NumPy ? "import numpy as np" : "import torch");
    return imported == Library::NumPy ? "np" : "torch";
}

std::string Writer::define(std::string name, std::string_view body) {
    while (survey_.names.contains(name)) name += '_';
    module(library());
    std::string definition = fmt::format("def {}(x):\n{}", name, body);
    if (std::ranges::count(definitions_, definition) == 0) definitions_.push_back(std::move(definition));
    return name;
}

Term Writer::sharedStorage(StorageId storage, const Term& array) {
    std::string& name = sharedStorages_[storage];
    if (name.empty()) {
        name = fmt::format("storage{}", sharedStorages_.size());
        while (survey_.names.contains(name)) name += '_';
        definitions_.push_back(fmt::format("{} = {}", name, array.text));
    }
    return {name};
}

std::string Writer::nameFor(const std::string& name) {
    static constexpr std::array kReserved{
        "np",  "torch", "ml_dtypes", "math",  "pathlib", "zipfile", "safetensors", "print",
        "len", "float", "F",         "tuple", "slice",   "complex", "as_strided",  "sliding_window_view"};
    // Names that differ from a reserved one by underscores move along too, so no two become the same.
    const std::string_view stem = std::string_view(name).substr(0, name.find_last_not_of('_') + 1);
    return std::ranges::count(kReserved, stem) > 0 ? name + "_" : name;
}

Term Writer::call(std::string_view name, std::string_view arguments) {
    return {fmt::format("{}.{}({})", module(library()), name, arguments)};
}

Term Writer::numpyCall(std::string_view name, std::string_view arguments) {
    return {fmt::format("{}.{}({})", module(Library::NumPy), name, arguments)};
}

std::string Writer::dtype(DType dtype) {
    return isTorch() ? fmt::format("{}.{}", module(Library::PyTorch), nameOf(dtype)) : numpyDtype(dtype);
}

std::string Writer::numpyDtype(DType dtype) {
    if (isNarrowFloat(dtype)) require("import ml_dtypes");
    return fmt::format("{}.{}", isNarrowFloat(dtype) ? "ml_dtypes" : module(Library::NumPy),
                       dtype == DType::Bool ? "bool_" : nameOf(dtype));
}

Term Writer::literal(const Value& value) {
    if (value.wideInteger) return {value.text(), value, *value.wideInteger < 0 ? Level::Unary : Level::Atom};
    if (const auto* number = value.as<Scalar>()) return numberTerm(*number);
    if (const auto* symbol = value.as<Symbol>())
        return {isTorch() && symbol->name.starts_with("torch.") ? symbol->name : quotedText(symbol->name), value};
    if (const auto* tensor = value.as<Tensor>()) return standingFor(valuesOf(*tensor), value);
    if (const auto* text = value.as<std::string>()) return {quotedText(*text), value};
    if (const auto* kind = value.as<DType>()) return {dtype(*kind), value};
    const auto* sequence = value.as<Sequence>();
    if (sequence == nullptr) return {value.text(), value};
    std::vector<Term> items;
    for (const Value& item : *sequence->items) items.push_back(literal(item));
    return sequenceTerm(std::move(items), sequence->isList);
}

Term Writer::cast(const Term& term, DType to) {
    static constexpr std::array<std::pair<DType, std::string_view>, 5> kTorchMethods{{{DType::Bool, "bool"},
                                                                                      {DType::Int64, "long"},
                                                                                      {DType::Float16, "half"},
                                                                                      {DType::Float32, "float"},
                                                                                      {DType::Float64, "double"}}};
    const auto* named = std::ranges::find(kTorchMethods, to, &decltype(kTorchMethods)::value_type::first);
    // PyTorch would turn what overflows into the largest number, and not into NaN.
    constexpr std::string_view kToFloat8 =
        "    return x.float().masked_fill(x.float().abs() > 464, torch.nan).to(torch.float8_e4m3fn)";
    Term converted = !isTorch() ? term.method("astype", dtype(to))
                     : to == DType::Float8E4M3
                         ? Term{fmt::format("{}({})", define("to_float8", kToFloat8), term.text), term.value}
                     : named != kTorchMethods.end() ? term.method(named->second)
                                                    : term.method("to", dtype(to));
    if (auto* tensor = std::get_if<Tensor>(&converted.value.content)) tensor->dtype = to;
    return converted;
}

Term Writer::asTensor(const Term& term, DType dtype) {
    if (term.tensor() != nullptr) return term.dtype() == dtype ? term : cast(term, dtype);
    // Only the dtype of this stand-in means anything.
    const Value standIn{Tensor{.dtype = dtype}};
    return standingFor(call(isTorch() ? "tensor" : "array", fmt::format("{}, dtype={}", term.text, this->dtype(dtype))),
                       standIn);
}

Term Writer::fromNumPy(const Term& array, DType from, DType to) {
    const Term tensor = isTorch() ? call("from_numpy", array.text) : array;
    return from == to ? tensor : cast(tensor, to);
}

Term Writer::valuesOf(const Tensor& tensor) {
    if (tensor.count() == 0)
        return call("zeros", fmt::format("{}, dtype={}", tupleText(tensor.shape()), dtype(tensor.dtype)));
    // A part of a line may never have been stored.
    RunControl control;
    const Result<HeldTensor> held = tensor.count() <= kMaxEmbeddedCells ? hold(tensor, control) : HeldTensor();
    if (tensor.count() <= kMaxEmbeddedCells) {
        Index flat = 0;
        return asTensor({nestedCells(tensor, 0, flat)}, tensor.dtype);
    }
    const std::string member = fmt::format("tensor{}", data_.size() + 1);
    data_.emplace_back(member, tensor);
    std::string path = quotedText(options_.dataFile.string());
    if (options_.isBesideData) {
        require("import pathlib");
        path = fmt::format("pathlib.Path(__file__).with_name({})", quotedText(options_.dataFile.filename().string()));
    }
    return fromNumPy(numpyCall("load", path).then(fmt::format("[\"{}\"]", member)),
                     isNarrowFloat(tensor.dtype) ? DType::Float32 : tensor.dtype, tensor.dtype);
}

Term Writer::spilled(Term term) {
    std::string name = fmt::format("_{}", ++spills_);
    while (survey_.names.contains(name)) name += '_';
    addToPrelude(fmt::format("{} = {}\n", name, term.text));
    return {.text = std::move(name), .value = std::move(term.value), .isFlippedCopy = term.isFlippedCopy};
}

Term Writer::reusable(Term term) {
    return term.text.find_first_of("([ ") == std::string::npos ? std::move(term) : spilled(std::move(term));
}

std::string Writer::preamble() const {
    std::string text;
    for (const std::string_view keyword : {"import", "from"}) {
        for (const std::string& statement : imports_) {
            if (statement.starts_with(keyword)) text += statement + '\n';
        }
    }
    for (const std::string& definition : definitions_) text += "\n" + definition + "\n";
    return text;
}

}  // namespace stridescope::python
