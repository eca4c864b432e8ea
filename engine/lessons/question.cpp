#include "engine/lessons/question.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "engine/core/text.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

/// Parses a list of numbers. Empty if anything but brackets, commas and spaces stands between them.
std::optional<std::vector<double>> numbersIn(std::string_view text) {
    std::vector<double> numbers;
    const char* const end = text.data() + text.size();
    for (const char* next = text.data(); next != end;) {
        if (std::string_view("()[], +@").find(*next) != std::string_view::npos) {
            ++next;
            continue;
        }
        const auto [after, error] = std::from_chars(next, end, numbers.emplace_back());
        if (error != std::errc()) return std::nullopt;
        next = after;
    }
    return numbers;
}

/// resources/web/lesson.js judges a guess by the same rules.
bool isSameAnswer(std::string_view guess, std::string_view answer, bool isTyped) {
    if (guess == answer || !isTyped) return guess == answer;
    const std::optional<std::vector<double>> given = numbersIn(guess);
    const std::optional<std::vector<double>> wanted = numbersIn(answer);
    if (!given || !wanted) return false;
    // A count may be typed as the prompts write it: 1,024.
    Index count = 0;
    const bool isCount = std::from_chars(answer.begin(), answer.end(), count).ptr == answer.end();
    return (isCount && guess == groupedText(count)) || std::ranges::equal(*given, *wanted, [](double a, double b) {
               return a == b || (std::isnan(a) && std::isnan(b));
           });
}

}  // namespace

bool Question::understands(std::string_view guess) const {
    if (std::ranges::count(choices, guess) > 0) return true;
    return takesText && guess.find_first_not_of(' ') != std::string_view::npos && numbersIn(guess);
}

bool Question::accepts(std::string_view guess) const {
    if (!understands(guess)) return false;
    const std::vector<double> numbers = numbersIn(guess).value_or(std::vector<double>());
    if (isSameAnswer(guess, answer, takesText)) return true;
    return range && numbers.size() == 1 &&
           ((numbers.front() >= range->first && numbers.front() <= range->second) ||
            std::ranges::count(roundings, numbers.front()) > 0);
}

std::string_view Question::remarkOn(std::string_view guess) const {
    const auto found =
        std::ranges::find_if(slips, [&](const Slip& slip) { return isSameAnswer(guess, slip.guess, takesText); });
    return found == slips.end() ? std::string_view() : found->remark;
}

std::pair<double, double> rangeRoundingTo(const Scalar& value) {
    const double centre = value.toDouble();
    const auto lastTowards = [&](double outside) {
        double inside = centre;
        for (double middle = std::midpoint(inside, outside); middle != inside && middle != outside;
             middle = std::midpoint(inside, outside))
            (Scalar(middle).as(value.dtype()).toDouble() == centre ? inside : outside) = middle;
        return inside;
    };
    return {lastTowards(std::numeric_limits<double>::lowest()), lastTowards(std::numeric_limits<double>::max())};
}

std::vector<std::size_t> linesBehind(const Evaluation& evaluation, std::size_t position, std::size_t maxLines) {
    std::vector<std::size_t> found;
    std::set<std::string_view> names;
    std::set<StorageId> storages;
    for (std::size_t k = position + 1; k-- > 0 && found.size() < maxLines;) {
        const LineResult& line = *evaluation.lines()[k];
        std::size_t bound = 0;
        for (const std::string& name : line.names) bound += line.kind == LineKind::Binding ? names.erase(name) : 0;
        const bool isWriteSeen =
            line.kind == LineKind::Write && line.tensor() != nullptr && storages.contains(line.tensor()->storageId());
        if (k != position && bound == 0 && !isWriteSeen) continue;
        found.insert(found.begin(), k);
        bool isRead = line.kind != LineKind::Binding;
        for (const Token& token : tokenize(line.text)) {
            if (isRead && token.kind == TokenKind::Name) names.insert(token.text);
            isRead = isRead || token.text.ends_with('=');
        }
        for (const Operation& operation : line.operations) {
            for (const Operand& operand : operation.operands) storages.insert(operand.tensor.storageId());
        }
    }
    return found;
}

}  // namespace stridescope
