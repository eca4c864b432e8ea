#include "engine/io/pytorch/tensor_search.h"

#include <fmt/format.h>

#include <unordered_set>

#include "engine/core/limits.h"
#include "engine/core/scalar.h"

namespace stridescope::io::pytorch {
namespace {

using pickle::Object;
using pickle::objectOf;
using pickle::stringOf;
using pickle::Value;

/// Formats a key as Python's `str` does. A key that is an object, such as a tensor, is named by its position.
std::string keyText(const Value& key, std::size_t position) {
    if (const auto* text = std::get_if<std::string_view>(&key))
        return std::string(text->substr(0, limits::kMemberNameBytes + 1));
    if (const auto* integer = std::get_if<Index>(&key)) return std::to_string(*integer);
    if (const auto* real = std::get_if<double>(&key)) return Scalar(*real).text();
    if (const auto* flag = std::get_if<bool>(&key)) return *flag ? "True" : "False";
    if (std::holds_alternative<pickle::None>(key)) return "None";

    constexpr std::size_t kMaxItems = 16;
    const Object& tuple = objectOf(key);
    if (tuple.kind != Object::Kind::Sequence || tuple.items.empty() || tuple.items.size() > kMaxItems)
        return std::to_string(position);
    std::vector<std::string> items;
    for (const Value& item : tuple.items) {
        if (std::holds_alternative<Object*>(item)) return std::to_string(position);
        const std::string text = keyText(item, position);
        items.push_back(std::holds_alternative<std::string_view>(item) ? "'" + text + "'" : text);
    }
    return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

/// Whether it is an attribute of a module whose entries stand under the module's own name.
bool isPartOfModule(std::string_view attribute) {
    return attribute == "_parameters" || attribute == "_buffers" || attribute == "_modules";
}

class Search {
public:
    Search(const RunControl& control, const TensorVisitor& visit) : control_(control), visit_(visit) {}

    Status search(const Object& object) {
        TRY(step());
        if (closed_.contains(&object)) return {};
        TRY(checkLimit("levels of nesting", ++depth_, limits::kNesting));
        closed_.insert(&object);
        const Index foundBefore = found_;
        const bool isRepeatable = TRY(searchContent(object));
        if (isRepeatable && found_ > foundBefore) closed_.erase(&object);
        --depth_;
        return {};
    }

private:
    /// One step on the way to a tensor. It becomes text only if a tensor is found.
    struct Key {
        Value value;
        std::size_t position = 0;
    };

    /// Returns whether the object is to be searched again if another name leads to it.
    Result<bool> searchContent(const Object& object) {
        const auto repeatable = [] { return true; };
        if (object.kind == Object::Kind::Set || object.kind == Object::Kind::Global) return false;
        const Object& callee = objectOf(object.callee);
        const Object& arguments = objectOf(object.arguments);
        const std::string_view module = callee.module();
        const std::string_view name = callee.name();
        if (object.kind == Object::Kind::Persistent)
            return stringOf(arguments.item(0)) == "storage" ? report(object).map(repeatable) : false;
        if (module == "torch._tensor" || module == "torch.tensor") return searchSubclass(arguments).map(repeatable);
        // Before version 0.4, a parameter's state began with its tensor, and a tensor's state could be its layout.
        const Object& state = objectOf(object.state);
        if ((module == "torch.nn.parameter" || module == "torch.autograd.variable") && !state.items.empty())
            return search(objectOf(state.item(0))).map(repeatable);
        if ((module == "torch" || module == "torch.cuda") && name.ends_with("Tensor") && state.items.size() == 4)
            return searchCall(rebuildTensor_, state).map(repeatable);
        if ((module == "torch._utils" && name.starts_with("_rebuild_parameter")) ||
            (module == "torch._utils" && name == "_rebuild_device_tensor_from_cpu_tensor") ||
            module == "torch.nn.parameter" || module == "torch.return_types")
            return search(objectOf(arguments.item(0))).map(repeatable);
        if (module.starts_with("torch.") && name.starts_with("_rebuild_")) return report(object).map(repeatable);

        // A named tuple has its items as its arguments, and so has the OrderedDict of Python 2, as a list of pairs.
        TRY(searchItems(object.kind == Object::Kind::Instance && object.items.empty() ? arguments : object));
        if (module == "collections" && name == "OrderedDict") {
            for (const Value& pair : objectOf(arguments.item(0)).items)
                TRY(searchUnder({objectOf(pair).item(0)}, objectOf(pair).item(1)));
        }
        TRY(searchEntries(object, false));
        const bool isModule = TRY(searchAttributes(state));
        return isModule || object.state == nullptr || !object.entries.empty();
    }

    /// The arguments of `_rebuild_from_type` are a function, the subclass, that function's arguments, and attributes.
    Status searchSubclass(const Object& arguments) {
        const Object& rebuild = objectOf(arguments.item(0));
        const Index foundBefore = found_;
        // Such a subclass has no values but those of its attributes.
        if (rebuild.name() == "_rebuild_wrapper_subclass") TRY(searchAttributes(objectOf(arguments.item(3))));
        if (found_ > foundBefore) return {};
        return searchCall(rebuild, objectOf(arguments.item(2)));
    }

    /// Searches a call that the pickle only implies.
    Status searchCall(const Object& callee, const Object& arguments) {
        return search(
            calls_.emplace_back(Object{.kind = Object::Kind::Call, .callee = &callee, .arguments = &arguments}));
    }

    /// Searches an object's state, and returns whether it is that of a module. A class with slots saves a pair of
    /// dicts.
    Result<bool> searchAttributes(const Object& state) {
        if (state.kind == Object::Kind::Sequence && state.items.size() == 2 &&
            objectOf(state.item(1)).kind == Object::Kind::Dict && objectOf(state.item(0)).items.empty()) {
            for (const Value& half : state.items) TRY(search(objectOf(half)));
            return false;
        }
        TRY(step(std::ssize(state.entries)));
        const bool isModule = std::holds_alternative<Object*>(state.entry("_modules"));
        TRY(isModule ? searchEntries(state, true) : search(state));
        return isModule;
    }

    Status searchItems(const Object& object) {
        for (std::size_t k = 0; k < object.items.size(); ++k)
            TRY(searchUnder({static_cast<Index>(k)}, object.items[k]));
        return {};
    }

    Status searchEntries(const Object& object, bool areOfModule) {
        for (std::size_t k = 0; k < object.entries.size(); ++k) {
            const auto& [key, value] = object.entries[k];
            TRY(areOfModule && isPartOfModule(stringOf(key)) ? search(objectOf(value)) : searchUnder({key, k}, value));
        }
        return {};
    }

    Status searchUnder(const Key& key, const Value& value) {
        if (!std::holds_alternative<Object*>(value)) return step();
        path_.push_back(key);
        TRY(search(objectOf(value)));
        path_.pop_back();
        return {};
    }

    Status report(const Object& tensor) {
        TRY(checkLimit("tensors", ++found_, limits::kMembers));
        std::string name;
        for (const Key& key : path_) {
            name += (name.empty() ? "" : ".") + keyText(key.value, key.position);
            TRY(checkLimit("bytes in a name", std::ssize(name), limits::kMemberNameBytes));
        }
        TRY(step(std::ssize(path_)));
        TRY(checkLimit("bytes of names", nameBytes_ += std::ssize(name), limits::kJsonHeaderBytes));
        return visit_(name, tensor);
    }

    /// Bounds the work, which a pickle that refers to the same objects again and again can multiply.
    Status step(Index steps = 1) {
        TRY(checkLimit("steps through a pickle", steps_ += steps, limits::kHeaderValues));
        return control_.check();
    }

    const RunControl& control_;
    const TensorVisitor& visit_;
    std::vector<Key> path_;
    /// The objects that are being searched, and those that are not to be searched again.
    std::unordered_set<const Object*> closed_;
    std::deque<Object> calls_;
    const Object rebuildTensor_{Object::Kind::Global,
                                {std::string_view("torch._utils"), std::string_view("_rebuild_tensor")}};
    Index depth_ = 0;
    Index found_ = 0;
    Index steps_ = 0;
    Index nameBytes_ = 0;
};

}  // namespace

Status visitTensors(const Value& root, const RunControl& control, const TensorVisitor& visit) {
    return Search(control, visit).search(objectOf(root));
}

}  // namespace stridescope::io::pytorch
