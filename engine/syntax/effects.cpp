#include "engine/syntax/effects.h"
#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace stridescope {

namespace {

/// Methods of arrays and lists, and functions of NumPy, that change their first operand without an "_" in their name.
constexpr std::array kWritingMethods{"sort",   "fill",   "put",    "resize", "partition", "setfield", "byteswap",
                                     "append", "extend", "insert", "pop",    "remove",    "reverse",  "clear"};
constexpr std::array kWritingFunctions{"put",           "putmask",        "place", "copyto",
                                       "fill_diagonal", "put_along_axis", "at",    "shuffle"};

/// Reads one text, token by token.
class EffectReader {
public:
    explicit EffectReader(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

    Effects read() && {
        const bool isDefinition = wordAt(0) == "def" || wordAt(0) == "class";
        if (isDefinition) return {{std::string(wordAt(1))}};
        for (std::size_t k = 0; k < tokens_.size(); ++k) visit(k);
        return std::move(effects_);
    }

private:
    std::string_view wordAt(std::size_t k) const { return k < tokens_.size() ? tokens_[k].text : ""; }

    void add(std::vector<std::string>& names, std::size_t token) {
        if (isValidName(wordAt(token)) && seen_.emplace(&names, wordAt(token)).second)
            names.emplace_back(wordAt(token));
    }

    /// The first name from this token on that is neither a module nor a function: the x of `np.flip(x, 0)[1]`.
    std::size_t operandFrom(std::size_t k) const {
        constexpr std::size_t kFurthest = 64;
        const auto isOperand = [&](std::size_t at) {
            return isValidName(wordAt(at)) && wordAt(at - 1) != "." && wordAt(at + 1) != "(" &&
                   !(isModule(wordAt(at)) && wordAt(at + 1) == ".");
        };
        for (std::size_t at = k; at < k + kFurthest; ++at) {
            if (isOperand(at)) return at;
        }
        return k;
    }

    bool startsLine(std::size_t k) const {
        return k > 0 &&
               text_.substr(tokens_[k - 1].span.end, tokens_[k].span.first - tokens_[k - 1].span.end).find('\n') !=
                   std::string_view::npos;
    }

    void visit(std::size_t k) {
        const std::string_view word = wordAt(k);
        const bool isOutermost = levels_.size() == 1;
        if (isOutermost && (startsLine(k) || word == ";")) levels_.back() = {};
        std::vector<std::size_t>& roots = levels_.back();
        if (isValidName(word) && wordAt(k - 1) != ".") {
            if (wordAt(k - 1) == "as" || wordAt(k - 1) == "del") add(effects_.bound, k);
            // The type after a colon is no target.
            if (isOutermost && wordAt(k - 1) == ":" && wordAt(k + 1) != "[" && wordAt(0) == wordAt(k - 2)) return;
            roots.push_back(k);
        } else if (word == "(" || word == "[" || word == "{") {
            if (word == "(") noteCall(k);
            levels_.emplace_back();
        } else if ((word == ")" || word == "]" || word == "}") && !isOutermost) {
            levels_.pop_back();
        } else if (isOutermost && (word == "for" || (word == ":" && !isValidName(wordAt(0))))) {
            roots.clear();
            isAfterFor_ = word == "for";
        } else if (word == "=" && !isOutermost) {
            if (wordAt(k - 1) == "out") add(effects_.written, operandFrom(k + 1));
            if (wordAt(k - 1) == "inplace" && !roots.empty()) add(effects_.written, operandFrom(roots.front()));
        } else if (isOutermost && (isAssignment(word) || (word == "in" && std::exchange(isAfterFor_, false)))) {
            for (const std::size_t root : std::exchange(roots, {})) {
                const bool isWhole = wordAt(root + 1) != "[" && wordAt(root + 1) != "." && wordAt(root + 1) != "(";
                add(isWhole && (word == "=" || word == "in") ? effects_.bound : effects_.written, operandFrom(root));
            }
        }
    }

    static bool isAssignment(std::string_view word) {
        return word.ends_with('=') && word != "==" && word != "!=" && word != "<=" && word != ">=" && word.size() <= 3;
    }

    /// `k` is the opening bracket.
    void noteCall(std::size_t k) {
        const std::string_view name = wordAt(k - 1);
        const std::vector<std::size_t>& roots = levels_.back();
        if (roots.empty()) return;
        const bool isInPlace =
            name.ends_with('_') && !name.ends_with("__") && name != "requires_grad_" && name != "bool_";
        const bool isMethod = wordAt(k - 2) == "." && !isModule(wordAt(roots.back()));
        if (isMethod && (isInPlace || std::ranges::count(kWritingMethods, name) > 0)) {
            add(effects_.written, roots.back());
        } else if (isInPlace || std::ranges::count(kWritingFunctions, name) > 0) {
            add(effects_.written, operandFrom(k + 1));
        }
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    /// For the statement and each open bracket: the names that operands start with, since the last assignment.
    std::vector<std::vector<std::size_t>> levels_{1};
    bool isAfterFor_ = false;
    Effects effects_;
    std::set<std::pair<const void*, std::string_view>> seen_;
};

}  // namespace

Effects effectsOf(std::string_view text) {
    return EffectReader(text).read();
}

bool isIdleBlock(std::string_view line) {
    const std::string_view first = tokenAt(line, 0).text;
    if (first != "with" && first != "if") return false;
    std::string code;
    for (const Token& token : tokenize(line)) code += token.kind == TokenKind::Comment ? "" : token.text;
    std::ranges::replace(code, '\'', '"');
    return code == "withtorch.no_grad():" || code == "withtorch.inference_mode():" ||
           code == R"(if__name__=="__main__":)" ||
           (code.starts_with("withnp.errstate(") && code.ends_with("):") && code.find("raise") == std::string::npos);
}

}  // namespace stridescope
