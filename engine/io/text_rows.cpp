#include "engine/io/text_rows.h"

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/io/text_cell.h"

namespace stridescope::io {

void TextRows::skipLines(Index count) {
    for (; count > 0 && at_ < text_.size(); --count) finishLine();
}

bool TextRows::next() {
    fields_.clear();
    while (fields_.empty() && at_ < text_.size()) {
        line_ = nextLine_;
        readFields();
        finishLine();
    }
    return !fields_.empty();
}

bool TextRows::isEmpty() const {
    return std::ranges::all_of(fields_, &std::string_view::empty);
}

bool TextRows::isAtPadding() const {
    // The last is what DOS ends a file with.
    return at_ < text_.size() &&
           (text_[at_] == ' ' || (text_[at_] == '\t' && delimiter_ != '\t') || text_[at_] == '\x1a');
}

void TextRows::finishLine() {
    while (!isAtLineEnd()) ++at_;
    at_ = std::min(at_ + (text_.substr(at_).starts_with("\r\n") ? 2 : 1), text_.size());
    ++nextLine_;
}

void TextRows::readFields() {
    hasQuotes_ = false;
    while (std::ssize(fields_) <= limits::kTextColumns) {
        while (isAtPadding()) ++at_;
        if (isAtLineEnd() && (fields_.empty() || delimiter_ == kWhitespace)) return;
        const bool isQuoted = !isAtLineEnd() && text_[at_] == '"';
        std::string_view field = isQuoted ? readQuotedField() : readBareField();
        const std::size_t comment = isQuoted ? std::string_view::npos : field.find('#');
        const bool hasComment = comment != std::string_view::npos && (comment == 0 || field[comment - 1] == ' ') &&
                                readTextCell(field, '.').kind != TextCell::Kind::Missing;
        if (hasComment) field = field.substr(0, comment);
        if (!hasComment || !field.empty()) fields_.push_back(field);
        if (hasComment || isAtLineEnd()) return;
        ++at_;
    }
}

std::string_view TextRows::readBareField() {
    const std::size_t first = at_;
    std::size_t end = at_;
    for (; !isAtLineEnd() && text_[at_] != delimiter_; ++at_) {
        if (!isAtPadding()) {
            end = at_ + 1;
        } else if (delimiter_ == kWhitespace) {
            break;
        }
    }
    return text_.substr(first, end - first);
}

std::string_view TextRows::readQuotedField() {
    // A quote that is never closed is an ordinary character. The bound keeps many of those from taking square time.
    constexpr std::size_t kLongestField = 1024;
    const std::size_t first = at_;
    const std::string_view rest = text_.substr(first + 1, kLongestField);
    std::size_t close = rest.find('"');
    while (close != std::string_view::npos && rest.substr(close).starts_with("\"\"")) close = rest.find('"', close + 2);
    if (close != std::string_view::npos) {
        at_ += close + 2;
        if (readBareField().empty()) {
            hasQuotes_ = true;
            nextLine_ += std::ranges::count(rest.substr(0, close), '\n');
            return rest.substr(0, close);
        }
    }
    at_ = first;
    return readBareField();
}

}  // namespace stridescope::io
