#include "engine/python/writer.h"

#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/ops/access.h"

namespace stridescope::python {
namespace {

constexpr std::string_view kImportNumPy = "import numpy as np";
constexpr std::string_view kImportTorch = "import torch";

}  // namespace

Writer::Writer(const Evaluation& evaluation, CodeOptions options)
    : evaluation_(evaluation), options_(std::move(options)), survey_(evaluation) {
    // Python takes a comment in the first two lines for the name of an encoding, so a script starts with an import.
    if (isWholeWorksheet()) imports_.emplace(isTorch() ? kImportTorch : kImportNumPy);

    std::set<std::string> taken;
    for (const LineResultPtr& line : evaluation.lines()) taken.insert(line->names.begin(), line->names.end());
    for (const LineResultPtr& line : evaluation.lines()) {
        for (const Operation& operation : line->operations) {
            if (!operation.result || !survey_.needsHandle(*operation.result)) continue;
            const StorageId storage = operation.result->storageId();
            if (handles_.contains(storage)) continue;
            const std::string owner = evaluation.ownerOf(storage);
            const std::string stem = owner.empty() ? "storage" : owner + "_storage";
            std::string name = stem;
            for (int number = 2; !taken.insert(name).second; ++number) name = stem + std::to_string(number);
            handles_[storage] = name;
        }
    }
}

Term Writer::call(std::string_view name, std::string_view arguments) {
    if (!isTorch()) return numpyCall(name, arguments);
    imports_.emplace(kImportTorch);
    return {fmt::format("torch.{}({})", name, arguments)};
}

Term Writer::numpyCall(std::string_view name, std::string_view arguments) {
    imports_.emplace(kImportNumPy);
    return {fmt::format("np.{}({})", name, arguments)};
}

void Writer::require(std::string statement) {
    if (statement.starts_with("import ") || statement.starts_with("from ")) {
        imports_.insert(std::move(statement));
    } else if (std::ranges::count(definitions_, statement) == 0) {
        definitions_.push_back(std::move(statement));
    }
}

std::string Writer::nameFor(const std::string& name) {
    static constexpr std::array<std::string_view, 18> kReserved{
        "np",          "torch",   "ml_dtypes", "math",  "pathlib",    "zipfile",
        "safetensors", "print",   "len",       "float", "tuple",      "slice",
        "complex",     "sigmoid", "silu",      "gelu",  "as_strided", "sliding_window_view"};
    // Names that differ from a reserved one by underscores move along too, so no two become the same.
    const std::string_view stem = std::string_view(name).substr(0, name.find_last_not_of('_') + 1);
    return std::ranges::count(kReserved, stem) > 0 ? name + "_" : name;
}

std::string Writer::numpyDtype(DType dtype) {
    imports_.emplace(isNarrowFloat(dtype) ? "import ml_dtypes" : kImportNumPy);
    if (dtype == DType::Bool) return "np.bool_";
    return fmt::format("{}.{}", isNarrowFloat(dtype) ? "ml_dtypes" : "np", nameOf(dtype));
}

std::string Writer::torchDtype(DType dtype) {
    imports_.emplace(kImportTorch);
    return fmt::format("torch.{}", nameOf(dtype));
}

Term Writer::literal(const Value& value) {
    if (const auto* number = value.as<Scalar>()) return numberTerm(*number);
    if (const auto* text = value.as<std::string>()) return {quotedText(*text), value};
    if (const auto* kind = value.as<DType>()) return {dtype(*kind), value};
    const auto* sequence = value.as<Sequence>();
    if (sequence == nullptr) return {value.text(), value};
    std::vector<Term> items;
    for (const Value& item : *sequence->items) items.push_back(literal(item));
    return sequenceTerm(items, sequence->isList);
}

Term Writer::cast(const Term& term, DType to) {
    if (!isTorch()) return term.then(fmt::format(".astype({})", dtype(to)));
    switch (to) {
        case DType::Bool: return term.then(".bool()");
        case DType::Int64: return term.then(".long()");
        case DType::Float16: return term.then(".half()");
        case DType::Float32: return term.then(".float()");
        case DType::Float64: return term.then(".double()");
        default: return term.then(fmt::format(".to({})", dtype(to)));
    }
}

Term Writer::asTensor(const Term& term, DType dtype) {
    if (term.tensor() != nullptr) return term;
    return call(isTorch() ? "tensor" : "array", fmt::format("{}, dtype={}", term.text, this->dtype(dtype)));
}

Term Writer::fromNumPy(const Term& array, DType from, DType to) {
    return converted(isTorch() ? call("from_numpy", array.text) : array, from, to);
}

Term Writer::valuesOf(const Tensor& tensor) {
    if (tensor.count() == 0)
        return call("zeros", fmt::format("{}, dtype={}", tupleText(tensor.shape()), dtype(tensor.dtype)));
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

std::string Writer::nestedCells(const Tensor& tensor, int axis, Index& flat) const {
    if (axis == tensor.rank()) return numberTerm(valueAtFlat(tensor, flat++).value.value_or(Scalar())).text;
    const std::string between = axis + 1 == tensor.rank() ? ", " : ",\n" + std::string(4 + axis, ' ');
    std::string text = axis == 0 && tensor.rank() > 1 ? "[\n    " : "[";
    for (Index k = 0; k < tensor.shape()[axis]; ++k)
        text += (k == 0 ? "" : between) + nestedCells(tensor, axis + 1, flat);
    return text + (axis == 0 && tensor.rank() > 1 ? "\n]" : "]");
}

std::string Writer::handleOf(const Tensor& tensor) const {
    return handles_.at(tensor.storageId());
}

Term Writer::keptUnderHandle(Term term, const Tensor& tensor) {
    if (!isTorch() || !survey_.needsHandle(tensor)) return term;
    prelude_ += fmt::format("{} = {}\n", handleOf(tensor), term.text);
    return {handleOf(tensor), std::move(term.value)};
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
