#include <fmt/format.h>

#include "app/cli/command.h"
#include "engine/worksheet/functions.h"

namespace stridescope::cli {
namespace {

std::string tableCellOf(std::string_view text) {
    std::string cell;
    for (const char character : text)
        cell += character == '|' || character == '*' ? std::string{'\\', character} : std::string(1, character);
    return cell;
}

std::string otherSpellingsOf(const Function& function) {
    std::vector<std::string> spellings;
    if (!function.sign.empty()) spellings.push_back(fmt::format("`{}`", function.sign == "|" ? "\\|" : function.sign));
    for (const std::string_view alias : function.aliases) spellings.push_back(fmt::format("`{}`", alias));
    return fmt::format("{}", fmt::join(spellings, ", "));
}

Result<ExitStatus> printFunctions() {
    fmt::print("# Functions\n\nEvery function of the worksheet. `stridescope-cli functions` prints this page.\n");
    std::optional<FunctionGroup> group;
    for (const Function& function : functionTable()) {
        if (std::exchange(group, function.group) != function.group) {
            fmt::print("\n## {}\n\n| function | also | gives |\n|---|---|---|\n", titleOf(function.group));
        }
        fmt::print("| `{}` | {} | {} |\n", function.signature(), otherSpellingsOf(function),
                   tableCellOf(function.help));
    }
    return ExitStatus::Success;
}

}  // namespace

Command functionsCommand() {
    return {"functions", "List the functions of the worksheet, as Markdown", {}, printFunctions};
}

}  // namespace stridescope::cli
