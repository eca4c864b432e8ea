#pragma once

#include <string_view>
#include <vector>

#include "engine/core/index.h"

namespace stridescope::io {

/// Cuts a text into rows of fields. It passes over blank lines and `#` comments, and takes any kind of line end.
/// A copy goes on from the same place.
class TextRows {
public:
    /// Runs of spaces and tabs part the fields.
    static constexpr char kWhitespace = ' ';

    TextRows(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

    void skipLines(Index count);

    /// False at the end. A row that is past the limit on columns is cut to one field more than that.
    bool next();

    /// Without the spaces and quotes around them.
    const std::vector<std::string_view>& fields() const { return fields_; }
    /// Empty past the row's end.
    std::string_view field(std::size_t column) const { return column < fields_.size() ? fields_[column] : ""; }
    bool isEmpty() const;
    bool hasQuotes() const { return hasQuotes_; }
    /// Where the row begins, counted from 1.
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
