#include "engine/worksheet/relocation.h"

#include <nlohmann/json.hpp>

#include "engine/core/text.h"
#include "engine/worksheet/session.h"
#include "engine/worksheet/tokens.h"

namespace stridescope {
namespace {

/// Through symbolic links, since ".." leaves the folder that a link leads to.
std::filesystem::path realFolder(const std::filesystem::path& folder) {
    std::error_code ignored;
    const std::filesystem::path absolute = std::filesystem::absolute(folder.empty() ? "." : folder, ignored);
    const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, ignored);
    return real.empty() ? absolute : real;
}

/// The string that is the first argument of a call of `load` or `load_raw` that starts at this token, or null.
const Token* loadedPathAt(std::span<const Token> tokens) {
    if (tokens.size() < 4 || (tokens[0].text != "load" && tokens[0].text != "load_raw") || tokens[1].text != "(")
        return nullptr;
    const std::size_t at = tokens[2].text == "path" && tokens[3].text == "=" ? 4 : 2;
    return tokens[at].kind == TokenKind::String && (tokens[at + 1].text == "," || tokens[at + 1].text == ")")
               ? &tokens[at]
               : nullptr;
}

std::filesystem::path seenFrom(const std::filesystem::path& destination, const std::filesystem::path& file) {
    return (realFolder(file.parent_path()) / file.filename()).lexically_relative(destination);
}

template <typename Json, typename Rename>
void renameFilesIn(Json& part, const Rename& rename) {
    if (!part.is_structured()) return;
    for (Json& member : part) renameFilesIn(member, rename);
    if (const auto file = part.find("file"); file != part.end() && file->is_string() && *file != "")
        *file = rename(file->template get<std::string>()).generic_string();
}

}  // namespace

void makeFilesRelative(nlohmann::ordered_json& part, const std::filesystem::path& folder) {
    renameFilesIn(part,
                  [destination = realFolder(folder)](const std::string& file) { return seenFrom(destination, file); });
}

void makeFilesAbsolute(nlohmann::json& part, const std::filesystem::path& folder) {
    renameFilesIn(
        part, [origin = realFolder(folder)](const std::string& file) { return (origin / file).lexically_normal(); });
}

Worksheet movedTo(Worksheet worksheet, const std::filesystem::path& folder) {
    const std::filesystem::path destination = realFolder(folder);
    for (Line& line : worksheet.lines) {
        if (line.text.find("load") == std::string::npos) continue;
        const std::vector<Token> tokens = tokenize(line.text);
        std::string rewritten = line.text;
        for (std::size_t k = tokens.size(); k-- > 0;) {
            const Token* token = loadedPathAt(std::span(tokens).subspan(k));
            const std::string written = token != nullptr ? unquote(*token).value_or("") : "";
            if (written.empty()) continue;
            const std::filesystem::path relative = seenFrom(destination, worksheet.folder / written);
            const bool isRightAlready =
                std::filesystem::path(written).is_relative() && realFolder(worksheet.folder) == destination;
            if (!isRightAlready)
                rewritten.replace(token->span.first, token->text.size(), quotedText(relative.generic_string()));
        }
        line.text = std::move(rewritten);
    }
    worksheet.folder = folder;
    return worksheet;
}

}  // namespace stridescope
