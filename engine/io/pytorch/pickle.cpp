#include "engine/io/pytorch/pickle.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "engine/core/limits.h"
#include "engine/core/text.h"

namespace stridescope::io::pickle {
namespace {

/// The instructions, under the names that Python's pickletools gives them.
// clang-format off
enum class Opcode : std::uint8_t {
    Mark = '(', EmptyTuple = ')', Stop = '.', Pop = '0', PopMark = '1', Dup = '2', BinBytes = 'B', ShortBinBytes = 'C',
    BinFloat = 'G', Int = 'I', BinInt = 'J', BinInt1 = 'K', Long = 'L', BinInt2 = 'M', None = 'N', BinPersId = 'Q',
    Reduce = 'R', BinString = 'T', ShortBinString = 'U', BinUnicode = 'X', EmptyList = ']', Append = 'a', Build = 'b',
    Global = 'c', Dict = 'd', Appends = 'e', BinGet = 'h', LongBinGet = 'j', List = 'l', Obj = 'o', BinPut = 'q',
    LongBinPut = 'r', SetItem = 's', Tuple = 't', SetItems = 'u', EmptyDict = '}',
    Proto = 0x80, NewObj, Ext1, Ext2, Ext4, Tuple1, Tuple2, Tuple3, NewTrue, NewFalse, Long1, Long4, ShortBinUnicode,
    BinUnicode8, BinBytes8, EmptySet, AddItems, FrozenSet, NewObjEx, StackGlobal, Memoize, Frame, ByteArray8,
};
// clang-format on

/// Decodes two's complement, least significant byte first.
Value integerOfBytes(std::string_view bytes) {
    if (bytes.size() > sizeof(Index)) return Opaque();
    std::uint64_t bits = !bytes.empty() && (bytes.back() & 0x80) != 0 ? ~std::uint64_t{0} : 0;
    for (std::size_t k = bytes.size(); k > 0; --k) bits = bits << 8 | static_cast<std::uint8_t>(bytes[k - 1]);
    return static_cast<Index>(bits);
}

/// Protocol 1 writes bools and large integers as text.
Value integerOfText(std::string_view text) {
    if (text == "00" || text == "01") return text == "01";
    Index integer = 0;
    const bool fits = std::from_chars(text.data(), text.data() + text.size(), integer).ec == std::errc();
    return fits ? Value(integer) : Opaque();
}

/// The stack machine that a pickle is a program for.
class Machine {
public:
    Machine(ByteCursor& cursor, std::deque<Object>& objects) : cursor_(cursor), objects_(objects) {}

    Result<Value> run(const RunControl& control) {
        for (;; ++instructions_) {
            TRY(control.check());
            TRY(checkLimit("instructions in a pickle", instructions_ + 1, limits::kHeaderValues));
            TRY(checkLimit("objects in a pickle", std::ssize(objects_), limits::kPickleObjects));
            start_ = cursor_.position();
            const auto opcode = TRY(cursor_.number<Opcode>());
            if (opcode == Opcode::Stop) return pop();
            TRY(execute(opcode));
        }
    }

private:
    using Kind = Object::Kind;

    Status execute(Opcode opcode) {
        using enum Opcode;
        switch (opcode) {
            case Proto: return TRY(cursor_.number<std::uint8_t>()) <= 5 ? Status() : damaged("no protocol is above 5");
            case Frame: return discard(cursor_.take(8));
            case Mark: marks_.push_back(stack_.size()); return {};
            case Pop: return floor() == stack_.size() ? discard(popToMark()) : discard(pop());
            case PopMark: return discard(popToMark());
            case Dup: return push(TRY(top()));

            case BinPut: return remember(TRY(cursor_.number<std::uint8_t>()));
            case LongBinPut: return remember(TRY(cursor_.number<std::uint32_t>()));
            case Memoize: return remember(std::ssize(memo_));
            case BinGet: return recall(TRY(cursor_.number<std::uint8_t>()));
            case LongBinGet: return recall(TRY(cursor_.number<std::uint32_t>()));

            case Append: return append(TRY(popMany(1)));
            case Appends:
            case AddItems: return append(TRY(popToMark()));
            case SetItem: return store(TRY(popMany(2)));
            case SetItems: return store(TRY(popToMark()));
            case Dict: {
                const std::vector<Value> flat = TRY(popToMark());
                stack_.emplace_back(make({Kind::Dict}));
                return store(flat);
            }
            case Build: {
                const Value state = TRY(pop());
                TRY(topObject())->state = &objectOf(state);
                return {};
            }
            default: return push(TRY(valueMadeBy(opcode)));
        }
    }

