#include <algorithm>
#include <array>
#include <charconv>

#include "engine/core/decimal.h"
#include "engine/core/limits.h"
#include "engine/core/utf8.h"
#include "engine/syntax/effects.h"
#include "engine/syntax/loop_syntax.h"
#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

using Kind = Expression::Kind;

constexpr int kNoLevel = -4;
constexpr int kConditionalLevel = -3;
constexpr int kNotLevel = 0;
constexpr int kComparisonLevel = 1;
constexpr int kUnaryLevel = 8;
constexpr int kPowerLevel = 9;

/// Python's precedence of a binary operator.
int levelOf(const Token& token) {
    static constexpr std::array<std::pair<std::string_view, int>, 24> kLevels{
        {{"or", -2}, {"and", -1}, {"is", 1}, {"in", 1}, {"not", 1}, {"<", 1}, {"<=", 1}, {">", 1},
         {">=", 1},  {"==", 1},   {"!=", 1}, {"|", 2},  {"^", 3},   {"&", 4}, {"<<", 5}, {">>", 5},
         {"+", 6},   {"-", 6},    {"*", 7},  {"/", 7},  {"//", 7},  {"%", 7}, {"@", 7},  {"**", kPowerLevel}}};
    const auto* entry = std::ranges::find(kLevels, token.text, [](const auto& level) { return level.first; });
    return entry != kLevels.end() ? entry->second : kNoLevel;
}

/// An integer past 64 bits becomes a float.
std::optional<Scalar> numberOf(std::string_view literal) {
    std::string digits(literal);
    std::erase(digits, '_');
    const char prefix = digits.size() > 2 && digits[0] == '0' ? static_cast<char>(digits[1] | 0x20) : ' ';
    const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    const char* const end = digits.data() + digits.size();
    std::uint64_t whole = 0;
    if (const auto [next, error] = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, whole, base);
        next == end && error == std::errc()) {
        return whole > static_cast<std::uint64_t>(kLargestIndex) ? Scalar(whole) : Scalar(static_cast<Index>(whole));
    }
    const std::optional<double> real = decimalValueOf(digits);
    return real ? std::optional(Scalar(*real)) : std::nullopt;
}

/// Why a word of Python has no place in a worksheet.
std::string refusalOf(std::string_view word) {
    if (word == "for") return "Comprehensions ('for') are not offered. Write a block: for i in range(n): x[i] = ...";
    if (word == "while") return "Loops under 'while' are not offered. Count the steps with for i in range(n).";
    if (word == "if" || word == "else")
        return fmt::format("Blocks under '{}' are not offered. Use where(mask, yes, no), or write: a if test else b.",
                           word);
    if (word == "def" || word == "class" || word == "lambda")
        return fmt::format("Definitions ('{}') are not offered. Paste the lines of the body instead.", word);
    return fmt::format("'{}' is not offered in a worksheet.", word);
}

std::size_t countLoadCalls(std::string_view text) {
    if (text.find("load") == std::string_view::npos) return 0;
    std::size_t calls = 0;
    for (Token token = tokenAt(text, 0); token.kind != TokenKind::End;) {
        const Token next = tokenAt(text, token.span.end);
        if (next.text == "(" && isLoadFunction(token.text)) ++calls;
        token = next;
    }
    return calls;
}

class Parser {
public:
    explicit Parser(std::string_view line) : line_(line), tokens_(tokenize(line)) {
        std::erase_if(tokens_, [](const Token& token) { return token.kind == TokenKind::Comment; });
        if (tokens_.size() > 1 && tokens_.end()[-2].text == ";") tokens_.erase(tokens_.end() - 2);
        if (peek().text == ">>" && peek(1).text == ">") next_ = 2;
    }

