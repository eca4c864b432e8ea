#include "engine/io/json_walk.h"

#include <nlohmann/json.hpp>

#include "engine/core/limits.h"
#include "engine/core/text.h"

namespace stridescope::io {
namespace {

class JsonWalker final : public nlohmann::json::json_sax_t {
public:
    explicit JsonWalker(const std::function<Status(const JsonValue&)>& visit) : visit_(visit) {}

    const Status& outcome() const { return outcome_; }

    bool null() override { return meet(Kind::Other); }
    bool boolean(bool) override { return meet(Kind::Other); }
    bool number_integer(number_integer_t) override { return meet(Kind::Other); }
    bool number_float(number_float_t, const string_t&) override { return meet(Kind::Other); }
    bool binary(binary_t&) override { return meet(Kind::Other); }
    bool string(string_t& text) override { return meet(Kind::String, text); }
    bool number_unsigned(number_unsigned_t number) override {
        return number > kLargestIndex ? meet(Kind::Other) : meet(Kind::Count, {}, static_cast<Index>(number));
    }

    bool start_object(std::size_t) override { return enter(Kind::Object); }
    bool start_array(std::size_t) override { return enter(Kind::Array); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }
    bool key(string_t& text) override {
        keys_.back() = text;
        return true;
    }

    bool parse_error(std::size_t position, const std::string&, const nlohmann::json::exception&) override {
        outcome_ = fail(FailureKind::FileError, "Its JSON is malformed or cut short, {} bytes in.",
                        groupedText(static_cast<Index>(position)));
        return false;
    }

private:
    using Kind = JsonValue::Kind;

    bool meet(Kind kind, std::string_view text = {}, Index count = 0) {
        outcome_ = visit_({kind, keys_, text, count});
        return outcome_.has_value();
    }

    bool enter(Kind kind) {
        if (!meet(kind)) return false;
        keys_.emplace_back();
        outcome_ = checkLimit("levels of nesting", std::ssize(keys_), limits::kHeaderNesting);
        return outcome_.has_value();
    }

    bool leave() {
        keys_.pop_back();
        return true;
    }

    const std::function<Status(const JsonValue&)>& visit_;
    std::vector<std::string> keys_;
    Status outcome_;
};

}  // namespace

Status walkJson(std::string_view text, const std::function<Status(const JsonValue&)>& visit) {
    if (text.empty()) return fail(FailureKind::FileError, "Its JSON is empty, as after a write that failed.");
    JsonWalker walker(visit);
    nlohmann::json::sax_parse(text, &walker);
    return walker.outcome();
}

}  // namespace stridescope::io