    /// Executes an instruction whose only effect is a new value.
    Result<Value> valueMadeBy(Opcode opcode) {
        using enum Opcode;
        switch (opcode) {
            case None: return Value();
            case NewTrue: return Value(true);
            case NewFalse: return Value(false);
            case BinInt1: return Index{TRY(cursor_.number<std::uint8_t>())};
            case BinInt2: return Index{TRY(cursor_.number<std::uint16_t>())};
            case BinInt: return Index{TRY(cursor_.number<std::int32_t>())};
            case Long1: return integerOfBytes(TRY(cursor_.string<std::uint8_t>()));
            case Long4: return integerOfBytes(TRY(cursor_.string<std::uint32_t>()));
            case Int:
            case Long: return integerOfText(TRY(line()));
            case BinFloat: return TRY(cursor_.number<double>(true));

            case ShortBinString:
            case ShortBinBytes:
            case ShortBinUnicode: return TRY(cursor_.string<std::uint8_t>());
            case BinString:
            case BinBytes:
            case BinUnicode: return TRY(cursor_.string<std::uint32_t>());
            case BinUnicode8:
            case BinBytes8:
            case ByteArray8: return TRY(cursor_.string<std::uint64_t>());

            case EmptyTuple:
            case EmptyList: return make({Kind::Sequence});
            case EmptyDict: return make({Kind::Dict});
            case EmptySet: return make({Kind::Set});
            case Tuple1: return make({Kind::Sequence, TRY(popMany(1))});
            case Tuple2: return make({Kind::Sequence, TRY(popMany(2))});
            case Tuple3: return make({Kind::Sequence, TRY(popMany(3))});
            case Tuple:
            case List: return make({Kind::Sequence, TRY(popToMark())});
            case FrozenSet: return make({Kind::Set, TRY(popToMark())});

            case Global: {
                const std::string_view module = TRY(line());
                const std::string_view name = TRY(line());
                return make({Kind::Global, {module, name}});
            }
            case StackGlobal: return make({Kind::Global, TRY(popMany(2))});
            case Ext1: TRY(cursor_.take(1)); return Opaque();
            case Ext2: TRY(cursor_.take(2)); return Opaque();
            case Ext4: TRY(cursor_.take(4)); return Opaque();

            case Reduce: return recorded(Kind::Call, TRY(popMany(2)));
            case NewObj: return recorded(Kind::Instance, TRY(popMany(2)));
            case NewObjEx: return recorded(Kind::Instance, TRY(popMany(3)));
            case Obj: TRY(popToMark()); return make({Kind::Instance});
            case BinPersId: return recorded(Kind::Persistent, {Value(), TRY(pop())});
            default: return damaged(fmt::format("{:#04x} is no instruction that is read", static_cast<int>(opcode)));
        }
    }

    Failed damaged(std::string_view cause) const {
        return fail(FailureKind::FileError, "Its pickle is damaged at byte {}: {}.", groupedText(start_), cause);
    }

    template <typename T>
    static Status discard(const Result<T>& result) {
        return result ? Status() : Failed(result.error());
    }

    Result<std::string_view> line() {
        const std::size_t length = std::min(cursor_.rest().find('\n'), cursor_.rest().size());
        return TRY(cursor_.take(length + 1)).substr(0, length);
    }

