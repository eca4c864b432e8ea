#pragma once

#include <string_view>
#include <vector>

#include "engine/core/index.h"

namespace stridescope::io {

/// Splits a text into rows of fields. It skips blank lines and `#` comments, and takes any kind of line end.
/// A copy goes on from the same place.
class TextRows {
public:
    /// The delimiter that stands for any run of spaces and tabs.
    static constexpr char kWhitespace = ' ';

    TextRows(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

    void skipLines(Index count);

    /// Moves to the next row, or returns false at the end. A row past the limit on columns is cut one field after it.
    bool next();

    /// The fields of the row, without the spaces and quotes around them.
    const std::vector<std::string_view>& fields() const { return fields_; }
    /// One field, or an empty one past the row's end.
    std::string_view field(std::size_t column) const { return column < fields_.size() ? fields_[column] : ""; }
    bool isEmpty() const;
    bool hasQuotes() const { return hasQuotes_; }
    /// The line on which the row begins, counted from 1.
    Index line() const { return line_; }
    std::size_t bytesRead() const { return at_; }

private:
    bool isAtLineEnd() const { return at_ >= text_.size() || text_[at_] == '\n' || text_[at_] == '\r'; }
    bool isAtPadding() const;
    void finishLine();
    void readFields();
    std::string_view readBareField();
    std::string_view readQuotedField();

    std::string_view text_;
    char delimiter_;
    std::size_t at_ = 0;
    Index nextLine_ = 1;
    Index line_ = 0;
    std::vector<std::string_view> fields_;
    bool hasQuotes_ = false;
};

}  // namespace stridescope::io
