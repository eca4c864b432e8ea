#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/cli/diff_result.h"
#include "engine/compare/drift/drift_text.h"
#include "engine/compare/pairing/pair_up.h"
#include "engine/core/text.h"

namespace stridescope::cli {
namespace {

/// Prints the finding, with its fixes or explanations.
void printFinding(const PairReport& report) {
    fmt::print("  {}\n", findingText(report));
    for (const Fix& fix : report.diagnosis.fixes)
        fmt::print("  {}  {}\n", &fix == report.diagnosis.fixes.data() ? "Fix:" : "Or: ", fix.code());
    for (const Explanation& explanation : report.explanations) {
        fmt::print("  {} {}\n  {}\n",
                   &explanation == report.explanations.data() ? "Explanation:" : "Or:", explanation.code(),
                   restoredText(explanation));
    }
}

void printDifference(const PairReport& report) {
    printFinding(report);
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

/// The cells of a pair's row after its name.
std::vector<std::string> resultCellsOf(const DiffResult& result, std::size_t pair) {
    const Result<PairReport>& report = result.reports[pair];
    if (result.drift) {
        const DriftPoint& point = result.drift->points[pair];
        if (!point.measured) return {"", "", point.measured.error().message};
        return {relativeErrorText(point.error()), relativeErrorText(point.limit),
                std::string(verdictText(point.verdict))};
    }
    if (!report) return {report.error().message};
    if (!report->isEqual() || report->comparison->isIdentical()) return {outcomeText(*report)};
    return {fmt::format("{}: off by up to {}, within rtol {} and atol {}", outcomeText(*report),
                        errorText(report->comparison->errors.largest), report->tolerance.relative,
                        report->tolerance.absolute)};
}

std::string referenceLabelOf(const DiffResult& result, std::size_t pair) {
    return result.pairing.pairs[pair].referenceView.code(result.referenceAt(pair));
}

void printPairTable(const DiffResult& result) {
    const Pairing& pairing = result.pairing;
    const bool showsPartners = std::ranges::any_of(pairing.pairs, [](const Pairing::Pair& pair) {
        return pair.by != PairedBy::Name || !pair.suspectView.isPlain();
    });
    std::vector<std::vector<std::string>> rows;
    const auto addRow = [&](const std::string& name, std::vector<std::string> cells, const std::string& partner) {
        cells.insert(cells.begin(), result.drift ? 3 - cells.size() : 0, "");
        cells.insert(cells.begin(), name);
        if (showsPartners && !partner.empty()) cells.push_back(partner);
        rows.push_back(std::move(cells));
    };
    using Cells = std::vector<std::string>;
    addRow("tensor", result.drift ? Cells{"error", "limit", "result"} : Cells{"result"}, "in B");
    for (std::size_t position = 0; position < pairing.pairs.size(); ++position) {
        const Pairing::Pair& pair = pairing.pairs[position];
        addRow(referenceLabelOf(result, position), resultCellsOf(result, position),
               pair.suspectView.code(result.suspectAt(position)) + (pair.by == PairedBy::Guess ? " (a guess)" : ""));
    }
    for (const std::size_t position : pairing.onlyInReference)
        addRow(result.sides[0].names[position], {"only in A"}, "");
    for (const std::size_t position : pairing.onlyInSuspect) addRow(result.sides[1].names[position], {"only in B"}, "");
    printTable(rows);
    if (showsPartners) fmt::print("\n{}\n", pairingText(pairing));
}

void printPairingNotes(const DiffResult& result) {
    const Pairing& pairing = result.pairing;
    std::string notes;
    for (const int side : {0, 1}) {
        for (const std::vector<std::size_t>& group : pairing.equalTensors[side])
            notes += fmt::format("In {}, {}\n", side == 0 ? 'A' : 'B',
                                 printable(equalTensorsText(result.sides[side], group)));
    }
    if (pairing.suggestion)
        notes += fmt::format("More would pair with --rename {}\n", printable(quotedText(pairing.suggestion->text())));
    if (!notes.empty()) fmt::print("\n{}", notes);
}

void printDrift(const DiffResult& result, const Drift& drift) {
    const DriftText summary = textOf(drift, result.sides[0], result.pairing);
    std::vector<std::string> lines{summary.headline, summary.detail, summary.place, summary.precision};
    lines.insert(lines.end(), summary.caveats.begin(), summary.caveats.end());
    std::erase(lines, "");
    fmt::print("\n");
    for (const std::string& line : lines) fmt::print("{}\n", printable(line));
    if (!drift.first) return;
    const Result<PairReport>& report = result.reports[*drift.first];
    if (report && (!report->comparison || !report->diagnosis.fixes.empty() || !report->explanations.empty()))
        printFinding(*report);
}

}  // namespace

void printDiff(const DiffResult& result) {
    printPairTable(result);
    printPairingNotes(result);
    if (result.drift) return printDrift(result, *result.drift);
    const std::optional<std::size_t> first = result.reports.size() > 1 ? result.firstToDiffer() : std::nullopt;
    for (std::size_t pair = 0; pair < result.reports.size(); ++pair) {
        if (!result.reports[pair] || result.isEqualAt(pair)) continue;
        fmt::print("\n{}{}\n", printable(referenceLabelOf(result, pair)),
                   pair == first ? " is the first to differ" : "");
        printDifference(*result.reports[pair]);
    }
}

void printAssumptionsOf(const DiffResult& result) {
    // Once for each side, since a thousand tensors of a file may share a sentence.
    std::set<std::pair<char, std::string_view>> printed;
    const auto print = [&](const std::string& name, char side, const std::string& assumption) {
        if (!assumption.empty() && printed.emplace(side, assumption).second)
            printMessage(fmt::format("{} of {}: {}", name, side, assumption));
    };
    for (std::size_t pair = 0; pair < result.reports.size(); ++pair) {
        const Result<PairReport>& report = result.reports[pair];
        if (!report) continue;
        print(result.referenceAt(pair), 'A', report->reference.assumption);
        print(result.suspectAt(pair), 'B', report->suspect.assumption);
    }
}

}  // namespace stridescope::cli
