#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// One binding of a name by one computation of a line. Its address is its identity.
struct NameBinding {
    std::string name;
    LineResultPtr line;
    /// Null if the line failed.
    std::shared_ptr<const Value> value;
};

using NameBindingPtr = std::shared_ptr<const NameBinding>;

/// What the writes so far made of a storage. Both are null if there were none.
struct Version {
    NodePtr node;
    /// A line that failed to write to it, so that its values are not those that Python would have.
    LineResultPtr spoiledBy;

    bool operator==(const Version&) const = default;
};

/// What the lines so far leave to the next one: the names, and the latest version of each storage that was written.
class Scope {
public:
    /// The binding of a name, or null.
    NameBindingPtr find(const std::string& name) const;
    Version latestOf(StorageId storage) const;
    bool hasDrawn(std::uint64_t seed) const { return seeds_.contains(seed); }

    /// The value, over the latest version of its storage if it is a tensor.
    Value current(Value value) const;

    /// The bindings that a result makes, one for each name that it binds, imports or spoils.
    static std::vector<NameBindingPtr> bindingsOf(const LineResultPtr& result);
    void add(const LineResultPtr& result, const std::vector<NameBindingPtr>& bindings);

    /// The bound names, in the order in which they were first bound.
    const std::vector<std::string>& names() const { return names_; }

private:
    std::unordered_map<std::string, NameBindingPtr> bindings_;
    std::vector<std::string> names_;
    std::unordered_map<StorageId, Version> versions_;
    std::unordered_set<std::uint64_t> seeds_;
};

/// What a line took from its scope. Its result holds for as long as the scope still has the same bindings and versions.
struct Dependencies {
    std::map<std::string, NameBindingPtr> names;
    std::map<StorageId, Version> versions;
    /// Whether each of these had been drawn with.
    std::map<std::uint64_t, bool> seeds;

    bool holdIn(const Scope& scope) const;
};

}  // namespace stridescope
