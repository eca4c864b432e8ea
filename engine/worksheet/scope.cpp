#include "engine/worksheet/scope.h"

#include <algorithm>

namespace stridescope {

NameBindingPtr Scope::find(const std::string& name) const {
    const auto found = bindings_.find(name);
    return found == bindings_.end() ? nullptr : found->second;
}

NodePtr Scope::latestOf(StorageId storage) const {
    const auto found = versions_.find(storage);
    return found == versions_.end() ? nullptr : found->second;
}

Value Scope::current(Value value) const {
    if (auto* tensor = std::get_if<Tensor>(&value.content)) {
        if (NodePtr latest = latestOf(tensor->storageId())) tensor->node = std::move(latest);
    }
    return value;
}

std::vector<NameBindingPtr> Scope::bindingsOf(const LineResultPtr& result) {
    std::vector<NameBindingPtr> bindings;
    for (std::size_t k = 0; result->kind == LineKind::Binding && k < result->names.size(); ++k) {
        const bool unpacks = result->value && result->names.size() > 1;
        bindings.push_back(std::make_shared<NameBinding>(
            NameBinding{result, unpacks ? (*result->value->as<Sequence>()->items)[k] : result->value}));
    }
    return bindings;
}

void Scope::add(const LineResult& result, const std::vector<NameBindingPtr>& bindings) {
    for (std::size_t k = 0; k < bindings.size(); ++k) {
        if (bindings_.insert_or_assign(result.names[k], bindings[k]).second) names_.push_back(result.names[k]);
    }
    if (result.kind == LineKind::Write && result.value) versions_[result.tensor()->storageId()] = result.tensor()->node;
}

bool Dependencies::holdIn(const Scope& scope) const {
    return std::ranges::all_of(names, [&](const auto& name) { return scope.find(name.first) == name.second; }) &&
           std::ranges::all_of(versions,
                               [&](const auto& version) { return scope.latestOf(version.first) == version.second; });
}

}  // namespace stridescope
