// Changed bytes mostly give syntax errors. Most of these mutations keep a worksheet well formed, and so reach the
// functions, with the numbers that break arithmetic.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>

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
constexpr std::array kSigns{"+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "<<", ">>"};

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
        return choice == 0   ? "..."
               : choice == 1 ? "None"
               : choice < 4  ? number()
                             : bound() + ":" + bound() + ":" + bound();
    }

    std::string argumentFor(std::string_view parameter) {
        const auto isOneOf = [parameter](std::initializer_list<std::string_view> names) {
            return std::ranges::count(names, parameter) > 0;
        };
        if (parameter == "dtype") return dtype();
        if (isOneOf({"shape", "strides", "axes", "rows"})) return "(" + listOf(&WorksheetMutator::number) + ")";
        return isOneOf({"x", "a", "b", "mask", "yes", "no", "data", "value"}) ? operand() : number();
    }

    std::string call() {
        const Function& function = oneOf(functionTable());
        std::string text = fmt::format("{}(", function.name);
        for (const Parameter& parameter : function.parameters) {
            if (parameter.fallback.empty() || below(parameter.takesRest ? 8 : 2) > 0)
                text += fmt::format("{}={},", parameter.name, argumentFor(parameter.name));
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
