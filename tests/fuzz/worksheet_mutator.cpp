// Changed bytes mostly give syntax errors. Most of these mutations keep a worksheet well formed, and so reach the
// functions, with the numbers that break arithmetic.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <span>

#include "engine/core/text.h"
#include "engine/functions/functions.h"
#include "engine/syntax/tokens.h"
#include "tests/fuzz/checks.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

namespace stridescope::fuzzing {
namespace {

constexpr std::array kSmallNumbers{"0", "1", "2", "3", "4", "-1", "-2", "5", "8", "17"};
constexpr std::array kHardNumbers{"64",        "65",     "1000",     "2**16",    "2**31",     "2**32",  "2**40",
                                  "2**57",     "2**58",  "2**61",    "2**62",    "(2**63-1)", "-2**63", "2**63",
                                  "(2**64-1)", "2**119", "(-2**57)", "(-2**62)", "0.5",       "-0.0",   "1e308",
                                  "1e-320",    "nan",    "inf",      "-inf",     "True",      "None"};
constexpr std::array kNames{"x", "y", "z"};
constexpr std::array kSigns{"+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "<<", ">>", "@"};
constexpr std::array kWords{"C", "F", "K", "constant", "reflect", "wrap", "max", "mean", "xy", "trunc"};

class WorksheetMutator {
public:
    explicit WorksheetMutator(unsigned seed) : random_(seed) {}

    /// Empty if it is the turn of libFuzzer's own mutations.
    std::string mutated(std::string_view text) {
        const std::size_t choice = below(8);
        if (choice < 2) return {};
        if (choice < 5) return withTokenReplaced(text);
        const std::size_t lineEnd = std::min(text.find('\n', below(2 * text.size() + 1)), text.size());
        return fmt::format("{}\n{}{}", text.substr(0, lineEnd), line(), text.substr(lineEnd));
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }
    template <typename Choices>
    const typename Choices::value_type& oneOf(const Choices& choices) {
        return choices[below(choices.size())];
    }

    std::string number() { return below(4) == 0 ? oneOf(kHardNumbers) : oneOf(kSmallNumbers); }
    std::string dtype() { return std::string(oneOf(kDTypes).name); }
    std::string operand() { return below(4) == 0 ? number() : oneOf(kNames); }

    std::string listOf(std::string (WorksheetMutator::*item)()) {
        std::string text;
        for (std::size_t count = 1 + below(3); count > 0; --count) text += (this->*item)() + ",";
        return text;
    }

    std::string subscript() {
        const auto bound = [this] { return below(2) == 0 ? number() : ""; };
        const std::size_t choice = below(8);
        if (below(6) == 0) return below(2) == 0 ? operand() : "[" + listOf(&WorksheetMutator::number) + "]";
        return choice == 0   ? "..."
               : choice == 1 ? "None"
               : choice < 4  ? number()
                             : bound() + ":" + bound() + ":" + bound();
    }

    /// The sides of an equation of `einsum`, or of a pattern of einops.
    std::string patternOf(std::initializer_list<std::string_view> words) {
        std::string text;
        for (int side = 0; side < 2; ++side) {
            for (std::size_t count = below(6); count > 0; --count) text += words.begin()[below(words.size())];
            if (side == 0 && below(8) > 0) text += "->";
        }
        return quotedText(text);
    }

    std::string argumentFor(std::string_view role) {
        const auto isOneOf = [role](std::initializer_list<std::string_view> names) {
            return std::ranges::count(names, role) > 0;
        };
        if (role == "dtype") return dtype();
        if (role == "equation") return patternOf({"i", "j", "k", "i", ",", "..."});
        if (role == "pattern") return patternOf({"a ", "b ", "c ", "(a b) ", "(", ")", "... ", "1 ", "2 "});
        if (role == "operands") return below(2) == 0 ? operand() : operand() + "," + operand();
        if (role == "tensors") return "[" + listOf(&WorksheetMutator::operand) + "]";
        if (isOneOf({"order", "mode", "reduction", "indexing", "rounding_mode"})) return quotedText(oneOf(kWords));
        if (isOneOf({"shape", "strides", "axes", "rows", "widths", "normalized_shape"}) || below(12) == 0)
            return "(" + listOf(&WorksheetMutator::number) + ")";
        return isOneOf({"x", "a", "b", "mask", "yes", "no", "data", "value", "values", "indices", "weight", "bias",
                        "key", "out", "attn_mask"})
                   ? operand()
                   : number();
    }

    std::string call() {
        const Signature& signature = oneOf(oneOf(functionTable()).signatures);
        const bool isMethod = signature.home == "Tensor" || signature.home == "ndarray";
        std::string text = isMethod ? fmt::format("{}.{}(", oneOf(kNames), signature.name)
                                    : signature.dottedName() + (below(16) == 0 ? "_(" : "(");
        bool isByName = false;
        for (const Parameter& parameter : std::span(signature.parameters).subspan(isMethod ? 1 : 0)) {
            const bool isGiven = parameter.fallback.empty() || below(parameter.takesRest ? 8 : 2) > 0;
            isByName |= !isGiven || parameter.isKeywordOnly;
            if (isGiven)
                text += fmt::format("{}{}{},",
                                    parameter.takesKeywords ? "b"
                                    : isByName              ? parameter.name
                                                            : "",
                                    isByName ? "=" : "", argumentFor(parameter.role));
        }
        return text + ")";
    }

    std::string line() {
        const std::string name = oneOf(kNames);
        switch (below(10)) {
            case 0: return name + "=" + oneOf(kNames) + "[" + listOf(&WorksheetMutator::subscript) + "]";
            case 1: return name + "[" + listOf(&WorksheetMutator::subscript) + "]=" + operand();
            case 2: return name + oneOf(kSigns) + "=" + operand();
            case 3: return name + "=" + operand() + oneOf(kSigns) + call();
            default: return name + "=" + call();
        }
    }

    std::string withTokenReplaced(std::string_view text) {
        const Token token = tokenAt(text, below(text.size() + 1));
        const Function* function = findFunction(token.text);
        const std::string replacement = token.kind == TokenKind::Number ? oneOf(kHardNumbers)
                                        : dtypeNamed(token.text)        ? dtype()
                                        : function != nullptr           ? std::string(oneOf(functionTable()).name)
                                        : std::ranges::count(kNames, token.text) > 0 ? call()
                                                                                     : "";
        if (replacement.empty()) return {};
        return std::string(text).replace(token.span.first, token.text.size(), replacement);
    }

    std::minstd_rand random_;
};

}  // namespace
}  // namespace stridescope::fuzzing

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
    using namespace stridescope::fuzzing;
    const std::string mutated = WorksheetMutator(seed).mutated(textOf(data, size));
    if (mutated.empty() || mutated.size() > maxSize) return LLVMFuzzerMutate(data, size, maxSize);
    std::ranges::copy(mutated, data);
    return mutated.size();
}
