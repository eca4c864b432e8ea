#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/failure.h"

namespace stridescope {

enum class TokenKind { Name, Number, String, Symbol, Comment, Invalid, End };

struct Token {
    TokenKind kind = TokenKind::End;
    TextSpan span;
    /// A view into the line.
    std::string_view text;
};

/// Splits a line into tokens, of which the last is End. What it cannot read becomes an Invalid token, so it never
/// fails.
std::vector<Token> tokenize(std::string_view line);

/// The first of those tokens that starts at this byte or after it.
Token tokenAt(std::string_view line, std::size_t byte);

/// Whether it opens with three quotes. It is an Invalid token if they never close.
bool isTripleQuoted(const Token& token);

/// The text that a String token stands for.
Result<std::string> unquote(const Token& token);

/// The column of a byte of the line, in characters and from 1.
int columnOf(std::string_view line, int byte);
/// The line of a block that has this byte, from 1.
int rowOf(std::string_view block, int byte);

/// 1 for an opening bracket, -1 for a closing one, and else 0.
int bracketsOpenedBy(const Token& token);

/// Whether a line could bind this name.
bool isValidName(std::string_view name);

}  // namespace stridescope
