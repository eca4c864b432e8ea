#include <fmt/format.h>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/functions/functions.h"
#include "engine/syntax/line_splitting.h"

namespace stridescope::cli {
namespace {

/// Puts a backslash before each of the `special` characters, which Markdown would otherwise act on.
std::string escapedForMarkdown(std::string_view text, std::string_view special) {
    std::string escaped;
    for (const char character : text) {
        if (special.find(character) != std::string_view::npos) escaped += '\\';
        escaped += character;
    }
    return escaped;
}

/// A table cell that shows each piece as code.
std::string codeCellOf(std::vector<std::string> pieces, std::string_view separator) {
    for (std::string& piece : pieces) piece = fmt::format("`{}`", escapedForMarkdown(piece, "|"));
    return fmt::format("{}", fmt::join(pieces, separator));
}

std::vector<std::string> signatureTextsOf(const Function& function) {
    std::vector<std::string> texts(function.signatures.size());
    std::ranges::transform(function.signatures, texts.begin(), &Signature::text);
    return texts;
}

struct FunctionsOptions {
    bool json = false;

    std::vector<Flag> flags() { return {{"--json", &json, "Print JSON"}}; }

    Result<ExitStatus> run() const {
        json ? printAsJson() : printAsMarkdown();
        return ExitStatus::Success;
    }

    static void printAsJson() {
        JsonListPrinter functions("functions");
        for (const Function& function : functionTable()) {
            functions.add({{"name", function.name},
                           {"aliases", function.aliases},
                           {"group", titleOf(function.group)},
                           {"signature", function.signature()},
                           {"signatures", signatureTextsOf(function)},
                           {"help", function.help},
                           {"example", splitIntoLines(function.example)}});
        }
        functions.finish();
    }

    static void printAsMarkdown() {
        fmt::print("# Functions\n\nEvery function of the worksheet. `stridescope-cli functions` prints this page.\n");
        std::optional<FunctionGroup> group;
        for (const Function& function : functionTable()) {
            if (std::exchange(group, function.group) != function.group)
                fmt::print("\n## {}\n\n| function | also | gives | example |\n|---|---|---|---|\n", titleOf(*group));
            std::vector<std::string> others(function.aliases.begin(), function.aliases.end());
            if (!function.sign.empty()) others.emplace(others.begin(), function.sign);
            fmt::print("| `{}` | {} | {} | {} |\n", function.signature(), codeCellOf(others, ", "),
                       escapedForMarkdown(function.help, "|*"), codeCellOf(splitIntoLines(function.example), "<br>"));
        }
    }
};

}  // namespace

Command functionsCommand() {
    return commandOf<FunctionsOptions>("functions", "List the functions of the worksheet, each with an example");
}

}  // namespace stridescope::cli