    Status parse(Statement& statement) {
        if (hasNoEffect()) return {};
        if (peek().text == "import" || peek().text == "from") return parseImport(statement);
        statement.asserts = takeIf("assert");
        statement.kind = !statement.asserts && takeBoundNames(statement) ? LineKind::Binding : LineKind::Expression;
        statement.value = TRY(statement.asserts ? parseExpression() : parseList());
        if (statement.asserts && takeIf(",")) {
            // The message is often an f-string, which is only quoted.
            statement.target = {Kind::String, peek().span, std::string(line_.substr(peek().span.first))};
            return {};
        }
        const std::string_view sign = peek().text;
        if (statement.kind == LineKind::Expression && !statement.asserts && peek().kind == TokenKind::Symbol &&
            sign.ends_with('=')) {
            const Expression& root = rootOf(statement.value);
            const bool isBindable = root.kind == Kind::Name && isValidName(root.text);
            if (!isBindable || (sign == "=" && statement.value.kind != Kind::Subscript)) {
                return syntaxError(statement.value.span,
                                   "Only a name, or an index of a tensor as in x[0], can be assigned to");
            }
            statement.kind = LineKind::Write;
            statement.names = {root.text};
            statement.target = std::move(statement.value);
            statement.sign = take().text.substr(0, sign.size() - 1);
            statement.value = TRY(parseList());
        }
        if (peek().kind != TokenKind::End) return unexpected("an operator or the end of the line");
        return {};
    }

private:
    /// Whether it is blank, `pass`, a docstring or the head of a block that only turns autograd off.
    bool hasNoEffect() const {
        const bool isAlone = peek(1).kind == TokenKind::End;
        return peek().kind == TokenKind::End || (isAlone && (peek().text == "pass" || isTripleQuoted(peek()))) ||
               isIdleBlock(line_);
    }

    std::string takeDottedName() {
        std::string dotted;
        while (peek().text == "." || (isValidName(peek().text) && (dotted.empty() || dotted.ends_with('.'))))
            dotted += take().text;
        return dotted;
    }

    /// An import never fails, so that a file whose modules we lack still runs its other lines.
    Status parseImport(Statement& statement) {
        const std::string from = takeIf("from") ? takeDottedName() + "." : "";
        takeIf("import");
        takeIf("(");
        // Other bare names belong to the dialect anyway, but these would be Python's.
        if (takeIf("*") && (from == "numpy." || from == "torch.")) {
            for (const char* name : {"abs", "max", "min", "round", "sum"})
                statement.imports.emplace_back(name, canonicalName(from + name));
        }
        do {
            const std::string dotted = takeDottedName();
            const std::string top = dotted.substr(0, dotted.find('.'));
            if (top.empty()) break;
            if (takeIf("as") && isValidName(peek().text)) {
                statement.imports.emplace_back(take().text, canonicalName(from + dotted));
            } else {
                statement.imports.emplace_back(top, canonicalName(from + top));
            }
        } while (takeIf(","));
        return {};
    }

    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    const Token& take() { return tokens_[next_++]; }
    bool takeIf(std::string_view symbol) {
        const bool matches = peek().text == symbol;
        if (matches) ++next_;
        return matches;
    }

    static Failed failureAt(TextSpan span, FailureKind kind, std::string message) {
        return Failed(Failure{kind, std::move(message), "parse", span});
    }
    Failed syntaxError(TextSpan span, std::string_view message) const {
        return failureAt(span, FailureKind::SyntaxError,
                         fmt::format("{} (column {}).", message, columnOf(line_, span.first)));
    }
    Failed unexpected(std::string_view expected) const {
        const Token& token = peek();
        const std::string found = utf8::shortened(token.text, 24);
        if (token.kind == TokenKind::Name && !isValidName(token.text) && !isConstant(token)) {
            return failureAt(token.span, FailureKind::InvalidArgument, refusalOf(token.text));
        }
        if (token.kind == TokenKind::End) {
            return syntaxError(tokens_[next_ - 1].span,
                               fmt::format("Expected {} after '{}', but the line ends", expected,
                                           utf8::shortened(tokens_[next_ - 1].text, 24)));
        }
        if (token.kind == TokenKind::Invalid && found.find_first_of("\"'") != std::string::npos)
            return syntaxError(token.span, "This string has no closing quote");
        if (token.text == ";") return syntaxError(token.span, "Put each statement on a line of its own");
        if (token.kind == TokenKind::Invalid && static_cast<unsigned char>(found.front()) >= 0x80) {
            return syntaxError(token.span, fmt::format("'{}' (U+{:04X}) is not Python; type the plain ASCII sign",
                                                       found, static_cast<unsigned>(utf8::first(found).code)));
        }
        return syntaxError(token.span, fmt::format("Expected {}, but found '{}'", expected, found));
    }
    static bool isConstant(const Token& token) {
        return token.text == "True" || token.text == "False" || token.text == "None";
    }

