#include <fmt/format.h>

#include <set>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/compare/pairing.h"
#include "engine/compare/report.h"
#include "engine/core/text.h"
#include "engine/execution/executor.h"
#include "engine/functions/settings.h"

namespace stridescope::cli {
namespace {

/// Opens FILE or FILE:member. Either may hold colons, so the longest prefix that exists is the file.
Result<TensorSet> tensorsNamedBy(const std::string& argument, int workers) {
    std::size_t end = argument.size();
    std::error_code ignored;
    while (end != std::string::npos && end > 0 && !std::filesystem::exists(argument.substr(0, end), ignored))
        end = argument.rfind(':', end - 1);
    if (end == 0 || end >= argument.size()) return TensorSet::of(TRY(io::TensorFile::open(argument)), workers);

    const std::string path = argument.substr(0, end);
    const std::string name = argument.substr(end + 1);
    const io::TensorFilePtr file = TRY(io::TensorFile::open(path));
    const std::optional<std::size_t> member = file->find(name);
    if (!member) {
        return fail(FailureKind::FileError, "{} has no tensor named {}.{}", path, quotedText(name),
                    suggestionText(name, TensorSet::of(file, workers).names));
    }
    RunControl control;
    return TensorSet::of(name, TRY(file->load(*member, workers, control)));
}

struct ComparedPair {
    std::string name;
    std::string nameInSuspect;
    Result<PairReport> report;

