#include <algorithm>
#include <array>
#include <sstream>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/core/text.h"
#include "engine/execution/executor.h"
#include "engine/statistics/member_statistics.h"

namespace stridescope::cli {
namespace {

struct ListedMember {
    const io::Member& member;
    std::optional<Statistics> statistics;
    /// The member's own, or what reading its values met.
    std::optional<Failure> failure;
};

Json jsonOfMember(const ListedMember& listed) {
    const io::Member& member = listed.member;
    Json json{{"name", member.name}};
    if (!member.failure)
        json.update({{"dtype", nameOf(member.dtype)}, {"shape", member.shape}, {"bytes", member.bytes()}});
    if (!member.storedType.empty()) json["stored_type"] = member.storedType;
    if (member.storedBytes) json["stored_bytes"] = *member.storedBytes;
    if (member.tie) json[member.tie->isSameView ? "tied_to" : "shares_storage_with"] = member.tie->member;
    if (!member.assumption.empty()) json["assumption"] = member.assumption;
    if (listed.failure) json["error"] = jsonOf(*listed.failure);
    if (const std::optional<Statistics>& found = listed.statistics) {
        const auto orNull = [](const auto& value) { return value ? jsonOf(Scalar(*value)) : Json(); };
        const auto asNumber = [&](const std::optional<Scalar>& extreme) {
            return extreme && extreme->dtype() == DType::Bool ? jsonOf(extreme->as(DType::Int64)) : orNull(extreme);
        };
        json.update({{"min", asNumber(found->minimum)},
                     {"max", asNumber(found->maximum)},
                     {"mean", orNull(found->mean)},
                     {"std", orNull(found->deviation)},
                     {"nan", found->nans},
                     {"inf", found->infinities()},
                     {"+inf", found->positiveInfinities},
                     {"-inf", found->negativeInfinities},
                     {"zeros", found->zeros}});
    }
    return json;
}

std::vector<std::string> rowOfMember(const ListedMember& listed) {
    const io::Member& member = listed.member;
    if (member.failure) return {member.name, std::string(nameOf(member.failure->kind))};
    std::vector<std::string> row{member.name, member.typeText(), tupleText(member.shape),
                                 bytesText(member.listedBytes())};
    if (const std::optional<Statistics>& found = listed.statistics) {
        const auto exact = [](const std::optional<Scalar>& value) { return value ? value->text() : "-"; };
        const auto brief = [](const std::optional<double>& value) {
            return value ? fmt::format("{:.6g}", *value) : "-";
        };
        row.insert(row.end(),
                   {exact(found->minimum), exact(found->maximum), brief(found->mean), brief(found->deviation),
                    groupedText(found->nans), groupedText(found->positiveInfinities),
                    groupedText(found->negativeInfinities), groupedText(found->zeros)});
    }
    return row;
}

/// A kind of value that `--fail-on` can name.
struct ForbiddenKind {
    std::string_view name;
    Index (*count)(const Statistics&);
};

constexpr std::array<ForbiddenKind, 4> kForbiddenKinds{{
    {"nan", [](const Statistics& found) { return found.nans; }},
    {"inf", [](const Statistics& found) { return found.infinities(); }},
    {"+inf", [](const Statistics& found) { return found.positiveInfinities; }},
    {"-inf", [](const Statistics& found) { return found.negativeInfinities; }},
}};

Result<std::vector<ForbiddenKind>> forbiddenKindsIn(const std::vector<std::string>& lists) {
    std::vector<ForbiddenKind> kinds;
    for (const std::string& list : lists) {
        std::istringstream names(list + ',');
        for (std::string name; std::getline(names, name, ',');) {
            const auto* kind = std::ranges::find(kForbiddenKinds, name, &ForbiddenKind::name);
            if (kind == kForbiddenKinds.end()) {
                return fail(FailureKind::InvalidArgument,
                            "--fail-on takes nan, inf, +inf and -inf, with commas between them, not {}.",
                            quotedText(name));
            }
            kinds.push_back(*kind);
        }
    }
    return kinds;
}

/// Names the tensors that hold such values, in the file's order, and returns whether there is any.
bool reportForbidden(const std::vector<ListedMember>& list, const std::vector<ForbiddenKind>& kinds) {
    bool isAnyFound = false;
    for (const ListedMember& listed : list) {
        for (const ForbiddenKind& kind : kinds) {
            const Index count = listed.statistics ? kind.count(*listed.statistics) : 0;
            if (count == 0) continue;
            printMessage(fmt::format("{} holds {} in {}.", listed.member.name, kind.name, countText(count, "cell")));
            isAnyFound = true;
        }
    }
    return isAnyFound;
}

struct InfoOptions {
    std::string path;
    bool wantsStatistics = false;
    std::vector<std::string> failsOn;
    bool json = false;

