#include "engine/worksheet/evaluation.h"

#include <algorithm>

#include "engine/syntax/parser.h"
#include "engine/worksheet/scope.h"

namespace stridescope {
namespace {

Scope scopeAfter(std::span<const LineResultPtr> lines) {
    Scope scope;
    for (const LineResultPtr& line : lines) scope.add(line, Scope::bindingsOf(line));
    return scope;
}

Evaluation::Binding bindingIn(const Scope& scope, const std::string& name, const Evaluation& evaluation) {
    const NameBindingPtr binding = scope.find(name);
    const auto* tensor = binding->value ? binding->value->as<Tensor>() : nullptr;
    if (const LineResultPtr failed = tensor != nullptr ? scope.latestOf(tensor->storageId()).spoiledBy : nullptr)
        return {name, *evaluation.positionOf(failed->id)};
    return {name, *evaluation.positionOf(binding->line->id),
            binding->value ? std::optional(scope.current(*binding->value)) : std::nullopt};
}

}  // namespace

std::vector<std::string> LineResult::assumptions() const {
    std::vector<std::string> all;
    for (const Operation& operation : operations) {
        if (isLoadFunction(operation.name)) all.insert(all.end(), operation.notes.begin(), operation.notes.end());
    }
    return all;
}

Evaluation::Evaluation(std::vector<LineResultPtr> lines, const Worksheet& worksheet, std::size_t waitingLines)
    : lines_(std::move(lines)), settings_(worksheet.settings), folder_(worksheet.folder), waitingLines_(waitingLines) {
    for (const LineResultPtr& line : lines_) {
        positions_.emplace(line->id, positions_.size());
        if (line->kind == LineKind::Binding && line->tensor() != nullptr)
            owners_.emplace(line->tensor()->storageId(), line->names.front());
    }
}

std::optional<std::size_t> Evaluation::positionOf(LineId id) const {
    const auto found = positions_.find(id);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

LineResultPtr Evaluation::find(LineId id) const {
    const std::optional<std::size_t> position = positionOf(id);
    return position ? lines_[*position] : nullptr;
}

std::vector<Evaluation::Binding> Evaluation::bindingsBefore(std::size_t position) const {
    const Scope scope = scopeAfter(std::span(lines_).first(std::min(position, lines_.size())));
    std::vector<Binding> bindings;
    for (const std::string& name : scope.names()) {
        if (scope.find(name)->line->imports.empty()) bindings.push_back(bindingIn(scope, name, *this));
    }
    std::ranges::stable_sort(bindings, {}, &Binding::line);
    return bindings;
}

std::optional<Evaluation::Binding> Evaluation::finalBinding(std::string_view name) const {
    const auto last = std::find_if(lines_.rbegin(), lines_.rend(), [&](const LineResultPtr& line) {
        if (line->loop() != nullptr) return std::ranges::count(Scope::bindingsOf(line), name, &NameBinding::name) > 0;
        return line->kind == LineKind::Binding && std::ranges::count(line->names, name) > 0;
    });
    if (last == lines_.rend()) return std::nullopt;
    // A binding holds the version of its own time, so of the other lines only the later writes count.
    Scope scope;
    scope.add(*last, Scope::bindingsOf(*last));
    for (const LineResultPtr& later : std::span(last.base(), lines_.end())) scope.add(later, {});
    return bindingIn(scope, std::string(name), *this);
}

std::string Evaluation::ownerOf(StorageId storage) const {
    const auto found = owners_.find(storage);
    return found == owners_.end() ? std::string() : found->second;
}

}  // namespace stridescope
