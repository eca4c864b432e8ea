#include "engine/worksheet/completion.h"

#include <algorithm>

#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

const Function* enclosingFunction(const std::vector<Token>& tokens) {
    std::vector<const Function*> open;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
        if (tokens[k].text == "(") {
            const Function* called = k > 0 ? findFunction(tokens[k - 1].text) : nullptr;
            open.push_back(called != nullptr || open.empty() ? called : open.back());
        } else if (tokens[k].text == ")" && !open.empty()) {
            open.pop_back();
        }
    }
    return open.empty() ? nullptr : open.back();
}

void offerFunctions(std::string_view word, bool asMethods, Completions& found) {
    for (const Function& function : functionTable()) {
        if (asMethods ? function.group == FunctionGroup::Build : function.isProperty) continue;
        const auto named = std::ranges::find_if(function.signatures, [&](const Signature& each) {
            return each.name.starts_with(word) && (asMethods || (each.home != "Tensor" && each.home != "ndarray"));
        });
        if (named == function.signatures.end()) continue;
        const std::string name(named->name);
        const std::string parameters = function.isProperty ? "" : named->text().substr(named->dottedName().size());
        found.items.push_back({name + parameters.substr(0, 1), name + parameters, std::string(function.help)});
    }
}

}  // namespace

Completions completionsAt(std::string_view line, int cursor, const std::vector<Evaluation::Binding>& bindings) {
    std::vector<Token> tokens = tokenize(line.substr(0, cursor));
    tokens.pop_back();
    Completions found{.word = {cursor, cursor}, .enclosing = enclosingFunction(tokens)};
    if (!tokens.empty() && tokens.back().span.end == cursor && tokens.back().kind != TokenKind::Symbol) {
        if (tokens.back().kind != TokenKind::Name) return found;
        found.word = tokens.back().span;
        tokens.pop_back();
    }
    if (std::ranges::count(tokens, TokenKind::Invalid, &Token::kind) > 0) return found;
    found.followsDot = !tokens.empty() && tokens.back().text == ".";

    const std::string_view word = line.substr(found.word.first, cursor - found.word.first);
    for (auto binding = bindings.rbegin(); binding != bindings.rend() && !found.followsDot; ++binding) {
        if (!binding->name.starts_with(word)) continue;
        found.items.push_back({binding->name, binding->name, binding->value ? binding->value->text() : "failed"});
    }
    const bool followsValue = found.followsDot && !(tokens.size() > 1 && isModule(tokens[tokens.size() - 2].text));
    offerFunctions(word, followsValue, found);
    for (const DTypeTraits& dtype : kDTypes) {
        if (word.empty() || followsValue || !dtype.name.starts_with(word)) continue;
        found.items.push_back({std::string(dtype.name), std::string(dtype.name), "A dtype."});
    }
    return found;
}

}  // namespace stridescope