    /// `name =`, `name: type =`, `a, *b =` or `(a, b) =`
    bool takeBoundNames(Statement& statement) {
        const std::size_t start = next_;
        const bool isBracketed = takeIf("(");
        std::vector<std::string> names;
        bool unpacks = false;
        std::optional<std::size_t> starred;
        while (isValidName(peek(peek().text == "*" && !starred ? 1 : 0).text)) {
            if (takeIf("*")) starred = names.size();
            names.emplace_back(take().text);
            if (!takeIf(",")) break;
            unpacks = true;
        }
        if (!unpacks && peek().text == ":") {
            while (peek().text != "=" && peek().kind != TokenKind::End) take();
        }
        if (names.empty() || (starred && !unpacks) || (isBracketed && !takeIf(")")) || !takeIf("=")) {
            next_ = start;
            return false;
        }
        while (!unpacks && isValidName(peek().text) && peek(1).text == "=") {
            names.emplace_back(take().text);
            statement.isChained = takeIf("=");
        }
        statement.names = std::move(names);
        statement.unpacks = unpacks;
        statement.starred = starred;
        return true;
    }

    Failed tooDeep(TextSpan span, int depth) const {
        return failureAt(
            span, FailureKind::LimitExceeded,
            fmt::format(
                "The expression nests {} deep, and the limit is {}. Give a part of it a name, on a line of its own.",
                depth, limits::kNesting));
    }

    /// An expression from `first` to the last token that was taken.
    Result<Expression> made(Kind kind, int first, std::string_view text, std::vector<Expression> children) const {
        Expression expression{kind, {first, tokens_[next_ - 1].span.end}, std::string(text), std::move(children)};
        for (const Expression& child : expression.children)
            expression.depth = std::max(expression.depth, child.depth + 1);
        if (expression.depth > limits::kNesting) return tooDeep(expression.span, expression.depth);
        return expression;
    }

    template <typename... Children>
    static std::vector<Expression> listOf(Children... children) {
        std::vector<Expression> list;
        (list.push_back(std::move(children)), ...);
        return list;
    }

    /// One expression, or a tuple without brackets.
    Result<Expression> parseList() {
        const int first = peek().span.first;
        std::vector<Expression> items = listOf(TRY(parseItem()));
        if (peek().text != "," && items.front().kind != Kind::Starred) return std::move(items.front());
        while (takeIf(",") && peek().kind != TokenKind::End) items.push_back(TRY(parseItem()));
        return made(Kind::Tuple, first, {}, std::move(items));
    }

    Result<Expression> parseExpression(int lowestLevel = kConditionalLevel) {
        if (nesting_ > limits::kNesting) return tooDeep(peek().span, nesting_);
        ++nesting_;
        const int first = peek().span.first;
        Expression left = TRY(parseUnary(lowestLevel));
        while (levelOf(peek()) >= lowestLevel) {
            const int level = levelOf(peek());
            if (level == kComparisonLevel) {
                left = TRY(parseComparison(first, std::move(left)));
                continue;
            }
            const std::string_view sign = take().text;
            Expression right = TRY(parseExpression(level == kPowerLevel ? kUnaryLevel : level + 1));
            left = TRY(made(Kind::Operator, first, sign, listOf(std::move(left), std::move(right))));
        }
        if (lowestLevel == kConditionalLevel && takeIf("if")) {
            Expression test = TRY(parseExpression(kConditionalLevel + 1));
            if (!takeIf("else")) return unexpected("'else'");
            left = TRY(
                made(Kind::Conditional, first, "if", listOf(std::move(left), std::move(test), TRY(parseExpression()))));
        }
        --nesting_;
        return left;
    }

