#include "engine/worksheet/session.h"

#include <nlohmann/json.hpp>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/io/text_encoding.h"
#include "engine/platform/mapped_file.h"
#include "engine/platform/replace_file.h"
#include "engine/worksheet/relocation.h"

namespace stridescope {
namespace {

using SessionJson = nlohmann::ordered_json;

constexpr std::string_view kFormatName = "stridescope-session";
/// Copying and printing JSON recurse, so a file must not decide how deep.
constexpr int kDeepestJson = 64;

constexpr std::array<std::pair<const char*, double Prices::*>, 4> kPriceKeys{{
    {"ns_per_byte", &Prices::nsPerByte},
    {"ns_per_operation", &Prices::nsPerOperation},
    {"grain_ns", &Prices::grainNs},
    {"wake_up_ns", &Prices::wakeUpNs},
}};

Result<nlohmann::json> parsedJson(std::string_view text) {
    int deepest = 0;
    try {
        nlohmann::json json =
            nlohmann::json::parse(text, [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
                deepest = std::max(deepest, depth);
                return depth <= kDeepestJson;
            });
        TRY(checkLimit("levels of JSON", deepest, kDeepestJson));
        return json;
    } catch (const nlohmann::json::exception& error) {
        const std::string_view reason = error.what();
        return fail(FailureKind::FileError, "It is not whole, valid JSON: {}",
                    utf8::shortened(reason.substr(reason.find(']') + 2), 200));
    }
}

Failed naming(const std::filesystem::path& path, Failure failure) {
    failure.message = fmt::format("{}: {}", path.string(), failure.message);
    return Failed(std::move(failure));
}

Result<std::vector<Line>> numbered(std::vector<std::string> texts) {
    TRY(checkLimit("lines", std::ssize(texts), limits::kLines));
    std::vector<Line> lines;
    lines.reserve(texts.size());
    for (std::string& text : texts) lines.push_back({lines.size() + 1, std::move(text)});
    return lines;
}

/// The member, which must be absent, null or pass the test.
Result<nlohmann::json> memberOf(const nlohmann::json& object, const char* key,
                                bool (nlohmann::json::*test)() const noexcept, std::string_view expected) {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) return nlohmann::json();
    if (((*found).*test)()) return *found;
    return fail(FailureKind::FileError, R"("{}" must be {}, but is {}.)", key, expected,
                utf8::shortened(found->dump(), 40));
}

Result<Settings> settingsOf(const nlohmann::json& json) {
    using Json = nlohmann::json;
    Settings settings;
    if (const Json workers = TRY(memberOf(json, "workers", &Json::is_number_integer, "an integer"));
        !workers.is_null()) {
        TRY(checkWorkers(workers.get<Index>()));
        settings.workers = workers.get<int>();
    }
    if (const Json limit = TRY(memberOf(json, "memory_limit", &Json::is_number_integer, "an integer"));
        !limit.is_null())
        settings.memoryLimit = limit.get<Index>();
    settings.schedule.acrossImages = TRY(memberOf(json, "across_images", &Json::is_boolean, "true or false")) == true;
    const Json prices = TRY(memberOf(json, "prices", &Json::is_object, "an object"));
    for (const auto& [key, price] : kPriceKeys) {
        if (const Json given = TRY(memberOf(prices, key, &Json::is_number, "a number")); !given.is_null())
            settings.schedule.prices.*price = given.get<double>();
    }
    TRY(settings.check());
    return settings;
}

Result<Session> sessionOf(std::string_view text, const std::filesystem::path& folder) {
    using Json = nlohmann::json;
    Json json = TRY(parsedJson(text));
    if (!json.is_object() || json.value("format", Json()) != kFormatName) {
        return fail(FailureKind::FileError, R"(It is not a session: it lacks "format": "{}".)", kFormatName);
    }
    const Json version = TRY(memberOf(json, "version", &Json::is_number_unsigned, "a positive integer"));
    if (version.is_null() || version == 0) return fail(FailureKind::FileError, "It has no format version.");
    if (version > kSessionVersion) {
        return fail(FailureKind::FileError,
                    "A newer Stridescope saved it, in format version {}; this one reads up to version {}.",
                    version.dump(), kSessionVersion);
    }
    const Json lines = TRY(memberOf(json, "lines", &Json::is_array, "a list of strings"));
    if (lines.is_null() || !std::ranges::all_of(lines, &Json::is_string))
        return fail(FailureKind::FileError, R"("lines" must be a list of strings.)");

    for (const char* part : {"view", "pages"}) makeFilesAbsolute(json[part], folder);
    Session session;
    session.worksheet.lines = TRY(numbered(lines.get<std::vector<std::string>>()));
    session.worksheet.settings = TRY(settingsOf(TRY(memberOf(json, "settings", &Json::is_object, "an object"))));
    if (const Json view = TRY(memberOf(json, "view", &Json::is_object, "an object")); !view.is_null())
        session.view = view.dump();
    if (const Json pages = TRY(memberOf(json, "pages", &Json::is_array, "a list")); !pages.is_null())
        session.pages = pages.dump();
    return session;
}

Result<Session> worksheetOf(std::string_view text) {
    if (io::isUtf16(text)) return io::utf8OfUtf16(text).and_then(worksheetOf);
    if (const std::size_t bad = std::min(utf8::firstInvalid(text), text.find('\0')); bad != std::string_view::npos) {
        return fail(FailureKind::FileError,
                    "Line {} is not UTF-8 text. A worksheet is saved as UTF-8; a tensor file is read with load(path).",
                    1 + std::ranges::count(text.substr(0, bad), '\n'));
    }
    // Before the lines are made, and with room for statements that span several.
    TRY(checkLimit("lines of text", std::ranges::count(text, '\n'), 10 * limits::kLines));
    return Session{{TRY(numbered(splitIntoLines(text)))}};
}

Result<Session> placed(Result<Session> session, const std::filesystem::path& path) {
    if (!session) return naming(path, session.error());
    session->worksheet.folder = path.parent_path();
    return session;
}

}  // namespace

