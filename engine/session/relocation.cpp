#include "engine/session/relocation.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/file_tree.h"
#include "engine/syntax/load_line.h"
#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

bool mayBeAPath(const std::string& text) {
    return !text.empty() && std::ssize(text) <= limits::kPathBytes;
}

/// The path of one call of `load` or `load_raw`.
struct PathArgument {
    /// Where it stands in the line, if that is known.
    std::optional<TextSpan> span;
    /// Its value, if it is a string literal.
    std::optional<std::string> written;

    static PathArgument of(std::span<const Token> tokens) {
        if (tokens.empty()) return {};
        PathArgument argument{TextSpan{tokens.front().span.first, tokens.back().span.end}};
        if (tokens.size() == 1 && tokens[0].kind == TokenKind::String)
            argument.written = unquote(tokens[0]).value_or("");
        return argument;
    }
};

/// A bracket that is open while the tokens of a line are walked.
struct OpenBracket {
    bool loads = false;
    std::size_t argumentStart = 0;
    std::optional<PathArgument> path;

    static OpenBracket at(std::span<const Token> tokens, std::size_t k) {
        const bool loads = tokens[k].text == "(" && k > 0 && isLoadFunction(tokens[k - 1].text);
        OpenBracket bracket{loads, k + 1};
        if (loads && k > 2 && tokens[k - 2].text == "." && !isModule(tokens[k - 3].text)) {
            const bool isOneToken = tokens[k - 3].kind != TokenKind::Symbol;
            bracket.path = PathArgument::of(tokens.subspan(k - 3, isOneToken ? 1 : 0));
        }
        return bracket;
    }

    void endArgument(std::span<const Token> tokens, std::size_t end) {
        const std::span<const Token> argument = tokens.first(end).subspan(std::exchange(argumentStart, end + 1));
        if (!loads || path) return;
        const bool hasKeyword = argument.size() > 2 && argument[1].text == "=";
        if (!hasKeyword || isPathKeyword(argument[0].text))
            path = PathArgument::of(argument.subspan(hasKeyword ? 2 : 0));
    }
};

/// Finds the line's path arguments in the order in which the calls run, which is that of `LineResult::files`.
std::vector<PathArgument> pathArgumentsIn(const std::string& line) {
    if (line.find("load") == std::string::npos || std::ssize(line) > limits::kLineBytes) return {};
    std::vector<Token> tokens = tokenize(line);
    std::erase_if(tokens, [](const Token& token) { return token.kind == TokenKind::Comment; });
    std::vector<PathArgument> arguments;
    std::vector<OpenBracket> open;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
        const std::string_view text = tokens[k].text;
        if (text == "(" || text == "[") open.push_back(OpenBracket::at(tokens, k));
        if (open.empty() || (text != "," && text != ")" && text != "]")) continue;
        open.back().endArgument(tokens, k);
        if (text == ",") continue;
        if (open.back().loads) arguments.push_back(open.back().path.value_or(PathArgument()));
        open.pop_back();
    }
    return arguments;
}

using PathReplacements = std::map<int, std::pair<TextSpan, std::string>>;

/// Replaces spans of the line by quoted paths. A span inside another is dropped with it.
std::string withReplacements(const std::string& line, const PathReplacements& replacements) {
    std::string rewritten;
    int done = 0;
    for (const auto& [first, replacement] : replacements) {
        if (first < done) continue;
        rewritten += line.substr(done, first - done) + quotedText(replacement.second);
        done = replacement.first.end;
    }
    return rewritten + line.substr(done);
}

/// Makes paths that start at `from` start at `to`. It resolves each folder once.
PathChange changeForMove(const std::filesystem::path& from, const std::filesystem::path& to) {
    const std::filesystem::path destination = realFolder(to);
    return [from, destination, staysPut = realFolder(from) == destination,
            ways = std::map<std::string, std::filesystem::path>()](const std::string& written) mutable {
        if (staysPut && std::filesystem::path(written).is_relative()) return written;
        const std::filesystem::path file = from / written;
        const auto [way, isNew] = ways.try_emplace(file.parent_path().string());
        if (isNew) way->second = realFolder(file.parent_path());
        return (way->second / file.filename()).lexically_relative(destination).generic_string();
    };
}

void changeFilesIn(nlohmann::json& part, const PathChange& change) {
    if (!part.is_structured()) return;
    for (nlohmann::json& member : part) changeFilesIn(member, change);
    if (const auto file = part.find("file");
        file != part.end() && file->is_string() && mayBeAPath(file->get<std::string>()))
        *file = change(file->get<std::string>());
}

}  // namespace

