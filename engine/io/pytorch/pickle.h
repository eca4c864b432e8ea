#pragma once

#include <deque>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/io/byte_cursor.h"

/// Python's pickles, parsed as data. A call that a pickle asks for is only recorded, and never made.
namespace stridescope::io::pickle {

struct Object;

/// An integer of more than 64 bits, or the class that an extension code stands for.
struct Opaque {};
struct None {};

/// A string or a bytes object points into the pickle.
using Value = std::variant<None, Opaque, bool, Index, double, std::string_view, Object*>;

/// A value with an identity. Objects may refer to one another any number of times, also in cycles.
struct Object {
    enum class Kind {
        /// A tuple or a list.
        Sequence,
        Dict,
        Set,
        /// A class or a function. Its items are its module and its name.
        Global,
        /// What `callee(*arguments)` would return.
        Call,
        /// What `callee.__new__(callee, *arguments)` would return.
        Instance,
        /// Something that lies outside the pickle. Its `arguments` identify it.
        Persistent,
    };

    Kind kind = Kind::Sequence;
    /// What was appended to it and what was stored under keys. Subclasses of list and dict have these too.
    std::vector<Value> items;
    std::vector<std::pair<Value, Value>> entries;
    const Object* callee = nullptr;
    const Object* arguments = nullptr;
    /// What `__setstate__` would be given: usually a dict of attributes.
    const Object* state = nullptr;

    /// The module and the name of a Global. Empty for any other object.
    std::string_view module() const;
    std::string_view name() const;
    /// Returns None if there is no such item or entry.
    Value item(std::size_t position) const { return position < items.size() ? items[position] : Value(); }
    Value entry(std::string_view key) const;
};

/// These return an empty sequence, or an empty string, for a value of another type.
const Object& objectOf(const Value& value);
const Object& objectOf(const Object* object);
std::string_view stringOf(const Value& value);

/// Parses the pickle at the cursor, of protocol 1 to 5, and leaves the cursor behind it. Its objects are added to
/// `objects`. Messages give the cause only.
Result<Value> parse(ByteCursor& cursor, std::deque<Object>& objects, const RunControl& control);

}  // namespace stridescope::io::pickle
