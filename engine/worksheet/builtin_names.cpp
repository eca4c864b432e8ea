#include "engine/worksheet/builtin_names.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/functions/call.h"

namespace stridescope {
namespace {

constexpr std::size_t kLongestShownName = 60;

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

}  // namespace

std::optional<Value> builtinConstant(std::string_view name, std::string_view module) {
    if (name == "None" || name == "newaxis") return Value();
    if (name == "True" || name == "False") return Value{Scalar(name == "True")};
    if (name == "nan") return Value{Scalar(std::nan(""))};
    if (name == "inf") return Value{Scalar(HUGE_VAL)};
    if (name == "pi") return Value{Scalar(std::numbers::pi)};
    if (name == "e" && !module.empty()) return Value{Scalar(std::numbers::e)};
    // Codes such as "f4" are dtypes only in quotes: bare, they are more likely a name that is missing.
    const bool isCode = name.size() <= 3 && name != "int";
    if (const std::optional<DType> dtype = dtypeOfWord(name, module == "torch"); dtype && !isCode) return Value{*dtype};
    return std::nullopt;
}

Failed unknownFunction(std::string_view name) {
    if (isOneOf(name, {"@", "matmul", "dot", "mm", "bmm", "einsum", "tensordot", "outer"})) {
        return fail(FailureKind::InvalidArgument,
                    "Matrix products ({}) are not offered. For the product cell by cell, use *.", name);
    }
    if (isOneOf(name, {"take",        "index_select", "masked_select", "nonzero", "argmax", "argmin", "argsort",
                       "sort",        "cumsum",       "softmax",       "prod",    "std",    "var",    "cat",
                       "concatenate", "stack",        "tile",          "repeat",  "roll",   "pad",    "range"})) {
        return fail(FailureKind::InvalidArgument,
                    "{} is not offered: a worksheet has views, copies, pointwise operations, select and whole-tensor "
                    "reductions.",
                    name);
    }
    std::vector<std::string> names;
    for (const Function& function : functionTable()) {
        names.emplace_back(function.name);
        names.insert(names.end(), function.aliases.begin(), function.aliases.end());
    }
    return fail(FailureKind::UnknownName, "There is no function '{}'.{}", utf8::shortened(name, kLongestShownName),
                suggestionText(name, names));
}

Failed unknownName(std::string_view name, const std::vector<std::string>& boundNames) {
    if (const Function* function = findFunction(name); function != nullptr && name.size() > 1) {
        return fail(FailureKind::UnknownName, "'{}' is a function. Use it as {}.", name, function->signature());
    }
    // Only the newest are tried, or a long worksheet of misspellings would take quadratic time.
    constexpr Index kMaxCandidates = 200;
    std::vector<std::string> names(boundNames.rbegin(),
                                   boundNames.rbegin() + std::min(std::ssize(boundNames), kMaxCandidates));
    names.insert(names.end(), {"True", "False", "None", "nan", "inf"});
    for (const DTypeTraits& traits : kDTypes) names.emplace_back(traits.name);
    return fail(FailureKind::UnknownName, "No line above gives '{}' a value.{}",
                utf8::shortened(name, kLongestShownName), suggestionText(name, names));
}

}  // namespace stridescope