    Result<Expression> parseComparison(int first, Expression left) {
        std::vector<Expression> operands = listOf(std::move(left));
        while (levelOf(peek()) == kComparisonLevel) {
            std::string sign(take().text);
            if (sign == "not" && !takeIf("in")) return unexpected("'in'");
            if (sign == "not" || (sign == "is" && takeIf("not"))) sign += sign == "is" ? " not" : " in";
            operands.push_back(TRY(parseExpression(kComparisonLevel + 1)));
            operands.back().keyword = std::move(sign);
        }
        const std::string sign = operands[1].keyword;
        return made(Kind::Comparison, first, sign, std::move(operands));
    }

    Result<Expression> parseUnary(int lowestLevel) {
        const Token& token = peek();
        const int first = token.span.first;
        if (lowestLevel <= kNotLevel && takeIf("not"))
            return made(Kind::Operator, first, token.text, listOf(TRY(parseExpression(kNotLevel))));

        if (takeIf("-") || takeIf("+") || takeIf("~"))
            return made(Kind::Operator, first, token.text, listOf(TRY(parseExpression(kUnaryLevel))));
        Expression expression = TRY(parseAtom());
        while (true) {
            if (takeIf(".")) {
                if (peek().kind != TokenKind::Name) return unexpected("a name");
                expression = TRY(made(Kind::Attribute, first, take().text, listOf(std::move(expression))));
            } else if (takeIf("(")) {
                expression = TRY(made(Kind::Call, first, {},
                                      TRY(parseItems(")", &Parser::parseArgument, listOf(std::move(expression))))));
            } else if (takeIf("[")) {
                if (peek().text == "]") return unexpected("an index");
                Expression index = TRY(parseBracketed("]", &Parser::parseSubscript));
                expression = TRY(made(Kind::Subscript, first, {}, listOf(std::move(expression), std::move(index))));
            } else {
                return expression;
            }
        }
    }

    Result<Expression> parseAtom() {
        const Token& token = peek();
        const int first = token.span.first;
        if (takeIf("(")) return parseBracketed(")", &Parser::parseItem);
        if (takeIf("[")) return made(Kind::List, first, {}, TRY(parseItems("]", &Parser::parseItem)));
        if (takeIf("...")) return made(Kind::Ellipsis, first, {}, {});
        if (token.text == "f" && peek(1).kind == TokenKind::String)
            return failureAt(token.span, FailureKind::InvalidArgument,
                             "f-strings are not offered. Give print the values themselves.");
        if (isValidName(token.text) || isConstant(token)) return made(Kind::Name, first, take().text, {});
        if (token.kind == TokenKind::String) {
            const Result<std::string> text = unquote(take());
            if (!text) return failureAt(token.span, FailureKind::SyntaxError, text.error().message);
            return made(Kind::String, first, *text, {});
        }
        if (token.kind != TokenKind::Number) return unexpected("a value");
        const std::optional<Scalar> number = numberOf(take().text);
        if (!number)
            return syntaxError(token.span, fmt::format("'{}' is not a real number", utf8::shortened(token.text, 24)));
        return Expression{.kind = Kind::Number, .span = token.span, .text = std::string(token.text), .number = *number};
    }

    using ItemParser = Result<Expression> (Parser::*)();

    Result<std::vector<Expression>> parseItems(std::string_view closing, ItemParser parseOne,
                                               std::vector<Expression> items = {}) {
        while (!takeIf(closing)) {
            items.push_back(TRY((this->*parseOne)()));
            if (!takeIf(",") && peek().text != closing) return unexpected(fmt::format("',' or '{}'", closing));
        }
        return items;
    }

    /// A tuple, unless it is one item with no comma.
    Result<Expression> parseBracketed(std::string_view closing, ItemParser parseOne) {
        const int first = tokens_[next_ - 1].span.first;
        std::vector<Expression> items = TRY(parseItems(closing, parseOne));
        if (items.size() == 1 && tokens_[next_ - 2].text != "," && items.front().kind != Kind::Starred)
            return std::move(items.front());
        return made(Kind::Tuple, first, {}, std::move(items));
    }

    Result<Expression> parseItem() {
        const int first = peek().span.first;
        if (takeIf("*")) return made(Kind::Starred, first, {}, listOf(TRY(parseExpression())));
        return parseExpression();
    }

