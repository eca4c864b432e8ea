#include "engine/lessons/question.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

/// Parses a list of numbers. Empty if anything but brackets, commas and spaces stands between them.
std::optional<std::vector<double>> numbersIn(std::string_view text) {
    std::vector<double> numbers;
    const char* const end = text.data() + text.size();
    for (const char* next = text.data(); next != end;) {
        if (std::string_view("()[], +").find(*next) != std::string_view::npos) {
            ++next;
            continue;
        }
        const auto [after, error] = std::from_chars(next, end, numbers.emplace_back());
        if (error != std::errc()) return std::nullopt;
        next = after;
    }
    return numbers;
}

}  // namespace

bool Question::understands(std::string_view guess) const {
    if (std::ranges::count(choices, guess) > 0) return true;
    return takesText && guess.find_first_not_of(' ') != std::string_view::npos && numbersIn(guess);
}

bool Question::accepts(std::string_view guess) const {
    if (guess == answer) return true;
    const std::optional<std::vector<double>> numbers = numbersIn(guess);
    if (!numbers || !understands(guess)) return false;
    if (!value || !isFloat(value->dtype())) return numbers == numbersIn(answer);
    if (numbers->size() != 1) return false;
    const Scalar rounded = Scalar(numbers->front()).as(value->dtype());
    return value->isNan() ? rounded.isNan() : rounded.toDouble() == value->toDouble();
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
