#include "engine/functions/signature.h"
#include "engine/core/decimal.h"

#include <algorithm>
#include <array>

namespace stridescope {

namespace {

/// Keywords of NumPy and PyTorch, and the roles that each can stand for. The first is the usual one.
constexpr auto kKeywordRoles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"dim", "axis"},
    {"dim", "axes"},
    {"dims", "axis"},
    {"dims", "axes"},
    {"axis", "axes"},
    {"dimension", "axis"},
    {"dim1", "axis1"},
    {"dim2", "axis2"},
    {"start_dim", "start_axis"},
    {"end_dim", "end_axis"},
    {"size", "shape"},
    {"newshape", "shape"},
    {"stride", "strides"},
    {"storage_offset", "offset"},
    {"fill_value", "value"},
    {"steps", "num"},
    {"end", "stop"},
    {"a_min", "min"},
    {"a_max", "max"},
    {"input", "x"},
    {"input", "a"},
    {"self", "x"},
    {"a", "x"},
    {"x1", "x"},
    {"x1", "a"},
    {"other", "b"},
    {"x2", "b"},
    {"exponent", "b"},
    {"condition", "mask"},
    {"N", "n"},
    {"M", "m"},
    {"object", "data"},
    {"file", "path"},
    {"keepdim", "keepdims"},
});

/// Removes the text up to the next separator, and the separator, and returns that text.
std::string_view takeUntil(std::string_view& text, std::string_view separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
    return taken;
}

const Parameter* withRoleOf(std::string_view keyword, const std::vector<Parameter>& parameters) {
    auto found = std::ranges::find(parameters, keyword, &Parameter::role);
    for (const auto& [word, role] : kKeywordRoles) {
        if (found == parameters.end() && word == keyword) found = std::ranges::find(parameters, role, &Parameter::role);
    }
    return found == parameters.end() ? nullptr : &*found;
}

/// `first` has the parameters of the function's first signature, and is null while those are read.
std::string_view roleFor(const Parameter& parameter, std::size_t position, const std::vector<Parameter>* first) {
    if (first != nullptr) {
        if (const Parameter* same = withRoleOf(parameter.name, *first)) return same->role;
        if (parameter.fallback.empty() && position < first->size()) return (*first)[position].role;
    }
    const auto* usual = std::ranges::find(kKeywordRoles, parameter.name, [](const auto& entry) { return entry.first; });
    return usual == kKeywordRoles.end() || parameter.name == "axis" ? parameter.name : usual->second;
}

std::vector<Parameter> parametersOf(std::string_view list, bool isOwn, const std::vector<Parameter>* first) {
    std::vector<Parameter> parameters;
    for (bool isKeywordOnly = false; !list.empty();) {
        std::string_view fallback = takeUntil(list, ", ");
        std::string_view role = takeUntil(fallback, "=");
        const std::size_t stars = std::min(role.find_first_not_of('*'), role.size());
        role.remove_prefix(stars);
        Parameter parameter{takeUntil(role, ":"), stars == 2 ? "()" : fallback, stars == 1, isKeywordOnly || stars == 2,
                            stars == 2};
        isKeywordOnly |= parameter.name.empty() || (parameter.takesRest && !isOwn);
        parameter.role = !role.empty() ? role : isOwn ? parameter.name : roleFor(parameter, parameters.size(), first);
        if (!parameter.name.empty()) parameters.push_back(parameter);
    }
    return parameters;
}

}  // namespace

Value Parameter::defaultValue() const {
    if (fallback == "None") return {};
    if (fallback == "True" || fallback == "False") return {Scalar(fallback == "True")};
    if (fallback == "()") return Value::tuple({});
    if (fallback.starts_with('"')) return {std::string(fallback.substr(1, fallback.size() - 2))};
    if (fallback.find_first_of(".e") != std::string_view::npos) return {Scalar(*decimalValueOf(fallback))};
    return {Scalar(Index{std::stoll(std::string(fallback))})};
}

std::string Signature::dottedName() const {
    return home.empty() || home == "python" ? std::string(name) : fmt::format("{}.{}", home, name);
}

std::string Signature::text() const {
    if (isProperty) return fmt::format("x.{}", name);
    std::string text = dottedName() + "(";
    bool isAfterStar = false;
    for (const Parameter& parameter : parameters) {
        if (&parameter != parameters.data()) text += ", ";
        const std::string_view stars = parameter.takesKeywords ? "**" : parameter.takesRest ? "*" : "";
        if (parameter.isKeywordOnly && stars.empty() && !isAfterStar) text += "*, ";
        isAfterStar |= parameter.isKeywordOnly || parameter.takesRest;
        text += fmt::format("{}{}", stars, parameter.name);
        if (stars.empty() && !parameter.fallback.empty()) text += fmt::format("={}", parameter.fallback);
    }
    return text + ")";
}

std::pair<std::string_view, std::string_view> splitDotted(std::string_view dotted) {
    const std::size_t start = dotted.rfind('.') + 1;
    return {dotted.substr(0, start == 0 ? 0 : start - 1), dotted.substr(start)};
}

Dialect libraryOf(std::string_view home) {
    const std::string_view top = takeUntil(home, ".");
    if (top == "np" || top == "ndarray" || top == "Generator") return Dialect::NumPy;
    return top == "torch" || top == "F" || top == "Tensor" ? Dialect::Torch : Dialect::Stridescope;
}

std::vector<Signature> signaturesOf(std::string_view declaration) {
    std::vector<Signature> signatures;
    while (!declaration.empty()) {
        std::string_view list = takeUntil(declaration, "; ");
        const bool isProperty = !list.ends_with(')');
        if (isProperty) takeUntil(list, ".");
        std::string_view names = takeUntil(list, "(");
        const bool isOwn = names.find('.') > names.find('|') || names.find('.') == std::string_view::npos;
        const std::vector<Parameter> parameters =
            parametersOf(isProperty ? "x" : list.substr(0, list.size() - 1), isOwn,
                         signatures.empty() ? nullptr : &signatures.front().parameters);
        while (!names.empty()) {
            const auto [home, name] = splitDotted(takeUntil(names, "|"));
            signatures.push_back({home, name, parameters, isProperty});
        }
    }
    return signatures;
}

const Parameter* parameterFor(const Signature& signature, std::string_view keyword) {
    const auto named = std::ranges::find(signature.parameters, keyword, &Parameter::name);
    if (named != signature.parameters.end() && !named->takesKeywords) return &*named;
    // PyTorch takes two words of NumPy's, and has its own for the operands of a function that both declare at once.
    const bool isShared = libraryOf(signature.home) == Dialect::Torch &&
                          (keyword == "axis" || keyword == "keepdims" || keyword == "input" || keyword == "other");
    return signature.home.empty() || isShared ? withRoleOf(keyword, signature.parameters) : nullptr;
}

}  // namespace stridescope