Result<Session> readSession(const std::filesystem::path& path) {
    const BufferPtr file = TRY(platform::mapFile(path));
    const std::string_view text(reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size());
    if (const Status size = checkLimit("bytes", std::ssize(text), limits::kSessionBytes); !size)
        return naming(path, size.error());
    const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    const bool isSession =
        path.extension() == kSessionExtension || (first != std::string_view::npos && text[first] == '{');
    return placed(isSession ? sessionOf(text, path.parent_path()) : worksheetOf(text), path);
}

Result<Session> parseSession(std::string_view json, const std::filesystem::path& path) {
    return placed(sessionOf(json, path.parent_path()), path);
}

Status writeSession(const Session& session, const std::filesystem::path& path) {
    const Settings& settings = session.worksheet.settings;
    SessionJson json{{"format", kFormatName}, {"version", kSessionVersion}, {"lines", SessionJson::array()}};
    for (const Line& line : movedTo(session.worksheet, path.parent_path()).lines) json["lines"].push_back(line.text);
    json["settings"] = {{"workers", settings.workers ? SessionJson(*settings.workers) : SessionJson()},
                        {"memory_limit", settings.memoryLimit ? SessionJson(*settings.memoryLimit) : SessionJson()},
                        {"across_images", settings.schedule.acrossImages}};
    for (const auto& [key, price] : kPriceKeys) json["settings"]["prices"][key] = settings.schedule.prices.*price;
    json["view"] = SessionJson::parse(session.view);
    if (SessionJson pages = SessionJson::parse(session.pages); !pages.empty()) json["pages"] = std::move(pages);
    makeFilesRelative(json, path.parent_path());

    const std::string text = json.dump(2, ' ', false, SessionJson::error_handler_t::replace) + "\n";
    // What could not be opened again must not replace what can.
    const Status opens = checkLimit("lines", std::ssize(session.worksheet.lines), limits::kLines).and_then([&] {
        return checkLimit("bytes", std::ssize(text), limits::kSessionBytes);
    });
    if (!opens) return naming(path, opens.error());
    return platform::replaceFile(path, [&](std::FILE* file) {
        std::fwrite(text.data(), 1, text.size(), file);
        return Status();
    });
}

}  // namespace stridescope