    bool isEqual() const { return report && report->isEqual(); }
};

Json figuresJsonOf(const Comparison& comparison, bool withAxes) {
    const auto number = [](std::optional<double> value) { return value ? jsonOf(Scalar(*value)) : Json(); };
    Json json{{"mismatches", comparison.mismatches()}};
    if (const std::optional<WorstCell>& worst = comparison.worst) {
        json.update({{"worst", worst->coordinate},
                     {"max_abs_error", jsonOf(worst->error)},
                     {"worst_a", jsonOf(worst->reference)},
                     {"worst_b", jsonOf(worst->suspect)}});
    }
    json.update({{"non_finite_mismatches", comparison.nonFiniteMismatches},
                 {"max_finite_error", number(comparison.errors.largest)},
                 {"mean_abs_error", number(comparison.errors.mean())},
                 {"max_rel_error", number(comparison.largestRelativeError)},
                 {"max_ulp_error", number(comparison.largestUlpError)},
                 {"passing_atol", number(comparison.passingAbsolute)},
                 {"passing_rtol", number(comparison.passingRelative)}});
    if (!withAxes) return json;
    json["axes"] = Json::array();
    for (const AxisErrors& axis : comparison.axes) {
        Json along{{"bin_width", axis.binWidth()}};
        for (const ErrorTally& bin : axis.bins) {
            along["mismatches"].push_back(bin.mismatches);
            along["max_finite_error"].push_back(number(bin.largest));
            along["mean_abs_error"].push_back(number(bin.mean()));
        }
        json["axes"].push_back(std::move(along));
    }
    return json;
}

Json fixJsonOf(const Fix& fix) {
    return {{"expression", fix.code()},
            {"why", fix.why},
            {"numpy", fix.code(Notation::NumPy)},
            {"pytorch", fix.code(Notation::PyTorch)}};
}

Json pairJsonOf(const ComparedPair& pair, bool withAxes) {
    Json json{
        {"name", pair.name}, {"name_in_b", pair.nameInSuspect}, {"equal", pair.isEqual()}, {"mismatches", nullptr},
        {"worst", nullptr},  {"max_abs_error", nullptr},        {"fixes", Json::array()},  {"ambiguous", false}};
    json["explanations"] = Json::array();
    if (!pair.report) {
        json["error"] = jsonOf(pair.report.error());
        return json;
    }
    const PairReport& report = *pair.report;
    for (const Fix& fix : report.diagnosis.fixes) json["fixes"].push_back(fixJsonOf(fix));
    if (const std::optional<LooseFix>& loose = report.looseFix) {
        json["loose_fix"] = fixJsonOf(loose->fix);
        json["loose_fix"].update({{"rtol", loose->tolerance.relative}, {"atol", loose->tolerance.absolute}});
    }
    for (const Explanation& explanation : report.explanations) {
        json["explanations"].push_back({{"expression", explanation.code()},
                                        {"why", explanation.why},
                                        {"agreeing", explanation.agreeing},
                                        {"rtol", explanation.tolerance.relative},
                                        {"atol", explanation.tolerance.absolute}});
    }
    json["ambiguous"] = report.diagnosis.isAmbiguous();
    if (report.diagnosis.gaveUp) json["gave_up"] = true;
    json["dtypes"] = Json::array({nameOf(report.reference.dtype), nameOf(report.suspect.dtype)});
    json["shapes"] = Json::array({report.reference.shape, report.suspect.shape});
    json.update({{"rtol", report.tolerance.relative}, {"atol", report.tolerance.absolute}});
    if (report.comparison) json.update(figuresJsonOf(*report.comparison, withAxes));
    return json;
}

void printDifference(const ComparedPair& pair, bool isFirst) {
    fmt::print("\n{}{}\n", printable(pair.name), isFirst ? " is the first to differ" : "");
    const PairReport& report = *pair.report;
    fmt::print("  {}\n", findingText(report));
    for (const Fix& fix : report.diagnosis.fixes)
        fmt::print("  {}  {}\n", &fix == report.diagnosis.fixes.data() ? "Fix:" : "Or: ", fix.code());
    for (const Explanation& explanation : report.explanations) {
        fmt::print("  {} {}\n  {}\n",
                   &explanation == report.explanations.data() ? "Explanation:" : "Or:", explanation.code(),
                   restoredText(explanation));
    }
    if (const std::string caveat = caveatText(report); !caveat.empty()) fmt::print("  {}\n", caveat);
    if (report.looseFix && report.explanations.empty())
        fmt::print("  Fix within that tolerance: {}\n", report.looseFix->fix.code());
    if (!report.comparison) return;
    const Comparison& comparison = *report.comparison;
    fmt::print("  Worst cell {}: {} against {}. Largest finite error: {} absolute, {} relative, {} ULP.\n",
               tupleText(comparison.worst->coordinate), comparison.worst->reference.text(),
               comparison.worst->suspect.text(), errorText(comparison.errors.largest),
               errorText(comparison.largestRelativeError), errorText(comparison.largestUlpError));
    fmt::print("  Tolerance: rtol {} and atol {}. One that would pass: {}.\n", report.tolerance.relative,
               report.tolerance.absolute, passingText(comparison));
}

/// Prints each sentence once for each side, since a thousand tensors of a file may share it.
void printAssumptionsOfPairs(const std::vector<ComparedPair>& pairs) {
    std::set<std::pair<char, std::string_view>> printed;
    const auto print = [&](const std::string& name, char side, const std::string& assumption) {
        if (!assumption.empty() && printed.emplace(side, assumption).second)
            printMessage(fmt::format("{} of {}: {}", name, side, assumption));
    };
    for (const ComparedPair& pair : pairs) {
        if (!pair.report) continue;
        print(pair.name, 'A', pair.report->reference.assumption);
        print(pair.nameInSuspect, 'B', pair.report->suspect.assumption);
    }
}

/// The result of comparing two files.
struct FileDifference {
    std::vector<ComparedPair> pairs;
    std::vector<std::string> onlyInReference;
    std::vector<std::string> onlyInSuspect;
    std::optional<Renaming> suggestion;

    const ComparedPair* firstToDiffer() const {
        const auto found = std::ranges::find_if(pairs, [](const auto& pair) { return pair.report && !pair.isEqual(); });
        return found == pairs.end() ? nullptr : &*found;
    }

    Json json(bool withAxes) const {
        Json all{{"pairs", Json::array()}, {"only_in_a", onlyInReference}, {"only_in_b", onlyInSuspect}};
        for (const ComparedPair& pair : pairs) all["pairs"].push_back(pairJsonOf(pair, withAxes));
        all["first_to_differ"] = firstToDiffer() != nullptr ? Json(firstToDiffer()->name) : Json();
        return all;
    }

