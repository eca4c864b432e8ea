#include "engine/compare/report.h"

#include "engine/compare/explanation/search.h"
#include "engine/core/decimal.h"
#include "engine/core/text.h"
#include "engine/ops/given.h"
#include "engine/ops/node.h"
#include "engine/statistics/statistics.h"

namespace stridescope {

namespace {

PairReport::Side reportSideOf(const Tensor& tensor) {
    const auto* given = tensor.node->as<recipe::Given>();
    return {tensor.dtype, tensor.shape(), given != nullptr && given->file ? given->file->assumption : ""};
}

/// Whether most cells are off by more than rounding, and the values as they stand rule out any fix.
bool mayHaveLooseFix(const PairReport& report) {
    // Among fewer cells, something fits by chance.
    constexpr Index kFewestCells = 24;
    const Index cells = countOf(report.reference.shape);
    return !report.diagnosis.mayHoldSameValues && coarserFloatOf(report.reference.dtype, report.suspect.dtype) &&
           cells >= kFewestCells && cells == countOf(report.suspect.shape) &&
           (!report.comparison || report.comparison->mismatches() > cells / 8);
}

/// It allows for bfloat16, and for noise of a few percent of the values' deviation.
Result<std::optional<LooseFix>> looseFixOf(const HeldTensor& reference, const HeldTensor& suspect,
                                           const PairReport& report, RunControl& control) {
    const double deviation = TRY(statisticsOf(reference, control)).deviation.value_or(0);
    if (!std::isnormal(deviation)) return std::nullopt;
    const double noise = withDigits(deviation / 32, 1);
    const Tolerance loose{std::max(report.tolerance.relative, 0.016), std::max(report.tolerance.absolute, noise)};
    if (report.comparison && (report.comparison->errors.mean() <= loose.absolute ||
                              TRY(compare(reference, suspect, loose, control)).mismatches() == 0))
        return std::nullopt;
    const Diagnosis diagnosis = TRY(diagnose(reference, suspect, loose, control));
    if (diagnosis.fixes.empty()) return std::nullopt;
    return LooseFix{loose, diagnosis.fixes.front()};
}

}  // namespace

Result<PairReport> reportOn(const HeldTensor& reference, const HeldTensor& suspect, const ToleranceChoice& choice,
                            RunControl& control, MistakeSearch search) {
    TRY(choice.check());
    const Tensor& a = reference.tensor;
    const Tensor& b = suspect.tensor;
    PairReport report{reportSideOf(a), reportSideOf(b), choice.forDTypes(a.dtype, b.dtype)};
    if (a.shape() == b.shape()) report.comparison = TRY(compare(reference, suspect, report.tolerance, control));
    if (report.comparison) report.concentration = concentrationText(report.comparison->axes);
    report.search = search;
    if (report.isEqual() || search == MistakeSearch::Skip) return report;
    report.diagnosis = TRY(diagnose(reference, suspect, report.tolerance, control));
    if (mayHaveLooseFix(report)) report.looseFix = TRY(looseFixOf(reference, suspect, report, control));
    if (!report.diagnosis.fixes.empty()) return report;

    const Moves hint = report.looseFix ? report.looseFix->fix.moves : Moves();
    Explanations explanations = TRY(explain(reference, suspect, report.tolerance, hint, control));
    report.explanations = std::move(explanations.found);
    report.remark = std::move(explanations.remark);
    return report;
}

Result<PairReport> reportOn(const TensorSet& references, const TensorSet& suspects, const Pairing::Pair& pair,
                            const ToleranceChoice& choice, RunControl& control, MistakeSearch search) {
    const auto [reference, suspect] = TRY(holdPair(references, suspects, pair, control));
    return reportOn(reference, suspect, choice, control, search);
}

std::string outcomeText(const PairReport& report) {
    if (report.isEqual()) return report.comparison->isIdentical() ? "identical" : "close";
    if (!report.comparison) return "shapes differ";
    const Index mismatches = report.comparison->mismatches();
    return fmt::format("{} of {} {}", groupedText(mismatches), countText(report.comparison->errors.cells, "cell"),
                       mismatches == 1 ? "differs" : "differ");
}

std::string findingText(const PairReport& report) {
    if (report.isEqual() && report.comparison->isIdentical()) return "Every cell is the same.";
    if (report.isEqual()) {
        return fmt::format("Every cell is within rtol {} and atol {}. The largest error is {}.",
                           report.tolerance.relative, report.tolerance.absolute,
                           errorText(report.comparison->errors.largest));
    }
    if (!report.diagnosis.fixes.empty()) return report.diagnosis.fixes.front().why;
    if (!report.explanations.empty()) return report.explanations.front().why;
    if (!report.comparison) {
        const auto sideText = [](const Shape& shape) {
            return fmt::format("{}, {}", tupleText(shape), countText(countOf(shape), "cell"));
        };
        return fmt::format("The reference is {}; the suspect is {}.", sideText(report.reference.shape),
                           sideText(report.suspect.shape));
    }
    const Comparison& comparison = *report.comparison;
    const WorstCell& worst = *comparison.worst;
    const std::string cell = fmt::format("at {} the suspect has {} and the reference {}", tupleText(worst.coordinate),
                                         worst.suspect.text(), worst.reference.text());
    if (comparison.mismatches() == 1) return fmt::format("One cell differs: {}.", cell);
    const std::string& concentration = report.concentration;
    return fmt::format("{}; {}.{}{}", outcomeText(report), cell, concentration.empty() ? "" : " ", concentration);
}

std::string restoredText(const Explanation& explanation) {
    const Tolerance& tolerance = explanation.tolerance;
    const std::string within = tolerance.isExact()
                                   ? "exactly"
                                   : fmt::format("within rtol {} and atol {}", tolerance.relative, tolerance.absolute);
    if (explanation.wrongCells == 0) return fmt::format("It restores every cell {}.", within);
    // Rounded down, so that it never reads 100%.
    const double percent = std::floor(explanation.agreeing * 1e4) / 100;
    return fmt::format("It restores {}% of the cells {}, and leaves {} wrong.{}{}", percent, within,
                       groupedText(explanation.wrongCells), explanation.whereWrong.empty() ? "" : " ",
                       explanation.whereWrong);
}

std::string caveatText(const PairReport& report) {
    if (report.isEqual() || report.search == MistakeSearch::Skip) return {};
    const Diagnosis& diagnosis = report.diagnosis;
    if (diagnosis.isAmbiguous())
        return "Several fixes fit, and these values cannot tell them apart. Try again with more varied ones.";
    if (!diagnosis.fixes.empty())
        return diagnosis.gaveUp ? "The search stopped early, so other fixes may fit too." : "";
    if (report.explanations.size() > 1) return "Several explanations fit, and these values cannot tell them apart.";

    if (const std::optional<LooseFix>& loose = report.looseFix) {
        return fmt::format("A fix fits within rtol {} and atol {}.{}", loose->tolerance.relative,
                           loose->tolerance.absolute, report.explanations.empty() ? " " + loose->fix.why : "");
    }
    if (!report.explanations.empty()) return {};
    if (!report.remark.empty()) return report.remark;
    // Cells that are this close are not out of order.
    if (report.comparison && report.comparison->relativeL2() < 0.02) return "No fix or explanation was found.";
    if (diagnosis.gaveUp && diagnosis.hasRuledOutOneMistake) {
        return "No permutation, reshape or flip puts the values in order. The search for two such mistakes in a row "
               "gave up.";
    }
    if (diagnosis.gaveUp) return "The search for a fix gave up before it had tried everything.";
    const bool isMostlyWrong =
        !report.comparison || report.comparison->mismatches() > report.comparison->errors.cells / 2;
    return diagnosis.mayHoldSameValues && isMostlyWrong
               ? "The two hold much the same values, but no order was found that makes them agree."
               : "No fix or explanation was found.";
}

}  // namespace stridescope