std::filesystem::path realFolder(const std::filesystem::path& folder) {
    std::error_code ignored;
    const std::filesystem::path absolute = std::filesystem::absolute(folder.empty() ? "." : folder, ignored);
    const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, ignored);
    return real.empty() ? absolute : real;
}

std::string pathAsGiven(const std::filesystem::path& file, const std::filesystem::path& folder) {
    const std::string start = (folder / "").string();
    return file.string().substr(file.string().starts_with(start) ? start.size() : 0);
}

std::filesystem::path realPathOf(const std::filesystem::path& path) {
    const bool endsInName = path.has_filename() && path.filename() != "." && path.filename() != "..";
    const std::filesystem::path real = endsInName ? realFolder(path.parent_path()) / path.filename() : realFolder(path);
    return real.has_filename() ? real : real.parent_path();
}

std::string withPaths(const std::string& line, const PathChange& change) {
    PathReplacements replacements;
    for (const auto& [span, written] : pathArgumentsIn(line)) {
        if (!written || !mayBeAPath(*written)) continue;
        if (std::string changed = change(*written); changed != *written)
            replacements[span->first] = {*span, std::move(changed)};
    }
    return withReplacements(line, replacements);
}

Session withViewPaths(Session session, const PathChange& change) {
    for (std::string* text : {&session.view, &session.pages}) {
        nlohmann::json part = nlohmann::json::parse(*text);
        changeFilesIn(part, change);
        *text = part.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    return session;
}

std::vector<std::filesystem::path> filesComparedIn(const Session& session) {
    std::vector<std::filesystem::path> files;
    withViewPaths({.view = session.view, .pages = session.pages}, [&](const std::string& written) {
        files.push_back(session.worksheet.folder / written);
        return written;
    });
    return files;
}

bool computesAPath(const std::string& line) {
    return std::ranges::any_of(pathArgumentsIn(line), [](const PathArgument& argument) { return !argument.written; });
}

std::string withPathsWrittenOut(const LineResult& line, const std::filesystem::path& folder) {
    const std::vector<PathArgument> arguments = pathArgumentsIn(line.text);
    PathReplacements replacements;
    for (std::size_t k = 0; k < std::min(arguments.size(), line.files.size()); ++k) {
        if (arguments[k].written || !arguments[k].span) continue;
        replacements[arguments[k].span->first] = {*arguments[k].span, pathAsGiven(line.files[k], folder)};
    }
    return withReplacements(line.text, replacements);
}

Worksheet movedTo(Worksheet worksheet, const std::filesystem::path& folder) {
    const PathChange change = changeForMove(worksheet.folder, folder);
    for (Line& line : worksheet.lines) line.text = withPaths(line.text, change);
    worksheet.folder = folder;
    return worksheet;
}

Session movedTo(Session session, const std::filesystem::path& folder) {
    const PathChange change = changeForMove(session.worksheet.folder, folder);
    for (const auto& [written, print] : std::exchange(session.files, {})) {
        if (mayBeAPath(written)) session.files.emplace(change(written), print);
    }
    session.worksheet = movedTo(std::move(session.worksheet), folder);
    return withViewPaths(std::move(session), change);
}

std::optional<std::filesystem::path> relocatedPath(const std::filesystem::path& path, const std::filesystem::path& lost,
                                                   const std::filesystem::path& found) {
    const std::filesystem::path old = realPathOf(path);
    const std::filesystem::path before = realPathOf(lost);
    std::filesystem::path now = realPathOf(found);
    if (old == before) return now;
    const std::filesystem::path moved =
        (now.parent_path() / old.lexically_relative(before.parent_path())).lexically_normal();
    return !io::isPresent(old) && io::isPresent(moved) ? std::optional(moved) : std::nullopt;
}

PathFix pathFixOf(const Worksheet& worksheet, const Evaluation& evaluation, const std::filesystem::path& lost,
                  const std::filesystem::path& found) {
    const std::filesystem::path folder = realFolder(worksheet.folder);
    PathFix pathFix;
    const PathChange change = [&](const std::string& written) {
        const std::optional<std::filesystem::path> moved = relocatedPath(worksheet.folder / written, lost, found);
        if (!moved) return written;
        const std::filesystem::path relative = moved->lexically_relative(folder);
        return pathFix.moves[written] = (*relative.begin() == ".." ? *moved : relative).generic_string();
    };
    for (const Line& line : worksheet.lines) {
        const LineResultPtr result = evaluation.find(line.id);
        const std::string plain =
            result && result->text == line.text ? withPathsWrittenOut(*result, worksheet.folder) : line.text;
        if (std::string fixed = withPaths(plain, change); fixed != plain)
            pathFix.lines.push_back({line.id, std::move(fixed)});
    }
    return pathFix;
}

}  // namespace stridescope