    void print() const {
        std::vector<std::vector<std::string>> rows{{"tensor", "result"}};
        for (const ComparedPair& pair : pairs)
            rows.push_back({pair.name, pair.report ? outcomeText(*pair.report) : pair.report.error().message});
        for (const std::string& name : onlyInReference) rows.push_back({name, "only in A"});
        for (const std::string& name : onlyInSuspect) rows.push_back({name, "only in B"});
        printTable(rows);
        if (suggestion) fmt::print("\nMore would pair with --rename {}\n", printable(quotedText(suggestion->text())));
        const ComparedPair* first = pairs.size() > 1 ? firstToDiffer() : nullptr;
        for (const ComparedPair& pair : pairs) {
            if (pair.report && !pair.isEqual()) printDifference(pair, &pair == first);
        }
    }
};

struct DiffOptions {
    std::string reference;
    std::string suspect;
    ToleranceChoice tolerance;
    std::vector<std::string> renamings;
    std::string order = "natural";
    std::optional<Index> workers;
    bool withAxes = false;
    bool json = false;

    std::vector<Flag> flags() {
        return {
            {"A", &reference, "The reference: a file, or FILE:member", "", true},
            {"B", &suspect, "The suspect: a file, or FILE:member", "", true},
            {"--rtol", &tolerance.relative, "The relative tolerance; by default that of the coarser dtype", "X"},
            {"--atol", &tolerance.absolute, "The absolute tolerance; by default that of the coarser dtype", "X"},
            {"--rename", &renamings, "Replace text in B's names before pairing; * stands for any text", "FROM=TO"},
            {"--order", &order, "List the pairs in natural order (the default) or as A has them", "natural|file"},
            {"--workers", &workers, "The number of threads", "N"},
            {"--axes", &withAxes, "With --json, add the errors along each axis"},
            {"--json", &json, "Print JSON"},
        };
    }

    Result<PairingRules> rules() const {
        if (order != "natural" && order != "file")
            return fail(FailureKind::InvalidArgument, "--order takes natural or file, not {}.", quotedText(order));
        PairingRules parsed{.order = order == "file" ? PairOrder::File : PairOrder::Natural};
        for (const std::string& text : renamings) parsed.renamings.push_back(TRY(Renaming::parse(text)));
        return parsed;
    }

    Result<FileDifference> difference() const {
        TRY(tolerance.check());
        const PairingRules pairingRules = TRY(rules());
        if (workers) TRY(checkWorkers(*workers));
        const auto threads = static_cast<int>(workers.value_or(defaultWorkers()));
        const TensorSet a = TRY(tensorsNamedBy(reference, threads));
        const TensorSet b = TRY(tensorsNamedBy(suspect, threads));
        const Pairing pairing = pairByName(a.names, b.names, pairingRules);

        FileDifference found{.suggestion = suggestRenaming(a.names, b.names, pairingRules)};
        RunControl control;
        for (const Pairing::Pair& pair : pairing.pairs) {
            Result<PairReport> report = reportOn(a, b, pair, tolerance, control);
            if (!report && a.names.size() == 1 && b.names.size() == 1) return Failed(report.error());
            if (report && !withAxes) report->dropAxes();
            found.pairs.push_back({a.names[pair.reference], b.names[pair.suspect], std::move(report)});
        }
        for (const std::size_t position : pairing.onlyInReference) found.onlyInReference.push_back(a.names[position]);
        for (const std::size_t position : pairing.onlyInSuspect) found.onlyInSuspect.push_back(b.names[position]);
        return found;
    }

    Result<ExitStatus> run() const {
        const FileDifference found = TRY(difference());
        printAssumptionsOfPairs(found.pairs);
        if (json) {
            printJson(found.json(withAxes));
        } else {
            found.print();
        }
        const bool isSame = std::ranges::all_of(found.pairs, &ComparedPair::isEqual) && found.onlyInReference.empty() &&
                            found.onlyInSuspect.empty();
        return isSame ? ExitStatus::Success : ExitStatus::Failed;
    }
};

}  // namespace

Command diffCommand() {
    return commandOf<DiffOptions>("diff", "Compare two tensors or two files, and name the layout mistake between them");
}

}  // namespace stridescope::cli