    std::vector<Flag> flags() {
        return {{"FILE", &path, "A file of tensors, an index of shards, or a folder of .npy files", "", true},
                {"--stats", &wantsStatistics, "Read the values too: range, mean, deviation, NaN, infinities and zeros"},
                {"--fail-on", &failsOn, "Exit with 1 if a tensor holds any of nan, inf, +inf, -inf; implies --stats",
                 "KIND,..."},
                {"--json", &json, "Print JSON"}};
    }

    bool withStatistics() const { return wantsStatistics || !failsOn.empty(); }

    Result<ExitStatus> run() const {
        const std::vector<ForbiddenKind> forbidden = TRY(forbiddenKindsIn(failsOn));
        const io::TensorFilePtr file = TRY(io::TensorFile::open(path));
        std::vector<ListedMember> list;
        RunControl control;
        for (const io::Member& member : file->members()) {
            ListedMember listed{member, std::nullopt, member.failure};
            if (withStatistics() && !member.failure) {
                const Result<Statistics> found = statisticsOf(*file, list.size(), defaultWorkers(), control);
                if (found) listed.statistics = *found;
                if (!found) listed.failure = found.error();
            }
            list.push_back(std::move(listed));
        }
        json ? printAsJson(list) : printAsTable(list);
        if (file->damage()) printMessage(file->damage()->message);
        const bool holdsForbidden = reportForbidden(list, forbidden);

        // A dtype that is not supported is a fact about the file, and not a fault in it.
        const auto broken = std::ranges::count_if(list, [](const ListedMember& listed) {
            return listed.failure && listed.failure->kind != FailureKind::UnsupportedDtype;
        });
        if (broken == 0) return file->damage() || holdsForbidden ? ExitStatus::Failed : ExitStatus::Success;
        if (broken < std::ssize(list)) return ExitStatus::Failed;
        if (json) printMessage(list[0].failure->message);
        return ExitStatus::Unusable;
    }

    static void printAsJson(const std::vector<ListedMember>& list) {
        JsonListPrinter tensors("tensors");
        for (const ListedMember& listed : list) tensors.add(jsonOfMember(listed));
        tensors.finish();
    }

    void printAsTable(const std::vector<ListedMember>& list) const {
        std::vector<std::vector<std::string>> rows{{"name", "dtype", "shape", "size"}};
        if (withStatistics())
            rows[0].insert(rows[0].end(), {"min", "max", "mean", "std", "nan", "+inf", "-inf", "zeros"});
        const bool hasTies =
            std::ranges::any_of(list, [](const ListedMember& each) { return each.member.tie.has_value(); });
        if (hasTies) rows[0].emplace_back("storage");
        for (const ListedMember& listed : list) {
            rows.push_back(rowOfMember(listed));
            rows.back().resize(rows[0].size());
            if (listed.member.tie) rows.back().back() = listed.member.tie->text();
        }
        printTable(rows);
        std::fflush(stdout);
        for (const auto& [member, statistics, failure] : list) {
            if (!member.assumption.empty()) printMessage(fmt::format("{}: {}", member.name, member.assumption));
            if (failure) printMessage(failure->message);
        }
    }
};

}  // namespace

Command infoCommand() {
    return commandOf<InfoOptions>("info", "List the tensors of a file, from its headers");
}

}  // namespace stridescope::cli
