#include "engine/syntax/loop_syntax.h"

#include <algorithm>
#include <span>

#include "engine/core/limits.h"
#include "engine/core/utf8.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

/// A loop's head, or a statement.
struct Clause {
    std::vector<Token> tokens;
    /// Empty if it follows another clause on its line.
    std::optional<int> indent;

    TextSpan span() const { return {tokens.front().span.first, tokens.back().span.end}; }
};

std::vector<Clause> clausesOf(std::string_view text) {
    std::vector<Clause> clauses;
    int depth = 0;
    int end = 0;
    bool isOpen = false;
    bool runsOn = false;
    for (const Token& token : tokenize(text)) {
        if (token.kind == TokenKind::Comment || token.kind == TokenKind::End) continue;
        const bool followsBreak = text.substr(end, token.span.first - end).find('\n') != std::string_view::npos;
        const bool startsLine = clauses.empty() || (followsBreak && depth <= 0 && !runsOn);
        end = token.span.end;
        runsOn = token.text == "\\";
        if (runsOn) continue;
        if (token.text == ";" && depth == 0) {
            isOpen = false;
            continue;
        }
        if (startsLine || !isOpen)
            clauses.push_back({{}, startsLine ? std::optional(columnOf(text, token.span.first)) : std::nullopt});
        clauses.back().tokens.push_back(token);
        depth += bracketsOpenedBy(token);
        isOpen = !(depth == 0 && token.text == ":" && !isValidName(clauses.back().tokens.front().text));
    }
    return clauses;
}

/// Parses some tokens of a block as a line of their own. The rest is blanked, so that all keep their places.
Statement parseAlone(std::string_view text, std::span<const Token> tokens) {
    std::string alone(text);
    std::ranges::replace_if(alone, [](char byte) { return byte != '\n'; }, ' ');
    for (const Token& token : tokens) alone.replace(token.span.first, token.text.size(), token.text);
    Statement statement = parseStatement(alone);
    if (statement.failure && statement.failure->span)
        statement.failure->message.insert(
            0, fmt::format("Line {} of the block: ", rowOf(text, statement.failure->span->first)));
    return statement;
}

Failed blockSyntaxError(std::string_view text, TextSpan span, std::string_view message) {
    return Failed(Failure{FailureKind::SyntaxError,
                          fmt::format("Line {} of the block: {}", rowOf(text, span.first), message), "parse", span});
}

bool isCallOf(const Expression& expression, std::string_view name) {
    return expression.kind == Expression::Kind::Call && expression.children.front().text == name &&
           (name == "prange" || expression.children.front().kind == Expression::Kind::Name);
}

Result<LoopHead> parseHead(std::string_view text, const Clause& clause) {
    const std::span tokens(clause.tokens);
    if (tokens.size() > 2 && (tokens[1].text == "(" || tokens[2].text == ","))
        return notOfferedInLoop(text, clause.span(), "A loop with several counters", "Nest one loop for each.");
    if (tokens.size() < 5 || !isValidName(tokens[1].text) || tokens[2].text != "in" || tokens.back().text != ":")
        return blockSyntaxError(text, clause.span(), "A loop is written as: for i in range(n):");
    const Statement parsed = parseAlone(text, tokens.subspan(3, tokens.size() - 4));
    if (parsed.failure) return Failed(*parsed.failure);

    LoopHead head{std::string(tokens[1].text), clause.span(), {tokens[3].span.first, tokens.end()[-2].span.end}};
    head.isReversed = isCallOf(parsed.value, "reversed") && parsed.value.children.size() == 2;
    const Expression& range = head.isReversed ? parsed.value.children.back() : parsed.value;
    head.isParallel = isCallOf(range, "prange");
    if (parsed.kind != LineKind::Expression || (!head.isParallel && !isCallOf(range, "range"))) {
        const std::string_view iterable = text.substr(head.iterable.first, head.iterable.end - head.iterable.first);
        return notOfferedInLoop(text, head.iterable, "A loop over " + utf8::shortened(iterable, 40),
                                "Count with range(...), reversed(range(...)) or prange(...).");
    }
    head.bounds.assign(range.children.begin() + 1, range.children.end());
    if (head.bounds.empty() || head.bounds.size() > 3 ||
        std::ranges::any_of(head.bounds, [](const Expression& bound) { return !bound.keyword.empty(); }))
        return blockSyntaxError(text, range.span, "A range takes a stop, or a start, a stop and perhaps a step.");
    return head;
}

