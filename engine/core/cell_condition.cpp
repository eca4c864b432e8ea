#include "engine/core/cell_condition.h"

#include <algorithm>
#include <array>

#include "engine/core/decimal.h"
#include "engine/core/text.h"

namespace stridescope {
namespace {

using CellTest = CellCondition::Test;

struct TestName {
    std::string_view text;
    CellTest test;
};

constexpr std::array<TestName, 8> kTestWords{{
    {"nan", CellTest::Nan},
    {"inf", CellTest::Infinite},
    {"infinity", CellTest::Infinite},
    {"notfinite", CellTest::NotFinite},
    {"min", CellTest::Minimum},
    {"minimum", CellTest::Minimum},
    {"max", CellTest::Maximum},
    {"maximum", CellTest::Maximum},
}};

/// Each comes before those that are its beginning.
constexpr std::array<TestName, 7> kTestSigns{{
    {"<=", CellTest::LessEqual},
    {">=", CellTest::GreaterEqual},
    {"==", CellTest::Equal},
    {"!=", CellTest::NotEqual},
    {"<", CellTest::Less},
    {">", CellTest::Greater},
    {"=", CellTest::Equal},
}};

std::optional<Scalar> typedNumber(std::string_view text) {
    if (text == "true" || text == "false") return Scalar(text == "true");
    if (text.starts_with('+')) text.remove_prefix(1);
    if (const auto value = parsedAs<std::int64_t>(text)) return Scalar(*value);
    if (const auto value = parsedAs<std::uint64_t>(text)) return Scalar(*value);
    if (const auto value = parsedAs<double>(text)) return Scalar(*value);
    return std::nullopt;
}

}  // namespace

Result<CellCondition> CellCondition::parse(std::string_view text) {
    std::string compact = asciiLower(text);
    std::erase_if(compact, [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); });
    for (const auto& [word, test] : kTestWords) {
        if (compact == word) return CellCondition{test};
    }
    const std::size_t signAt = compact.find_first_of("<>=!");
    std::string_view rest = compact;
    // What stands before the sign can only be a name for the cell.
    if (signAt != std::string::npos &&
        rest.substr(0, signAt).find_first_not_of("abcdefghijklmnopqrstuvwxyz_") >= signAt) {
        rest.remove_prefix(signAt);
    }
    const auto* sign =
        std::ranges::find_if(kTestSigns, [&](const TestName& one) { return rest.starts_with(one.text); });
    const bool hasSign = sign != kTestSigns.end();
    if (const std::optional<Scalar> number = typedNumber(rest.substr(hasSign ? sign->text.size() : 0))) {
        const Test test = hasSign ? sign->test : Test::Equal;
        return CellCondition{test == Test::Equal && number->isNan() ? Test::Nan : test, *number};
    }
    return fail(FailureKind::SyntaxError,
                "{} is no condition. Write nan, inf, min, max, or a comparison such as > 0.5.", quotedText(text));
}

}  // namespace stridescope
