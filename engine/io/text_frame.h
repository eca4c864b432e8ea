#pragma once

#include "engine/io/tensor_file.h"
#include "engine/io/text_rows.h"

namespace stridescope::io {

/// Where the values lie in a text matrix, as inferred from its first rows.
struct TextFrame {
    char delimiter = ',';
    /// The lines before the table, which may begin with rows of empty cells.
    Index skippedLines = 0;
    /// The line of the first row that is not empty, counted from 1.
    Index firstLine = 1;
    /// The columns before this one are skipped, whatever they hold.
    std::size_t firstColumn = 0;
    /// The columns that hold values, counted from 0.
    std::vector<std::size_t> columns;
    /// The number of fields in a row, up to the last that holds values or labels.
    std::size_t width = 0;
    /// The columns that were taken for labels. A number in one of them is a failure.
    std::vector<std::size_t> labelColumns;

    /// What was guessed, a sentence each, and the other ways to read it.
    std::vector<std::string> assumptions;
    std::vector<Reading> alternatives;

    /// Returns a reader that stands just before the table.
    TextRows rowsOf(std::string_view text) const;
};

/// Infers the delimiter, the heading and the columns. A failure's message gives the cause only.
Result<TextFrame> frameOf(std::string_view text, const Reading& reading);

}  // namespace stridescope::io
