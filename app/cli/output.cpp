#include "app/cli/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/syntax/tokens.h"

namespace stridescope::cli {

Json jsonOf(const Scalar& value) {
    switch (kindOf(value.dtype())) {
        case DTypeKind::Bool: return !value.isZero();
        case DTypeKind::Signed: return value.toInteger();
        case DTypeKind::Unsigned: return value.bits();
        case DTypeKind::Complex: return Json::array({jsonOf(value.real()), jsonOf(value.imaginary())});
        default: return value.isNan() || value.isInfinite() ? Json(value.text()) : Json(value.toDouble());
    }
}

Json jsonOf(const Failure& failure) {
    Json json{{"kind", nameOf(failure.kind)}, {"operation", failure.operation}, {"message", failure.message}};
    if (!failure.shapes.empty()) json["shapes"] = failure.shapes;
    if (failure.code()) json["code"] = static_cast<int>(*failure.code());
    if (failure.access)
        json.update({{"step", failure.access->step},
                     {"operand", failure.access->operand},
                     {"address", failure.access->address}});
    return json;
}

std::string jsonText(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void printJson(const Json& json) {
    fmt::print("{}\n", jsonText(json));
}

JsonListPrinter::JsonListPrinter(std::string_view key) {
    fmt::print("{{{}:[", jsonText(key));
}

void JsonListPrinter::add(const Json& entry) {
    fmt::print("{}{}", std::exchange(separator_, ","), jsonText(entry));
}

void JsonListPrinter::add(const Json& entry, std::string_view key, std::string_view valueText) {
    std::string text = jsonText(entry);
    text.pop_back();
    fmt::print("{}{},{}:{}}}", std::exchange(separator_, ","), text, jsonText(key), valueText);
}

void JsonListPrinter::finish(const Json& more) const {
    fmt::print("]{}{}\n", more.empty() ? "" : ",", jsonText(more).substr(1));
}

std::string cellText(const Cell& cell) {
    return cell.code == AccessCode::Outside ? "out of bounds" : cell.value ? cell.value->text() : "?";
}

void printTable(const std::vector<std::vector<std::string>>& rows) {
    // A longer cell pushes the rest of its own row aside, and leaves the other rows as they are.
    constexpr int kWidestColumn = 200;
    const auto widthOf = [](const std::string& text) { return columnOf(text, static_cast<int>(text.size())) - 1; };
    std::vector<int> widths;
    for (const std::vector<std::string>& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        // The last cell of a row is not padded, so a long message does not push a column apart.
        for (std::size_t k = 0; k + 1 < row.size(); ++k)
            widths[k] = std::clamp(widthOf(printable(row[k])), widths[k], kWidestColumn);
    }
    for (const std::vector<std::string>& row : rows) {
        std::string line;
        for (std::size_t k = 0; k < row.size(); ++k) {
            const std::string cell = printable(row[k]);
            line += cell + std::string(k + 1 < row.size() ? std::max(widths[k] - widthOf(cell), 0) + 2 : 0, ' ');
        }
        fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
    }
}

void printMessage(std::string_view message) {
    std::fputs(fmt::format("stridescope-cli: {}\n", printable(message)).c_str(), stderr);
}

std::string printable(std::string_view text) {
    std::string shown;
    for (const char character : text) {
        const auto code = static_cast<unsigned char>(character);
        shown += character == '\t'             ? " "
                 : code < 0x20 || code == 0x7f ? fmt::format("\\x{:02x}", code)
                                               : std::string(1, character);
    }
    return shown;
}

}  // namespace stridescope::cli
