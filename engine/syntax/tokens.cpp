#include "engine/syntax/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/core/utf8.h"

namespace stridescope {
namespace {

constexpr std::array<std::string_view, 44> kSymbols{
    "...", "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=",
    "*=",  "/=",  "%=",  "&=",  "|=",  "^=", "@=", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",
    "~",   "<",   ">",   "=",   "(",   ")",  "[",  "]",  "{",  "}",  ",",  ":",  ".",  "@"};

constexpr std::array<std::string_view, 34> kKeywords{
    "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
    "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
    "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
    "or",    "pass",     "raise", "return", "try",  "while",  "with"};

bool isDigit(char character) {
    return character >= '0' && character <= '9';
}

/// Past ASCII: the letters of alphabets and of CJK, but not the dashes, quotes and signs that word processors put in.
bool isLetter(char32_t code) {
    if (code < 0x80) return code == '_' || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
    return (code >= 0xc0 && code < 0x2000 && code != 0xd7 && code != 0xf7) || (code >= 0x3040 && code < 0xd7a4);
}

bool isSpace(char32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 || (code >= 0x2000 && code <= 0x200b) ||
           code == 0x202f || code == 0xfeff;
}

std::size_t nameLength(std::string_view text) {
    std::size_t length = 0;
    while (length < text.size()) {
        const utf8::Character next = utf8::first(text.substr(length));
        if (!isLetter(next.code) && !isDigit(text[length])) break;
        length += next.bytes;
    }
    return length;
}

/// Everything that hangs together, so that the parser can refuse "1.2.3" or "3x" as a whole.
std::size_t numberLength(std::string_view text) {
    const bool isHex = text.starts_with("0x") || text.starts_with("0X");
    std::size_t length = 0;
    while (length < text.size()) {
        const bool isExponentSign =
            !isHex && length > 0 && (text[length - 1] | 0x20) == 'e' && (text[length] == '+' || text[length] == '-');
        const std::size_t more = isExponentSign || text[length] == '.' ? 1 : nameLength(text.substr(length));
        if (more == 0) break;
        length += more;
    }
    return length;
}

std::size_t quoteLength(std::string_view text) {
    return text.starts_with(R"(""")") || text.starts_with("'''") ? 3 : 1;
}

std::pair<TokenKind, std::size_t> scan(std::string_view text) {
    if (text.front() == '#') return {TokenKind::Comment, std::min(text.find('\n'), text.size())};
    if (isDigit(text.front()) || (text.size() > 1 && text.front() == '.' && isDigit(text[1])))
        return {TokenKind::Number, numberLength(text)};
    if (const std::size_t open = (text.front() | 0x20) == 'r' ? 1 : 0;
        open < text.size() && (text[open] == '"' || text[open] == '\'')) {
        const std::string_view quote = text.substr(open, quoteLength(text.substr(open)));
        for (std::size_t at = open + quote.size(); at < text.size(); at += text[at] == '\\' ? 2 : 1) {
            if (text.substr(at).starts_with(quote)) return {TokenKind::String, at + quote.size()};
        }
        return {TokenKind::Invalid, text.size()};
    }
    if (const std::size_t length = nameLength(text)) return {TokenKind::Name, length};
    for (const std::string_view symbol : kSymbols) {
        if (symbol.front() == text.front() && text.starts_with(symbol)) return {TokenKind::Symbol, symbol.size()};
    }
    return {TokenKind::Invalid, utf8::first(text).bytes};
}

std::optional<char32_t> takeHex(std::string_view& text, std::size_t digits) {
    std::uint32_t code = 0;
    if (text.size() < digits ||
        std::from_chars(text.data(), text.data() + digits, code, 16).ptr != text.data() + digits)
        return std::nullopt;
    text.remove_prefix(digits);
    return code;
}

/// Decodes \x.., \u.... or \U........, where the last may be written as JSON's pair of surrogates. As in Python's file
/// names, \udc80 to \udcff stand for single bytes that are not UTF-8.
std::optional<std::string> takeCodePoint(char letter, std::string_view& text) {
    const std::optional<char32_t> code = takeHex(text, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    if (!code || *code > 0x10ffff) return std::nullopt;
    if (*code < 0xd800 || *code > 0xdfff) return utf8::encoded(*code);
    if (*code >= 0xdc80 && *code <= 0xdcff) return std::string(1, static_cast<char>(*code & 0xff));
    if (*code > 0xdbff || !text.starts_with("\\u")) return std::nullopt;
    text.remove_prefix(2);
    const char32_t low = takeHex(text, 4).value_or(0);
    if (low < 0xdc00 || low > 0xdfff) return std::nullopt;
    return utf8::encoded(0x10000 + ((*code - 0xd800) << 10) + (low - 0xdc00));
}

}  // namespace

Token tokenAt(std::string_view line, std::size_t byte) {
    while (byte < line.size()) {
        const utf8::Character next = utf8::first(line.substr(byte));
        if (!isSpace(next.code)) {
            const auto [kind, length] = scan(line.substr(byte));
            return {kind, {static_cast<int>(byte), static_cast<int>(byte + length)}, line.substr(byte, length)};
        }
        byte += next.bytes;
    }
    return {TokenKind::End, {static_cast<int>(line.size()), static_cast<int>(line.size())}};
}

std::vector<Token> tokenize(std::string_view line) {
    std::vector<Token> tokens{tokenAt(line, 0)};
    while (tokens.back().kind != TokenKind::End) tokens.push_back(tokenAt(line, tokens.back().span.end));
    return tokens;
}

bool isTripleQuoted(const Token& token) {
    return quoteLength(token.text.substr(token.text.starts_with('r') || token.text.starts_with('R') ? 1 : 0)) == 3;
}

Result<std::string> unquote(const Token& token) {
    const bool isRaw = (token.text.front() | 0x20) == 'r';
    const std::size_t quotes = isTripleQuoted(token) ? 3 : 1;
    std::string_view rest = token.text.substr(quotes + (isRaw ? 1 : 0));
    rest.remove_suffix(quotes);
    if (isRaw) return std::string(rest);
    std::string text;
    while (!rest.empty()) {
        const bool isEscape = rest.front() == '\\';
        const char letter = rest[isEscape ? 1 : 0];
        rest.remove_prefix(isEscape ? 2 : 1);
        constexpr std::string_view kLetters = "\\'\"abfnrtv";
        if (!isEscape) {
            text += letter;
        } else if (const std::size_t known = kLetters.find(letter); known != std::string_view::npos) {
            text += "\\'\"\a\b\f\n\r\t\v"[known];
        } else if (letter != 'x' && letter != 'u' && letter != 'U') {
            text += {'\\', letter};
        } else if (const std::optional<std::string> bytes = takeCodePoint(letter, rest)) {
            text += *bytes;
        } else {
            return fail(FailureKind::SyntaxError,
                        "\\{} does not start a valid escape. For a backslash write \\\\, or r before the quotes.",
                        letter);
        }
    }
    return text;
}

int columnOf(std::string_view line, int byte) {
    std::string_view before = line.substr(0, byte);
    before.remove_prefix(before.rfind('\n') + 1);
    return 1 + static_cast<int>(std::ranges::count_if(before, std::not_fn(utf8::isContinuation)));
}

int rowOf(std::string_view block, int byte) {
    return 1 + static_cast<int>(std::ranges::count(block.substr(0, byte), '\n'));
}

int bracketsOpenedBy(const Token& token) {
    if (token.text == "(" || token.text == "[" || token.text == "{") return 1;
    return token.text == ")" || token.text == "]" || token.text == "}" ? -1 : 0;
}

bool isValidName(std::string_view name) {
    return !name.empty() && !isDigit(name.front()) && nameLength(name) == name.size() &&
           std::ranges::count(kKeywords, name) == 0;
}

}  // namespace stridescope
