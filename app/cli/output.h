#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "engine/core/failure.h"
#include "engine/core/scalar.h"
#include "engine/ops/access.h"

namespace stridescope::cli {

using Json = nlohmann::ordered_json;

/// Converts a cell to JSON. NaN and the infinities are "nan", "inf" and "-inf"; every other number reads back exactly.
/// A complex number is a list of its two parts.
Json jsonOf(const Scalar& value);
Json jsonOf(const Failure& failure);

std::string jsonText(const Json& json);
void printJson(const Json& json);

/// Prints `{"key": [...]}` entry by entry, so that a long list is never held whole.
class JsonListPrinter {
public:
    explicit JsonListPrinter(std::string_view key);
    void add(const Json& entry);
    /// Adds an object that ends in one more key, whose value is already JSON text.
    void add(const Json& entry, std::string_view key, std::string_view valueText);
    /// Ends the list, and adds the keys of `more` after it.
    void finish(const Json& more = Json::object()) const;

private:
    std::string_view separator_;
};

/// Formats a cell's value, or why it has none.
std::string cellText(const Cell& cell);

/// Prints rows in aligned columns. The first row is the heading.
void printTable(const std::vector<std::vector<std::string>>& rows);

/// Prints to standard error, after the program's name.
void printMessage(std::string_view message);

/// Escapes control characters, so that text from a file cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace stridescope::cli
