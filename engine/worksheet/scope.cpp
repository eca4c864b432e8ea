#include "engine/worksheet/scope.h"
#include "engine/ops/loop.h"

#include <algorithm>

namespace stridescope {

NameBindingPtr Scope::find(const std::string& name) const {
    const auto found = bindings_.find(name);
    return found == bindings_.end() ? nullptr : found->second;
}

Version Scope::latestOf(StorageId storage) const {
    const auto found = versions_.find(storage);
    return found == versions_.end() ? Version() : found->second;
}

Value Scope::current(Value value) const {
    if (auto* tensor = std::get_if<Tensor>(&value.content)) {
        if (NodePtr latest = latestOf(tensor->storageId()).node) tensor->node = std::move(latest);
    }
    return value;
}

std::vector<NameBindingPtr> Scope::bindingsOf(const LineResultPtr& result) {
    std::vector<NameBindingPtr> bindings;
    const auto bindNew = [&](const std::string& name, Value value) {
        bindings.push_back(
            std::make_shared<NameBinding>(NameBinding{name, result, std::make_shared<Value>(std::move(value))}));
    };
    for (std::size_t k = 0; result->kind == LineKind::Binding && k < result->names.size(); ++k) {
        const Value* value = result->value ? &*result->value : nullptr;
        if (value != nullptr && result->names.size() > 1) value = &value->itemsOrSelf()[k];
        bindings.push_back(std::make_shared<NameBinding>(NameBinding{result->names[k], result, {result, value}}));
    }
    // As in Python, a block leaves each counter that it reached at its last value.
    if (const Node* block = result->failure ? nullptr : result->loop()) {
        Coordinate last = block->nest().extents;
        for (Index& counter : last) --counter;
        const std::vector<LoopCounter>& counters = block->as<recipe::Loop>()->statement.counters;
        for (std::size_t loop = 0; loop < last.size() && last[loop] >= 0; ++loop)
            bindNew(counters[loop].name, {Scalar(counters[loop].values.addressOf(last))});
    }
    for (const auto& [name, dotted] : result->imports) bindNew(name, {Symbol{dotted}});
    for (const std::string& name : result->spoiledNames)
        bindings.push_back(std::make_shared<NameBinding>(NameBinding{name, result}));
    return bindings;
}

void Scope::add(const LineResultPtr& result, const std::vector<NameBindingPtr>& bindings) {
    for (const NameBindingPtr& binding : bindings) {
        if (bindings_.insert_or_assign(binding->name, binding).second) names_.push_back(binding->name);
    }
    for (const NodePtr& version : result->written) versions_[version->storageId()].node = version;
    for (const StorageId storage : result->spoiledStorages) versions_[storage].spoiledBy = result;
    seeds_.insert(result->seeds.begin(), result->seeds.end());
}

bool Dependencies::holdIn(const Scope& scope) const {
    return std::ranges::all_of(seeds, [&](const auto& seed) { return scope.hasDrawn(seed.first) == seed.second; }) &&
           std::ranges::all_of(names, [&](const auto& name) { return scope.find(name.first) == name.second; }) &&
           std::ranges::all_of(versions,
                               [&](const auto& version) { return scope.latestOf(version.first) == version.second; });
}

}  // namespace stridescope
