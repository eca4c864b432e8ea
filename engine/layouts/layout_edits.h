#pragma once

#include "engine/worksheet/evaluation.h"

/// Converts edits in the Layout tab to worksheet lines.
namespace stridescope {

struct LineEdit {
    std::string text;
    /// The line to rewrite, or the one to put the new line after.
    LineId line = 0;
    bool isNewLine = false;
};

/// Writes the line for an edit of one operation's tensor. An operation of the same kind as the edit is rewritten in
/// place, so that a drag leaves one line. Any other gets a new line.
class LayoutEditor {
public:
    /// A new line binds `freshName`. `subjectOf` the operation must not be null.
    LayoutEditor(const Evaluation& evaluation, LineId line, int operation, std::string freshName);

    /// Fails for an inner result of a function, which no text of the line stands for.
    Status check() const;

    /// Writes a `permute`: axis k of the result is axis `axes[k]` of the subject.
    LineEdit permuted(const Permutation& axes) const;
    /// Writes an `as_strided`, or fails as that would. The layout may reach out of bounds.
    Result<LineEdit> strided(const Layout& layout) const;
    /// Writes a `name_axes`; an empty name is None. A new line rebinds the subject's name, so later lines see it.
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

/// The tensor that the Layout tab shows for an operation: its result, the whole target of a write, or the operand of
/// one that failed. Null if there is none.
const Tensor* subjectOf(const LineResult& line, int operation);

}  // namespace stridescope
