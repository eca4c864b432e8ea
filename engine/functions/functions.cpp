#include "engine/functions/functions.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "engine/functions/table/table.h"

namespace stridescope {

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
        using namespace library;
        std::vector<Function> table;
        for (const auto part :
             {buildFunctions, fileFunctions, viewFunctions, copyFunctions, pointwiseFunctions, askFunctions}) {
            std::ranges::move(part(), std::back_inserter(table));
        }
        std::ranges::stable_sort(table, {}, &Function::group);
        return table;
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
