#pragma once

#include "engine/worksheet/evaluation.h"

/// The worksheet lines that a change of layout by hand stands for.
namespace stridescope {

struct LineEdit {
    std::string text;
    /// The line to rewrite, or the one to put the new line after.
    LineId line = 0;
    bool isNewLine = false;
};

/// Edits the tensor of one operation. If that operation is of the edit's own kind, it is rewritten where it stands, so
/// that a drag leaves one line and not a trail of them. Otherwise the edit is a new line.
class LayoutEditor {
public:
    /// `freshName` is for a new line to bind. There must be a `subjectOf` the operation.
    LayoutEditor(const Evaluation& evaluation, LineId line, int operation, std::string freshName);

    /// Axis k of the result is axis `axes[k]` of the subject.
    LineEdit permuted(const Permutation& axes) const;
    /// Fails for a layout that `as_strided` would refuse. It may leave the storage.
    Result<LineEdit> strided(const Layout& layout) const;
    /// One for each axis, empty for none. A new line binds the subject's own name again, so later lines get the names.
    Result<LineEdit> named(const std::vector<std::string>& names) const;

private:
    bool rewrites(bool isOwnKind) const;
    LineEdit edit(bool isOwnKind, const std::string& call, const std::string& name) const;

    LineResultPtr line_;
    const Operation& operation_;
    Operand subject_;
    std::string freshName_;
    bool isNamed_ = false;
    LineId after_ = 0;
};

/// The tensor whose layout stands for an operation: its result, the whole of what a line writes to, or the operand
/// of one that failed. Null if there is none.
const Tensor* subjectOf(const LineResult& line, int operation);

}  // namespace stridescope
