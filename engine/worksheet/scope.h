#pragma once

#include <unordered_map>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// One binding of a name by one computation of a line. Its address is its identity.
struct NameBinding {
    LineResultPtr line;
    /// Empty if the line failed.
    std::optional<Value> value;
};

using NameBindingPtr = std::shared_ptr<const NameBinding>;

/// What the lines so far leave to the next one: the names, and the latest version of each storage that was written.
class Scope {
public:
    /// The binding of a name, or null.
    NameBindingPtr find(const std::string& name) const;
    /// The version that the last write to a storage made, or null if no line wrote to it.
    NodePtr latestOf(StorageId storage) const;
    /// The value, over the latest version of its storage if it is a tensor.
    Value current(Value value) const;

    /// The bindings that a result makes, one for each of its names; none for a write.
    static std::vector<NameBindingPtr> bindingsOf(const LineResultPtr& result);
    void add(const LineResult& result, const std::vector<NameBindingPtr>& bindings);

    /// The bound names, in the order in which they were first bound.
    const std::vector<std::string>& names() const { return names_; }

private:
    std::unordered_map<std::string, NameBindingPtr> bindings_;
    std::vector<std::string> names_;
    std::unordered_map<StorageId, NodePtr> versions_;
};

/// What a line took from its scope. Its result holds for as long as the scope still has the same bindings and versions.
struct Dependencies {
    std::unordered_map<std::string, NameBindingPtr> names;
    std::unordered_map<StorageId, NodePtr> versions;

    bool holdIn(const Scope& scope) const;
};

}  // namespace stridescope
