#include "engine/session/session_outline.h"

#include "engine/core/limits.h"
#include "engine/io/json_walk.h"
#include "engine/session/session.h"

namespace stridescope {
namespace {

constexpr Index kMaxSessionValues = 2'000'000;
constexpr Index kMaxSessionEntries = 1'000;
constexpr Index kMaxSessionTextBytes = Index{128} << 10;

Status checkSessionLimits(std::string_view json) {
    TRY(checkLimit("bytes", std::ssize(json), limits::kSessionBytes));
    Index values = 0;
    std::vector<Index> entriesAtDepth;
    return io::walkJson(json, [&](const io::JsonValue& value) -> Status {
        TRY(checkLimit("values of JSON", ++values, kMaxSessionValues));
        entriesAtDepth.resize(value.keys.size());
        if (value.keys.empty()) return {};
        const Index entries = ++entriesAtDepth.back();
        const bool isListed = value.keys.size() == 2 && value.keys[1].empty();
        // A line that is too long fails alone.
        if (isListed && value.keys[0] == "lines") return {};
        if (!isListed || value.keys[0] != "files")
            TRY(checkLimit("entries in a list or an object", entries, kMaxSessionEntries));
        const bool quotesALine = value.keys.back() == "source";
        return checkLimit("bytes in a string", std::ssize(value.text),
                          quotesALine ? limits::kSessionBytes : kMaxSessionTextBytes);
    });
}

}  // namespace

std::optional<Index> sessionVersionOf(std::string_view json) {
    bool isSession = false;
    std::optional<Index> version;
    std::ignore = io::walkJson(json, [&](const io::JsonValue& value) -> Status {
        if (value.keys.size() != 1) return {};
        if (value.keys[0] == "format") isSession = value.text == kSessionFormat;
        if (value.keys[0] == "version") version = value.count;
        return isSession && version ? Status(Failed(Failure())) : Status();
    });
    return isSession ? std::optional(version.value_or(0)) : std::nullopt;
}

Status checkSessionOutline(std::string_view json) {
    const std::optional<Index> version = sessionVersionOf(json.substr(0, limits::kSessionBytes));
    if (version > kSessionVersion) {
        return fail(FailureKind::FileError,
                    "A newer Stridescope saved it, in format version {}; this one reads up to version {}. Update "
                    "Stridescope to open it.",
                    *version, kSessionVersion);
    }
    TRY(checkSessionLimits(json));
    if (!version)
        return fail(FailureKind::FileError, R"(It is not a session: it lacks "format": "{}".)", kSessionFormat);
    if (*version == 0) return fail(FailureKind::FileError, R"(Its "version" must be a positive integer.)");
    return {};
}

}  // namespace stridescope