Status checkNesting(std::string_view text, const std::vector<LoopHead>& loops) {
    const LoopHead& head = loops.back();
    TRY(checkLimit("nested loops", std::ssize(loops), limits::kLoops).map_error([&](Failure failure) {
        failure.span = head.span;
        return failure;
    }));
    if (std::ranges::count(loops, head.counter, &LoopHead::counter) > 1)
        return notOfferedInLoop(text, head.span, "A second loop over " + head.counter, "Give it a counter of its own.");
    if (std::ranges::count(loops, true, &LoopHead::isParallel) > 1)
        return notOfferedInLoop(text, head.iterable, "A second prange", "Make one of the two a range.");
    return {};
}

}  // namespace

bool isLoopBlock(std::string_view text) {
    return tokenAt(text, 0).text == "for";
}

Failed notOfferedInLoop(std::string_view block, TextSpan span, std::string_view construct, std::string_view advice) {
    return Failed(Failure{FailureKind::InvalidArgument,
                          fmt::format("Line {} of the block: {} is not offered.{}{}", rowOf(block, span.first),
                                      construct, advice.empty() ? "" : " ", advice),
                          "for", span});
}

Status parseLoopBlock(std::string_view text, Statement& statement) {
    statement.kind = LineKind::Expression;
    const std::vector<Clause> clauses = clausesOf(text);
    std::vector<LoopHead> loops;
    auto clause = clauses.begin();
    for (; clause != clauses.end(); ++clause) {
        const bool isHead = clause->tokens.front().text == "for";
        if (!loops.empty() && (clause->indent ? clause->indent <= (clause - 1)->indent : isHead))
            return blockSyntaxError(text, clause->span(), "This must be indented under the loop above it.");
        if (!isHead) break;
        loops.push_back(TRY(parseHead(text, *clause)));
        TRY(checkNesting(text, loops));
    }
    if (clause == clauses.end())
        return blockSyntaxError(text, loops.back().span, "The loop needs a statement under it, such as x[i] = i.");

    for (auto other = clause; other != clauses.end(); ++other) {
        const Token& first = other->tokens.front();
        if (first.text == "for") {
            return notOfferedInLoop(text, other->span(), "A loop beside a statement",
                                    "Nest the loops perfectly, around one statement.");
        }
        if (first.kind == TokenKind::Name && !isValidName(first.text)) {
            return notOfferedInLoop(text, first.span, fmt::format("'{}'", first.text),
                                    first.text == "if" ? "Choose the value with where(test, yes, no)." : "");
        }
    }
    if (clause + 1 != clauses.end())
        return notOfferedInLoop(text, (clause + 1)->span(), "A second statement", "Give it a block of its own.");
    Statement body = parseAlone(text, clause->tokens);
    if (body.failure) return Failed(*body.failure);
    if (body.kind != LineKind::Write) {
        return notOfferedInLoop(text, clause->span(),
                                body.kind == LineKind::Binding ? "Binding a name" : "A statement that assigns nothing",
                                "Write to one cell, as in c[i, j] += a[i, k] * b[k, j].");
    }
    statement = std::move(body);
    statement.loops = std::move(loops);
    return {};
}

std::vector<std::string> counterNamesOf(std::string_view text) {
    std::vector<std::string> names;
    for (Token token = tokenAt(text, 0); token.kind != TokenKind::End;) {
        const Token next = tokenAt(text, token.span.end);
        if (token.text == "for" && isValidName(next.text)) names.emplace_back(next.text);
        token = next;
    }
    std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(name.size(), name); });
    return names;
}

}  // namespace stridescope