    Object* make(Object object) { return &objects_.emplace_back(std::move(object)); }

    /// Records a call, from its callee and its arguments.
    Object* recorded(Kind kind, const std::vector<Value>& parts) {
        return make({.kind = kind, .callee = &objectOf(parts[0]), .arguments = &objectOf(parts[1])});
    }

    /// How much of the stack lies under the latest mark, and so out of reach.
    std::size_t floor() const { return marks_.empty() ? 0 : marks_.back(); }

    Status push(const Value& value) {
        stack_.push_back(value);
        return {};
    }

    Result<Value> top() const {
        if (stack_.size() == floor()) return damaged("a value is missing");
        return stack_.back();
    }

    Result<Object*> topObject() const {
        const Value value = TRY(top());
        if (!std::holds_alternative<Object*>(value)) return damaged("it changes a value that cannot change");
        return std::get<Object*>(value);
    }

    Result<Value> pop() {
        const Value value = TRY(top());
        stack_.pop_back();
        return value;
    }

    Result<std::vector<Value>> popMany(std::size_t count) {
        if (stack_.size() - floor() < count) return damaged("a value is missing");
        std::vector<Value> values(stack_.end() - static_cast<Index>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return values;
    }

    Result<std::vector<Value>> popToMark() {
        if (marks_.empty()) return damaged("a mark is missing");
        Result<std::vector<Value>> values = popMany(stack_.size() - floor());
        marks_.pop_back();
        return values;
    }

    Status append(const std::vector<Value>& values) {
        std::vector<Value>& items = TRY(topObject())->items;
        items.insert(items.end(), values.begin(), values.end());
        return {};
    }

    /// Takes keys and values in turn.
    Status store(const std::vector<Value>& flat) {
        if (flat.size() % 2 != 0) return damaged("a key has no value");
        Object* const dict = TRY(topObject());
        for (std::size_t k = 0; k < flat.size(); k += 2) dict->entries.emplace_back(flat[k], flat[k + 1]);
        return {};
    }

    /// Python numbers what it remembers one by one, so the memo need never be much longer than the pickle so far.
    Status remember(Index slot) {
        if (slot > instructions_ + 255) return damaged(fmt::format("it skips to the number {}", groupedText(slot)));
        if (slot >= std::ssize(memo_)) memo_.resize(slot + 1);
        memo_[slot] = TRY(top());
        return {};
    }

    Status recall(Index slot) {
        const std::optional<Value> value = slot < std::ssize(memo_) ? memo_[slot] : std::nullopt;
        if (!value) return damaged("it refers to a value that it never had");
        return push(*value);
    }

    ByteCursor& cursor_;
    std::deque<Object>& objects_;
    std::vector<Value> stack_;
    std::vector<std::size_t> marks_;
    std::vector<std::optional<Value>> memo_;
    Index instructions_ = 0;
    /// Where the current instruction begins.
    Index start_ = 0;
};

}  // namespace

std::string_view Object::module() const {
    return kind == Kind::Global ? stringOf(item(0)) : std::string_view();
}

std::string_view Object::name() const {
    return kind == Kind::Global ? stringOf(item(1)) : std::string_view();
}

Value Object::entry(std::string_view key) const {
    const auto found = std::ranges::find(entries, key, [](const auto& entry) { return stringOf(entry.first); });
    return found == entries.end() ? Value() : found->second;
}

const Object& objectOf(const Object* object) {
    static const Object kEmpty;
    return object != nullptr ? *object : kEmpty;
}

const Object& objectOf(const Value& value) {
    return objectOf(std::holds_alternative<Object*>(value) ? std::get<Object*>(value) : nullptr);
}

std::string_view stringOf(const Value& value) {
    return std::holds_alternative<std::string_view>(value) ? std::get<std::string_view>(value) : std::string_view();
}

Result<Value> parse(ByteCursor& cursor, std::deque<Object>& objects, const RunControl& control) {
    return Machine(cursor, objects).run(control);
}

}  // namespace stridescope::io::pickle
