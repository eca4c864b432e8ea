#include "engine/syntax/text_kind.h"

#include "engine/io/text_cell.h"
#include "engine/io/text_encoding.h"
#include "engine/syntax/line_splitting.h"

namespace stridescope {
namespace {

/// It has a number, and beside it nothing that only code would have.
bool isRowOfNumbers(std::string_view line) {
    bool hasNumber = false;
    while (!line.empty()) {
        const std::string_view field = line.substr(0, line.find_first_of("\t,;| \""));
        line.remove_prefix(std::min(field.size() + 1, line.size()));
        if (io::readTextCell(field).isNumber()) {
            hasNumber = true;
        } else if (field.find_first_of("=[*<>") != std::string_view::npos || field == "+" || field == "-" ||
                   field == "/" || (field.find('(') != std::string_view::npos && !field.starts_with('('))) {
            return false;
        }
    }
    return hasNumber;
}

}  // namespace

bool looksLikeWorksheet(std::string_view start) {
    if (io::isUtf16(start)) {
        const Result<std::string> text = io::utf8OfUtf16(start);
        return text && looksLikeWorksheet(*text);
    }
    if (start.find('\0') != std::string_view::npos) return false;
    int codeOverRows = 0;
    for (const std::string& line : splitIntoLines(start)) {
        const std::string_view code = std::string_view(line).substr(0, line.find('#'));
        if (isRowOfNumbers(code)) {
            --codeOverRows;
        } else if (code.find_first_of("=(") != std::string_view::npos) {
            ++codeOverRows;
        }
    }
    return codeOverRows > 0 || start.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace stridescope
