#include "engine/functions/functions.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "engine/functions/table/table.h"

namespace stridescope {
namespace {

/// Removes the text up to the next separator, and the separator, and returns that text.
std::string_view takeUntil(std::string_view& text, std::string_view separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
    return taken;
}

}  // namespace

Value Parameter::defaultValue() const {
    if (fallback == "None") return {};
    if (fallback == "True" || fallback == "False") return {Scalar(fallback == "True")};
    if (fallback == "()") return Value::tuple({});
    if (fallback.starts_with('"')) return {std::string(fallback.substr(1, fallback.size() - 2))};
    return {Scalar(Index{std::stoll(std::string(fallback))})};
}

Function::Function(FunctionGroup section, std::string_view declaration, std::string_view helpText,
                   std::string_view exampleLines, Run implementation, python::Emitter inPython, LayoutUse use)
    : isProperty(!declaration.ends_with(')')),
      group(section),
      help(helpText),
      example(exampleLines),
      run(std::move(implementation)),
      emitter(std::move(inPython)),
      layoutUse(use) {
    if (isProperty) parameters.push_back({takeUntil(declaration, ".")});
    std::string_view names = takeUntil(declaration, "(");
    name = takeUntil(names, "|");
    while (!names.empty()) aliases.push_back(takeUntil(names, "|"));
    if (!isProperty) declaration.remove_suffix(1);
    while (!declaration.empty()) {
        std::string_view text = takeUntil(declaration, ", ");
        const bool takesRest = text.starts_with('*');
        const std::string_view parameter = takeUntil(text, "=").substr(takesRest ? 1 : 0);
        parameters.push_back({parameter, text, takesRest});
    }
}

std::string Function::signature() const {
    if (isProperty) return fmt::format("x.{}", name);
    std::string text = fmt::format("{}(", name);
    for (const Parameter& parameter : parameters) {
        if (&parameter != parameters.data()) text += ", ";
        text += fmt::format("{}{}", parameter.takesRest ? "*" : "", parameter.name);
        if (!parameter.takesRest && !parameter.fallback.empty()) text += fmt::format("={}", parameter.fallback);
    }
    return text + ")";
}

const std::vector<Function>& functionTable() {
    static const std::vector<Function> kTable = [] {
        std::vector<Function> functions;
        for (const auto part :
             {table::builderFunctions, table::fileFunctions, table::viewFunctions, table::copyFunctions,
              table::pointwiseFunctions, table::reductionFunctions, table::questionFunctions}) {
            std::ranges::move(part(), std::back_inserter(functions));
        }
        std::ranges::stable_sort(functions, {}, &Function::group);
        return functions;
    }();
    return kTable;
}

const Function* findFunction(std::string_view name) {
    static const auto kByName = [] {
        std::unordered_map<std::string_view, const Function*> byName;
        for (const Function& function : functionTable()) {
            byName.emplace(function.name, &function);
            for (const std::string_view alias : function.aliases) byName.emplace(alias, &function);
        }
        return byName;
    }();
    const auto found = kByName.find(name);
    return found == kByName.end() ? nullptr : found->second;
}

const Function* findOperator(std::string_view sign, std::size_t operandCount) {
    const auto found = std::ranges::find_if(functionTable(), [&](const Function& function) {
        return function.sign == sign && function.parameters.size() == operandCount;
    });
    return found == functionTable().end() ? nullptr : &*found;
}

std::string_view titleOf(FunctionGroup group) {
    static constexpr std::array kTitles{"Build",  "View",   "View or copy", "Copy", "Unary",
                                        "Binary", "Select", "Reduce",       "Ask",  "Bands"};
    return kTitles[static_cast<std::size_t>(group)];
}

}  // namespace stridescope
