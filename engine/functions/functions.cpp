#include "engine/functions/functions.h"
#include "engine/functions/table/table.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace stridescope {

Function::Function(FunctionGroup section, std::string declaration, std::string_view helpText,
                   std::string_view exampleLines, Run implementation, python::Emitter inPython, LayoutUse use)
    : declared(std::make_shared<const std::string>(std::move(declaration))),
      signatures(signaturesOf(*declared)),
      name(signatures.front().dottedName()),
      parameters(signatures.front().parameters),
      isProperty(signatures.front().isProperty),
      group(section),
      help(helpText),
      example(exampleLines),
      run(std::move(implementation)),
      emitter(std::move(inPython)),
      layoutUse(use),
      hasInPlaceForm(group >= FunctionGroup::Unary && group <= FunctionGroup::Select),
      givesScalars(group >= FunctionGroup::Unary && group <= FunctionGroup::Lookup) {
    for (const Signature& other : signatures) {
        if (std::string alias = other.dottedName(); alias != name && std::ranges::count(aliases, alias) == 0)
            aliases.push_back(std::move(alias));
    }
}

const std::vector<Function>& functionTable() {
    static const std::vector<Function> kTable = [] {
        using namespace table;
        std::vector<Function> functions;
        for (const auto part : {builderFunctions, randomFunctions, fileFunctions, viewFunctions, splitFunctions,
                                copyFunctions, pointwiseFunctions, cellwiseFormulas, reductionFunctions, normFunctions,
                                productFunctions, windowFunctions, einopsFunctions, assemblyFunctions, lookupFunctions,
                                questionFunctions, pythonFunctions}) {
            std::ranges::move(part(), std::back_inserter(functions));
        }
        std::ranges::stable_sort(functions, {}, &Function::group);
        return functions;
    }();
    return kTable;
}

std::span<const Overload> overloadsNamed(std::string_view name) {
    static const auto kByName = [] {
        std::unordered_map<std::string_view, std::vector<Overload>> byName;
        for (const Function& function : functionTable()) {
            for (const Signature& signature : function.signatures) {
                std::vector<Overload>& named = byName[signature.name];
                named.insert(signature.home.empty() ? named.begin() : named.end(), {&function, &signature});
            }
        }
        return byName;
    }();
    const auto found = kByName.find(name);
    return found == kByName.end() ? std::span<const Overload>() : found->second;
}

const Function* findFunction(std::string_view name) {
    const auto [module, bare] = splitDotted(name);
    for (const auto& [function, signature] : overloadsNamed(bare)) {
        if (module.empty() || signature->dottedName() == name) return function;
    }
    return nullptr;
}

const Function* findOperator(std::string_view sign, std::size_t operandCount) {
    const auto found = std::ranges::find_if(functionTable(), [&](const Function& function) {
        return function.sign == sign && (function.group == FunctionGroup::Unary) == (operandCount == 1);
    });
    return found == functionTable().end() ? nullptr : &*found;
}

std::string_view titleOf(FunctionGroup group) {
    static constexpr std::array kTitles{"Build",  "View",     "View or copy", "Copy",    "Unary", "Binary", "Select",
                                        "Reduce", "Multiply", "Assemble",     "Look up", "Ask",   "Python", "Bands"};
    return kTitles[static_cast<std::size_t>(group)];
}

}  // namespace stridescope
