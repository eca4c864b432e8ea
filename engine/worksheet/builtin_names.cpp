#include "engine/worksheet/builtin_names.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/functions/call.h"
#include "engine/functions/callee.h"
#include "engine/syntax/parser.h"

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

Result<Value> valueOfSymbol(const std::string& dottedName) {
    const auto [module, name] = splitDotted(dottedName);
    if (isModule(dottedName) || dottedName == "Generator") return Value{Symbol{dottedName}};
    if (!isModule(module) && module != "Generator") {
        return fail(FailureKind::InvalidArgument, "{} is not offered. A worksheet has NumPy, PyTorch, einops and math.",
                    utf8::shortened(dottedName, kLongestShownName));
    }
    if (std::optional<Value> constant = builtinConstant(name, module)) return *std::move(constant);
    const bool isFormat = module == "torch" &&
                          isOneOf(name, {"contiguous_format", "preserve_format", "channels_last", "channels_last_3d"});
    if (isFormat || !calleesOf({name, module}).empty()) return Value{Symbol{dottedName}};
    return unknownFunction(name, module);
}

Failed unknownFunction(std::string_view name, std::string_view module) {
    const std::string shown =
        utf8::shortened(module.empty() ? std::string(name) : fmt::format("{}.{}", module, name), kLongestShownName);
    const std::string_view topic =
        isOneOf(name, {"backward", "grad", "autograd", "optim", "retain_grad"}) ? "autograd"
        : module.ends_with("nn") && name.front() < 'a'
            ? "modules. Call the function of F, with the weights as arguments"
        : name.find("fft") != std::string_view::npos    ? "Fourier transforms"
        : name.find("sparse") != std::string_view::npos ? "sparse tensors"
        : isOneOf(name, {"svd", "eig", "eigh", "qr", "cholesky", "inv", "pinv", "solve", "det", "lstsq"})
            ? "factorisations"
            : "";
    if (!topic.empty())
        return fail(FailureKind::InvalidArgument, "{} is not offered: a worksheet has no {}.", shown, topic);
    if (const std::span<const Overload> elsewhere = overloadsNamed(name); !elsewhere.empty())
        return fail(FailureKind::UnknownName, "There is no function '{}' here. Did you mean '{}'?", shown,
                    elsewhere.front().signature->dottedName());

    std::vector<std::string> names;
    for (const Function& function : functionTable()) {
        for (const Signature& signature : function.signatures) names.emplace_back(signature.name);
    }
    return fail(FailureKind::UnknownName, "There is no function '{}'.{}", shown, suggestionText(name, names));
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
