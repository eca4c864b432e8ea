#include "engine/syntax/load_line.h"

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

/// The tokens of each argument of the first `load(...)`. Empty if there is none, or it is not closed.
std::vector<std::span<const Token>> loadArgumentsIn(std::span<const Token> tokens) {
    const auto call = std::ranges::adjacent_find(
        tokens, [](const Token& a, const Token& b) { return a.text == "load" && b.text == "("; });
    if (call == tokens.end()) return {};
    std::vector<std::span<const Token>> arguments;
    int depth = 0;
    for (auto first = call + 2, token = first; token != tokens.end(); ++token) {
        if (token->text == "(" || token->text == "[") ++depth;
        if (token->text == ")" || token->text == "]") --depth;
        if (depth < 0 || (depth == 0 && token->text == ",")) {
            if (first != token) arguments.emplace_back(first, token);
            first = token + 1;
        }
        if (depth < 0) return arguments;
    }
    return {};
}

std::string_view keywordOf(std::span<const Token> argument) {
    return argument.size() > 2 && argument[1].text == "=" ? argument[0].text : "";
}

}  // namespace

std::optional<LoadCall> LoadCall::in(std::string_view line) {
    const std::vector<Token> tokens = tokenize(line);
    std::optional<std::string> path;
    std::optional<std::string> member;
    for (const std::span<const Token> argument : loadArgumentsIn(tokens)) {
        const std::string_view keyword = keywordOf(argument);
        if (!keyword.empty() && !isPathKeyword(keyword) && keyword != "member") continue;
        if (argument.size() != (keyword.empty() ? 1 : 3) || argument.back().kind != TokenKind::String)
            return std::nullopt;
        (isPathKeyword(keyword) || (keyword.empty() && !path) ? path : member) = unquote(argument.back()).value_or("");
    }
    return path ? std::optional(LoadCall{*path, member}) : std::nullopt;
}

std::string withReading(std::string_view line, const io::Reading& reading) {
    const std::vector<Token> tokens = tokenize(line);
    const std::vector<std::span<const Token>> arguments = loadArgumentsIn(tokens);
    if (arguments.empty()) return std::string(line);
    const std::string added = reading.text();
    std::string rewritten(line.substr(0, arguments.front().front().span.first));
    for (const std::span<const Token> argument : arguments) {
        const std::string_view keyword = keywordOf(argument);
        if (!keyword.empty() && added.find(fmt::format("{}=", keyword)) != std::string::npos) continue;
        const int first = argument.front().span.first;
        rewritten += fmt::format("{}, ", line.substr(first, argument.back().span.end - first));
    }
    return fmt::format("{}{}{}", rewritten, added, line.substr(arguments.back().back().span.end));
}

Result<std::string> literalOf(const HeldTensor& held) {
    // Leaves room for a name and a comment.
    constexpr Index kLongestLiteral = limits::kLineBytes - 4096;
    const Tensor& tensor = held.tensor;
    if (isComplex(tensor.dtype)) {
        return fail(FailureKind::TypeMismatch,
                    "A line cannot hold complex numbers. Save them as a file, and open that.");
    }
    if (tensor.count() == 0) return fmt::format("zeros({}, dtype={})", tupleText(tensor.shape()), nameOf(tensor.dtype));
    std::string text = "tensor(" + std::string(tensor.rank(), '[');
    for (Index flat = 0; flat < tensor.count(); ++flat) {
        if (flat > 0) {
            const Coordinate at = coordinateOf(flat, tensor.shape());
            const auto wrapped =
                std::find_if(at.rbegin(), at.rend(), [](Index index) { return index != 0; }) - at.rbegin();
            text += fmt::format("{}, {}", std::string(wrapped, ']'), std::string(wrapped, '['));
        }
        text += readCell(*held.storage, tensor.dtype, tensor.layout.addressAt(flat)).text();
        if (std::ssize(text) > kLongestLiteral) {
            return fail(FailureKind::LimitExceeded,
                        "{} take more than the {} of a line. Save them as a file, and open that.",
                        countText(tensor.count(), "value"), bytesText(limits::kLineBytes));
        }
    }
    const bool isImplied = tensor.dtype == DType::Int64 || tensor.dtype == DType::Bool;
    return text + std::string(tensor.rank(), ']') +
           (isImplied ? ")" : fmt::format(", dtype={})", nameOf(tensor.dtype)));
}

}  // namespace stridescope
