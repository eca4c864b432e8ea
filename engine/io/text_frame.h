#pragma once

#include "engine/io/tensor_file.h"
#include "engine/io/text_rows.h"

namespace stridescope::io {

/// Where the values of a text matrix begin, as far as its first rows tell.
struct TextFrame {
    char delimiter = ',';
    /// The lines before the table, which may begin with rows of empty cells.
    Index skippedLines = 0;
    /// The line of the first row that is not empty, counted from 1.
    Index firstLine = 1;
    /// Those before it are passed over, whatever they hold.
    std::size_t firstColumn = 0;
    /// Those that hold values, counted from 0.
    std::vector<std::size_t> columns;
    /// The fields of a row up to the last that holds values or labels.
    std::size_t width = 0;
    /// Those that were taken for labels, so that a number in one of them is a failure.
    std::vector<std::size_t> labelColumns;

    /// What was guessed, a sentence each, and the other ways to read it.
    std::vector<std::string> assumptions;
    std::vector<Reading> alternatives;

    /// At the first row of values.
    TextRows rowsOf(std::string_view text) const;
};

/// The message of a failure gives the cause only.
Result<TextFrame> frameOf(std::string_view text, const Reading& reading);

}  // namespace stridescope::io
