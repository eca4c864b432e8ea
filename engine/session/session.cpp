#include "engine/session/session.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "engine/core/limits.h"
#include "engine/core/out_of_memory.h"
#include "engine/core/utf8.h"
#include "engine/io/json_walk.h"
#include "engine/io/readers.h"
#include "engine/io/text_encoding.h"
#include "engine/platform/mapped_file.h"
#include "engine/platform/replace_file.h"
#include "engine/session/relocation.h"
#include "engine/session/session_pack.h"
#include "engine/syntax/dialect_hint.h"
#include "engine/syntax/line_splitting.h"

namespace stridescope {
namespace {

using Json = nlohmann::json;
using SessionJson = nlohmann::ordered_json;

constexpr std::string_view kSessionFormat = "stridescope-session";
constexpr int kFirstVersionWithDialects = 2;
constexpr Index kMaxSessionValues = 2'000'000;
constexpr Index kMaxSessionEntries = 1'000;
constexpr Index kMaxSessionTextBytes = Index{128} << 10;

constexpr std::array<std::pair<const char*, double Prices::*>, 4> kPriceKeys{{
    {"ns_per_byte", &Prices::nsPerByte},
    {"ns_per_operation", &Prices::nsPerOperation},
    {"grain_ns", &Prices::grainNs},
    {"wake_up_ns", &Prices::wakeUpNs},
}};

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

/// Returns a session's format version, or nothing if the text is no session. It reads no further than it must.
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

/// Checks that the text is valid JSON, a session of a known version, and within the limits of docs/session-format.md.
/// It builds no tree, so that an untrusted file cannot make it expensive.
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

Result<std::vector<Line>> numbered(std::vector<std::string> texts) {
    TRY(checkLimit("lines", std::ssize(texts), limits::kLines));
    std::vector<Line> lines;
    lines.reserve(texts.size());
    for (std::string& text : texts) lines.push_back({lines.size() + 1, std::move(text)});
    return lines;
}

/// Returns a member of a JSON object, which must be absent, null or pass the test.
Result<Json> memberOf(const Json& object, const char* key, bool (Json::*test)() const noexcept,
                      std::string_view expected) {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) return Json();
    if (((*found).*test)()) return *found;
    return fail(FailureKind::FileError, R"("{}" must be {}, but is {}.)", key, expected,
                utf8::shortened(found->dump(), 40));
}

Result<Settings> settingsOf(const Json& json, Index version) {
    Settings settings;
    if (version >= kFirstVersionWithDialects) {
        const Json name = TRY(memberOf(json, "dialect", &Json::is_string, "a string"));
        if (!name.is_null()) settings.dialect = TRY(parseDialect(name.get<std::string>()));
    }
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

/// Reads the records of the data files. A malformed one is dropped, which loses no more than a warning.
DataRecords recordsOf(const Json& list) {
    DataRecords records;
    for (const Json& json : list) {
        const auto member = [&](const char* key) { return json.is_object() ? json.value(key, Json()) : Json(); };
        if (!member("path").is_string() || !member("bytes").is_number_unsigned() || !member("digest").is_string())
            continue;
        io::Fingerprint print{.bytes = member("bytes").get<Index>(), .isFolder = member("folder") == true};
        const auto digest = member("digest").get<std::string>();
        if (std::from_chars(digest.data(), digest.data() + digest.size(), print.digest, 16).ec != std::errc()) continue;
        if (member("modified").is_number_integer()) print.modified = member("modified").get<Index>();
        records.emplace(member("path").get<std::string>(), print);
    }
    return records;
}

SessionJson jsonOfRecord(const std::string& path, const io::Fingerprint& print) {
    SessionJson json{{"path", path}, {"bytes", print.bytes}, {"digest", fmt::format("{:016x}", print.digest)}};
    if (print.modified) json["modified"] = *print.modified;
    if (print.isFolder) json["folder"] = true;
    return json;
}

Result<Session> sessionOf(std::string_view text) {
    TRY(checkSessionOutline(text));
    const Json json = Json::parse(text, nullptr, false);
    const Json lines = TRY(memberOf(json, "lines", &Json::is_array, "a list of strings"));
    if (lines.is_null() || !std::ranges::all_of(lines, &Json::is_string))
        return fail(FailureKind::FileError, R"("lines" must be a list of strings.)");

    Session session;
    session.worksheet.lines = TRY(numbered(lines.get<std::vector<std::string>>()));
    session.worksheet.settings =
        TRY(settingsOf(TRY(memberOf(json, "settings", &Json::is_object, "an object")), *sessionVersionOf(text)));
    if (const Json view = TRY(memberOf(json, "view", &Json::is_object, "an object")); !view.is_null())
        session.view = view.dump();
    if (const Json pages = TRY(memberOf(json, "pages", &Json::is_array, "a list")); !pages.is_null())
        session.pages = pages.dump();
    session.files = recordsOf(TRY(memberOf(json, "files", &Json::is_array, "a list")));
    return session;
}

Result<Session> worksheetOf(std::string_view text) {
    TRY(checkLimit("bytes", std::ssize(text), limits::kSessionBytes));
    if (io::isUtf16(text)) return io::utf8OfUtf16(text).and_then(worksheetOf);
    if (const std::size_t bad = std::min(utf8::firstInvalid(text), text.find('\0')); bad != std::string_view::npos) {
        return fail(FailureKind::FileError,
                    "Line {} is not UTF-8 text. A worksheet is saved as UTF-8; a tensor file is read with load(path).",
                    1 + std::ranges::count(text.substr(0, bad), '\n'));
    }
    // Before the lines are made, and with room for statements that span several.
    for (const char end : {'\n', '\r'})
        TRY(checkLimit("lines of text", std::ranges::count(text, end), 10 * limits::kLines));
    return Session{.worksheet = {TRY(numbered(splitIntoLines(text)))}, .isText = true};
}

Result<Session> placed(Result<Session> session, const std::filesystem::path& folder) {
    if (!session) return session;
    session->worksheet.folder = folder;
    return withViewPaths(*std::move(session), [origin = realFolder(folder)](const std::string& written) {
        return (origin / written).lexically_normal().string();
    });
}

Result<Session> sessionIn(const BufferPtr& file, const std::filesystem::path& path) {
    const std::string_view text = io::textOf(*file);
    if (beginsAsPack(text)) {
        Session session = TRY(
            sessionTextOfPack(file).and_then([&](const std::string& json) { return placed(sessionOf(json), path); }));
        session.worksheet = movedTo(std::move(session.worksheet), path.parent_path());
        return session;
    }
    const std::size_t first = text.substr(0, limits::kSessionBytes).find_first_not_of(" \t\r\n\xef\xbb\xbf");
    const bool isSession = path.extension() == kSessionExtension || path.extension() == kPackExtension ||
                           (first != std::string_view::npos && text[first] == '{');
    return placed(isSession ? sessionOf(text) : worksheetOf(text), path.parent_path());
}

}  // namespace

Result<Session> readSession(const std::filesystem::path& path) {
    const BufferPtr file = TRY(platform::mapFile(path));
    Result<Session> session = io::located(catchingOutOfMemory([&] { return sessionIn(file, path); }), path);
    TRY(file->checkIntact());
    return session;
}

Result<Session> parseSession(std::string_view json, const std::filesystem::path& path) {
    return io::located(placed(sessionOf(json), path.parent_path()), path);
}

Result<std::string> sessionText(const Session& session) {
    TRY(checkLimit("lines", std::ssize(session.worksheet.lines), limits::kLines));
    const Settings& settings = session.worksheet.settings;
    const bool hasDialect = settings.dialect != Dialect::Stridescope;
    SessionJson json{{"format", kSessionFormat},
                     {"version", hasDialect ? kFirstVersionWithDialects : 1},
                     {"lines", SessionJson::array()}};
    for (const Line& line : session.worksheet.lines) json["lines"].push_back(line.text);
    json["settings"] = {{"workers", settings.workers ? SessionJson(*settings.workers) : SessionJson()},
                        {"memory_limit", settings.memoryLimit ? SessionJson(*settings.memoryLimit) : SessionJson()},
                        {"across_images", settings.schedule.acrossImages}};
    for (const auto& [key, price] : kPriceKeys) json["settings"]["prices"][key] = settings.schedule.prices.*price;
    if (hasDialect) json["settings"]["dialect"] = nameOf(settings.dialect);
    json["view"] = SessionJson::parse(session.view);
    if (SessionJson pages = SessionJson::parse(session.pages); !pages.empty()) json["pages"] = std::move(pages);
    for (const auto& [path, print] : session.files) json["files"].push_back(jsonOfRecord(path, print));

    std::string text = json.dump(2, ' ', false, SessionJson::error_handler_t::replace) + "\n";
    // What could not be opened again must not replace what can.
    TRY(checkSessionOutline(text));
    return text;
}

Status writeSession(const Session& session, const std::filesystem::path& path) {
    TRY(checkNotNewer(path));
    if (isPack(path)) {
        return fail(
            FailureKind::FileError,
            "{} is an archive, whose data a plain session would wipe out. It is unchanged. Choose another name.",
            path.string());
    }
    return platform::replaceFileWith(path, TRY(io::located(sessionText(movedTo(session, path.parent_path())), path)));
}

Status checkNotNewer(const std::filesystem::path& path) {
    const BufferPtr file = platform::mapFile(path).value_or(nullptr);
    if (!file) return {};
    const std::string_view text = io::textOf(*file);
    const std::optional<Index> version =
        beginsAsPack(text) ? sessionVersionOf(sessionTextOfPack(file).value_or("")) : sessionVersionOf(text);
    if (version <= kSessionVersion) return {};
    return fail(FailureKind::FileError,
                "A newer Stridescope saved {}, in format version {}, so this one does not overwrite it. Choose another "
                "name.",
                path.string(), *version);
}

Dialect libraryUsedBy(const std::vector<Line>& lines) {
    Dialect used = Dialect::Stridescope;
    for (const Line& line : lines) {
        if (const Dialect library = libraryUsedIn(line.text); library != Dialect::Stridescope) used = library;
        if (used == Dialect::Torch) break;
    }
    return used;
}

bool isPlainSession(const std::filesystem::path& path) {
    const BufferPtr file = platform::mapFile(path).value_or(nullptr);
    return file && sessionVersionOf(io::textOf(*file));
}

bool isPack(const std::filesystem::path& path) {
    const BufferPtr file = platform::mapFile(path).value_or(nullptr);
    return file && beginsAsPack(io::textOf(*file));
}

}  // namespace stridescope
