#pragma once

#include <map>
#include <set>
#include <utility>

#include "engine/python/options.h"
#include "engine/python/survey.h"
#include "engine/python/term.h"

namespace stridescope::python {

/// Whether it is uint16, uint32 or uint64, which PyTorch can store but hardly compute in.
constexpr bool isWideUnsigned(DType dtype) {
    return kindOf(dtype) == DTypeKind::Unsigned && dtype != DType::UInt8;
}

/// Whether it is bfloat16 or a float8, which NumPy has only through ml_dtypes.
constexpr bool isNarrowFloat(DType dtype) {
    return dtype == DType::BFloat16 || isFloat8(dtype);
}

/// Makes terms for one library, and collects the imports, definitions and data that they need.
class Writer {
public:
    /// What the terms of one line add to its statement.
    struct LineExtras {
        /// Statements that must come before it.
        std::string prelude;
        /// A comment, for a line that has none of its own.
        std::string_view remark;
    };

    Writer(CodeOptions options, Survey survey);

    Library library() const { return options_.library; }
    bool isTorch() const { return library() == Library::PyTorch; }
    bool isWholeWorksheet() const { return !options_.line; }
    const Survey& survey() const { return survey_; }

    /// Imports a library, and returns "np" or "torch".
    std::string_view module(Library imported);
    /// Adds an import statement to the preamble.
    void require(std::string statement) { imports_.insert(std::move(statement)); }
    /// Adds `def name(x): body` to the preamble, and returns its name, which is none of the worksheet's.
    std::string define(std::string name, std::string_view body);
    /// Binds the array of a storage that several lines view to one variable in the preamble, and returns that.
    Term sharedStorage(StorageId storage, const Term& array);
    /// The variable for a name of the worksheet. It gets a "_" if the code needs the name itself.
    static std::string nameFor(const std::string& name);

    /// `np.name(arguments)` or `torch.name(arguments)`.
    Term call(std::string_view name, std::string_view arguments);
    Term numpyCall(std::string_view name, std::string_view arguments);
    std::string dtype(DType dtype);
    std::string numpyDtype(DType dtype);
    /// Writes out any value but a slice. The cells of a large tensor go into the data file.
    Term literal(const Value& value);

    /// `x.astype(...)` or `x.to(...)`.
    Term cast(const Term& term, DType to);
    Term copy(const Term& term) const { return term.method(isTorch() ? "clone" : "copy"); }
    /// A number, nested lists or a tensor as a tensor of this dtype, with a cast only if it needs one.
    Term asTensor(const Term& term, DType dtype);
    /// Converts a NumPy expression of the dtype `from` to one of the library with the dtype `to`.
    Term fromNumPy(const Term& array, DType from, DType to);

    /// Binds a term to a variable of its own before the statement, and returns that.
    Term spilled(Term term);
    /// The same, unless it is a name or a number. For a term that is written more than once.
    Term reusable(Term term);

    void addToPrelude(std::string_view statements) { extras_.prelude += statements; }
    void remark(std::string_view comment) { extras_.remark = comment; }
    LineExtras takeExtras() { return std::exchange(extras_, {}); }

    /// What the lines so far leave to the next one.
    struct State {
        /// The names whose lines became comments, and the storages that such lines wrote to.
        std::set<std::string> missingNames;
        std::set<StorageId> missingStorages;
        /// The names whose terms are flipped copies.
        std::set<std::string> flippedNames;
    };
    State& state() { return state_; }

    std::string preamble() const;
    /// The members of the data file.
    const std::vector<std::pair<std::string, Tensor>>& data() const { return data_; }

private:
    Term valuesOf(const Tensor& tensor);

    CodeOptions options_;
    Survey survey_;
    std::set<std::string> imports_;
    std::vector<std::string> definitions_;
    std::map<StorageId, std::string> sharedStorages_;
    LineExtras extras_;
    State state_;
    int spills_ = 0;
    std::vector<std::pair<std::string, Tensor>> data_;
};

}  // namespace stridescope::python
