#pragma once

#include "engine/functions/functions.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

struct Completion {
    /// The text that takes the place of the word. A function's ends in its opening bracket.
    std::string text;
    /// A function's signature, or a name.
    std::string title;
    /// One line of help, or what the name holds.
    std::string help;
};

struct Completions {
    /// The part of a word before the cursor. It may be empty.
    TextSpan word;
    bool followsDot = false;
    /// Bound names, newest first; then functions; then dtypes. After a value and a dot, only methods.
    std::vector<Completion> items;
    /// The innermost function whose brackets hold the cursor, or null.
    const Function* enclosing = nullptr;
};

/// Lists what could complete the word at this byte of a line. There are no items inside a string, a number or a
/// comment.
Completions completionsAt(std::string_view line, int cursor, const std::vector<Evaluation::Binding>& bindings);

}  // namespace stridescope