    Result<Expression> parseArgument() {
        if (peek().kind != TokenKind::Name || peek(1).text != "=") return parseItem();
        const std::string_view keyword = take().text;
        take();
        Expression argument = TRY(parseExpression());
        argument.keyword = keyword;
        return argument;
    }

    Result<Expression> parseSubscript() {
        const int first = peek().span.first;
        const Expression omitted{Kind::Name, {first, first}, "None"};
        std::vector<Expression> parts;
        do {
            const bool isOmitted = peek().text == ":" || (!parts.empty() && (peek().text == "," || peek().text == "]"));
            parts.push_back(isOmitted ? omitted : TRY(parseExpression()));
        } while (parts.size() < 3 && takeIf(":"));
        if (parts.size() == 1) return std::move(parts.front());
        parts.resize(3, omitted);
        return made(Kind::Slice, first, {}, std::move(parts));
    }

    std::string_view line_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    int nesting_ = 0;
};

}  // namespace

std::string canonicalName(std::string dottedName) {
    using Spelling = std::pair<std::string, std::string>;
    for (const auto& [full, usual] :
         {Spelling{"numpy", "np"}, Spelling{"torch.nn.functional", "F"}, Spelling{"nn.functional", "F"}}) {
        if ((dottedName + '.').starts_with(full + '.')) dottedName.replace(0, full.size(), usual);
    }
    return dottedName;
}

bool isModule(std::string_view dottedName) {
    static constexpr std::array kModules{
        "np", "np.random", "np.linalg",    "np.lib",     "np.lib.stride_tricks", "np.testing", "torch",     "torch.nn",
        "nn", "F",         "torch.linalg", "torch.cuda", "torch.testing",        "math",       "ml_dtypes", "einops"};
    return std::ranges::count(kModules, canonicalName(std::string(dottedName))) > 0;
}

bool isLoadFunction(std::string_view name) {
    return name == "load" || name == "load_raw";
}

bool isFlat(const Expression& expression) {
    return expression.kind == Kind::Attribute && expression.text == "flat";
}

const Expression& baseOf(const Expression& subscript) {
    const Expression& base = subscript.children.front();
    return isFlat(base) ? base.children.front() : base;
}

const Expression& rootOf(const Expression& target) {
    if (target.kind == Kind::Call && target.children.size() > 1) {
        const Expression& callee = target.children.front();
        const bool isFunction =
            callee.kind == Kind::Name || (callee.kind == Kind::Attribute && isModule(callee.children.front().text));
        // An equation stands before the operand of `einsum`.
        if (isFunction)
            return rootOf(
                target.children[target.children[1].kind == Kind::String && target.children.size() > 2 ? 2 : 1]);
    }
    const bool hasBase = target.kind == Kind::Attribute || target.kind == Kind::Call || target.kind == Kind::Subscript;
    return hasBase ? rootOf(target.children.front()) : target;
}

Statement parseLine(std::string_view line) {
    if (const Status length = checkLimit("bytes in one line", std::ssize(line), limits::kLineBytes); !length) {
        Statement statement = refusedLine(line, length.error());
        statement.failure->operation = "parse";
        if (statement.kind == LineKind::Nothing) statement.kind = LineKind::Expression;
        return statement;
    }
    return parseStatement(line);
}

Statement parseStatement(std::string_view text) {
    Statement statement;
    const Status parsed = isLoopBlock(text) ? parseLoopBlock(text, statement) : Parser(text).parse(statement);
    statement.loadCalls = countLoadCalls(text);
    if (parsed) return statement;
    statement.failure = parsed.error();
    // What it would have bound must not keep an older value.
    if (std::vector<std::string> bound = effectsOf(text).bound; !bound.empty() && statement.kind != LineKind::Write) {
        statement.kind = LineKind::Binding;
        statement.names = std::move(bound);
    }
    return statement;
}

Statement refusedLine(std::string_view line, Failure failure) {
    constexpr std::size_t kStart = 256;
    const std::size_t first = tokenAt(line.substr(0, limits::kLineBytes), 0).span.first;
    Statement statement = parseLine(line.substr(first, kStart));
    statement.failure = std::move(failure);
    statement.loadCalls.reset();
    return statement;
}

}  // namespace stridescope
