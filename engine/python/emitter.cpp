#include "engine/python/emitter.h"

#include <algorithm>
#include <cassert>

#include "engine/python/writer.h"

namespace stridescope::python {
namespace {

Site::Argument placeholder(Site& site, std::string_view name) {
    if (name == "result.shape") return {{}, site.writer.literal(Value::tupleOf(site.result().shape()))};
    if (name == "result.strides") return {{}, site.writer.literal(Value::tupleOf(site.result().layout.strides))};
    if (name == "result.dtype") return {{}, site.writer.literal({site.result().dtype})};
    return site.argument(name);
}

}  // namespace

Site::Argument& Site::argument(std::string_view role) {
    const auto found = std::ranges::find(arguments, role, &Argument::role);
    return found != arguments.end() ? *found : arguments.emplace_back(Argument{std::string(role), {"None"}, true});
}

Term& Site::tensorOperand(std::size_t position) {
    Term& term = operand(position);
    const Tensor& tensor = operation->operands[position].tensor;
    if (term.tensor() == nullptr) term = standingFor(writer.asTensor(term, tensor.dtype), {tensor});
    return term;
}

Term Site::format(std::string_view pattern) {
    std::string text;
    // Where the open optional parts start. They stay if they start before the end of an argument that was given.
    std::vector<std::size_t> optionalParts;
    std::size_t neededEnd = 0;
    while (!pattern.empty()) {
        std::size_t length = 1;
        if (pattern.starts_with("xp.") || pattern.starts_with("np.") || pattern.starts_with("torch.")) {
            length = pattern.find('.');
            text += writer.module(pattern.starts_with("np.") ? Library::NumPy : writer.library());
        } else if (pattern.front() == '{') {
            length = pattern.find('}') + 1;
            const bool isLoose = pattern[1] == '*';
            const Argument named = placeholder(*this, pattern.substr(0, length - 1).substr(isLoose ? 2 : 1));
            // A pattern that is one argument keeps that argument's precedence.
            if (text.empty() && length == pattern.size()) return named.term;
            const bool isReceiver = pattern.find_first_of(".[", length) == length;
            text += isLoose ? named.term.loose() : isReceiver ? named.term.at(Level::Atom) : named.term.text;
            if (!named.isDefault) neededEnd = text.size();
        } else if (pattern.front() == '<') {
            optionalParts.push_back(text.size());
        } else if (pattern.front() == '>') {
            if (neededEnd <= optionalParts.back()) text.resize(optionalParts.back());
            optionalParts.pop_back();
        } else {
            text += pattern.front();
        }
        pattern.remove_prefix(length);
    }
    return {std::move(text)};
}

Emitter::Emitter(const char* pattern) : callable_([pattern](Site& site) { return site.format(pattern); }) {}

Emitter::Emitter(Emitter numpy, Emitter torch)
    : Emitter(when([](Site& site) { return site.writer.isTorch(); }, std::move(torch), std::move(numpy))) {}

Emitter when(bool (*condition)(Site&), Emitter yes, Emitter no) {
    return [condition, yes = std::move(yes), no = std::move(no)](Site& site) {
        return (condition(site) ? yes : no).termAt(site);
    };
}

}  // namespace stridescope::python
