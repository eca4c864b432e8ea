#pragma once

#include <map>
#include <set>
#include <utility>

#include "engine/codegen/python_code.h"
#include "engine/codegen/survey.h"
#include "engine/python/term.h"

namespace stridescope::python {

/// PyTorch can store these, but computes next to nothing in them.
constexpr bool isWideUnsigned(DType dtype) {
    return kindOf(dtype) == DTypeKind::Unsigned && dtype != DType::UInt8;
}

/// NumPy has these only through ml_dtypes.
constexpr bool isNarrowFloat(DType dtype) {
    return dtype == DType::BFloat16 || isFloat8(dtype);
}

/// What the lines of one piece of code share: the library's spellings, and the imports and data that were asked for.
class Writer {
public:
    Writer(const Evaluation& evaluation, CodeOptions options);

    bool isTorch() const { return options_.library == Library::PyTorch; }
    bool isWholeWorksheet() const { return !options_.line; }
    const Survey& survey() const { return survey_; }
    const Evaluation& evaluation() const { return evaluation_; }

    /// `np.name(arguments)` or `torch.name(arguments)`.
    Term call(std::string_view name, std::string_view arguments);
    Term numpyCall(std::string_view name, std::string_view arguments);
    /// An import, or the definition of a function.
    void require(std::string statement);

    /// A name of the worksheet, with a "_" if the code needs the name itself.
    static std::string nameFor(const std::string& name);
    std::string dtype(DType dtype) { return isTorch() ? torchDtype(dtype) : numpyDtype(dtype); }
    std::string numpyDtype(DType dtype);
    /// For anything but a tensor or a slice.
    Term literal(const Value& value);

    /// `x.astype(...)` or `x.to(...)`
    Term cast(const Term& term, DType to);
    /// The same, unless it has that dtype.
    Term converted(const Term& term, DType from, DType to) { return from == to ? term : cast(term, to); }
    Term copy(const Term& term) const { return term.then(isTorch() ? ".clone()" : ".copy()"); }
    /// A number or nested lists as an array of this dtype. A tensor stays as it is.
    Term asTensor(const Term& term, DType dtype);
    /// An expression of NumPy with the dtype `from`, as one of the library with the dtype `to`.
    Term fromNumPy(const Term& array, DType from, DType to);
    /// The cells themselves: spelled out, or read from the data file.
    Term valuesOf(const Tensor& tensor);

    /// The name under which PyTorch code keeps a storage that `Survey::needsHandle`.
    std::string handleOf(const Tensor& tensor) const;
    /// For a term that makes this tensor's storage: binds the handle in a statement of its own, if it needs one.
    Term keptUnderHandle(Term term, const Tensor& tensor);
    /// Those statements, which must come before the one that uses the terms.
    std::string takePrelude() { return std::exchange(prelude_, {}); }

    /// The names whose lines became comments.
    std::set<std::string>& missingNames() { return missingNames_; }

    std::string preamble() const;
    const std::vector<std::pair<std::string, Tensor>>& data() const { return data_; }

private:
    std::string torchDtype(DType dtype);
    std::string nestedCells(const Tensor& tensor, int axis, Index& flat) const;

    const Evaluation& evaluation_;
    CodeOptions options_;
    Survey survey_;
    std::set<std::string> imports_;
    std::vector<std::string> definitions_;
    std::map<StorageId, std::string> handles_;
    std::string prelude_;
    std::set<std::string> missingNames_;
    std::vector<std::pair<std::string, Tensor>> data_;
};

}  // namespace stridescope::python
