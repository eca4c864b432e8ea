#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/diff_result.h"
#include "app/cli/diff_sides.h"
#include "engine/compare/pairing/pair_up.h"
#include "engine/core/text.h"
#include "engine/execution/executor.h"
#include "engine/functions/settings.h"

namespace stridescope::cli {
namespace {

/// Whether a flag has the second of its two values. InvalidArgument if it has neither and is not empty.
Result<bool> isSecondChoice(std::string_view flag, const std::string& value, std::string_view first,
                            std::string_view second) {
    if (value.empty() || value == first || value == second) return value == second;
    return fail(FailureKind::InvalidArgument, "{} takes {} or {}, not {}.", flag, first, second, quotedText(value));
}

struct DiffOptions {
    std::string reference;
    std::string suspect;
    ToleranceChoice tolerance;
    std::vector<std::string> renamings;
    std::string order;
    std::string pairBy;
    bool drift = false;
    std::string precision;
    RawFlags raw;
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
            {"--pair", &pairBy, "With values, pair by content what the names leave over", "names|values"},
            {"--drift", &drift, "Allow for rounding, and name the first tensor whose error it does not explain"},
            {"--precision", &precision, "With --drift, what a side computed in, if its values do not show it", "DTYPE"},
            {"--dtype", &raw.dtype, "The dtype of a raw file; by default that of the other side", "DTYPE"},
            {"--shape", &raw.shape, "The shape of a raw file; by default that of the other side", "N,N,..."},
            {"--offset", &raw.offset, "The bytes before the values of a raw file", "N"},
            {"--workers", &workers, "The number of threads", "N"},
            {"--axes", &withAxes, "With --json, add the errors along each axis"},
            {"--json", &json, "Print JSON"},
        };
    }

    Result<PairingRules> rules() const {
        PairingRules parsed;
        if (TRY(isSecondChoice("--order", order, "natural", "file"))) parsed.order = PairOrder::File;
        parsed.byValues = TRY(isSecondChoice("--pair", pairBy, "names", "values"));
        for (const std::string& text : renamings) parsed.renamings.push_back(TRY(Renaming::parse(text)));
        if (!drift) return parsed;
        parsed = parsed.forDrift();
        // A folder of files has no order of its own, so a flag that is given wins.
        if (order == "natural") parsed.order = PairOrder::Natural;
        if (pairBy == "names") parsed.byValues = false;
        return parsed;
    }

    Result<std::optional<DType>> assumedPrecision() const {
        if (precision.empty()) return std::nullopt;
        if (!drift) return fail(FailureKind::InvalidArgument, "--precision needs --drift.");
        const std::optional<DType> named = dtypeNamed(precision);
        if (named && isFloat(*named)) return named;
        return fail(FailureKind::InvalidArgument, "--precision takes a floating dtype such as bfloat16, not {}.",
                    quotedText(precision));
    }

    Result<DiffResult> difference() const {
        TRY(tolerance.check());
        const PairingRules pairingRules = TRY(rules());
        const std::optional<DType> assumed = TRY(assumedPrecision());
        if (workers) TRY(checkWorkers(*workers));
        DiffResult found{
            TRY(openSides({reference, suspect}, raw, static_cast<int>(workers.value_or(defaultWorkers()))))};
        const auto& [a, b] = found.sides;

        RunControl control;
        found.pairing = TRY(pairUp(a, b, pairingRules, control));
        if (drift) found.drift = TRY(driftOf(a, b, found.pairing, assumed, control));
        for (const Pairing::Pair& pair : found.pairing.pairs) {
            const bool isSearched = !found.drift || found.drift->first == found.reports.size();
            Result<PairReport> report =
                reportOn(a, b, pair, tolerance, control, isSearched ? MistakeSearch::Run : MistakeSearch::Skip);
            if (!report && a.names.size() == 1 && b.names.size() == 1) return Failed(report.error());
            if (report && !withAxes) report->dropAxes();
            found.reports.push_back(std::move(report));
        }
        return found;
    }

    Result<ExitStatus> run() const {
        const DiffResult found = TRY(difference());
        printAssumptionsOf(found);
        if (json) {
            printJson(diffJsonOf(found, withAxes));
        } else {
            printDiff(found);
        }
        const bool isSame =
            found.pairing.onlyInReference.empty() && found.pairing.onlyInSuspect.empty() &&
            std::ranges::all_of(found.reports, [](const auto& report) { return report && report->isEqual(); });
        return (found.drift ? found.drift->passes() : isSame) ? ExitStatus::Success : ExitStatus::Failed;
    }
};

}  // namespace

Command diffCommand() {
    return commandOf<DiffOptions>("diff", "Compare two tensors or two files, and name the layout mistake between them");
}

}  // namespace stridescope::cli
