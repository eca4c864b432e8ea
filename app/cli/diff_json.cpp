#include "app/cli/diff_result.h"
#include "engine/compare/drift/drift_text.h"

namespace stridescope::cli {
namespace {

Json numberJsonOf(std::optional<double> value) {
    return value ? jsonOf(Scalar(*value)) : Json();
}

Json figuresJsonOf(const Comparison& comparison, bool withAxes) {
    Json json{{"mismatches", comparison.mismatches()}};
    if (const std::optional<WorstCell>& worst = comparison.worst) {
        json.update({{"worst", worst->coordinate},
                     {"max_abs_error", jsonOf(worst->error)},
                     {"worst_a", jsonOf(worst->reference)},
                     {"worst_b", jsonOf(worst->suspect)}});
    }
    json.update({{"identical", comparison.isIdentical()},
                 {"rel_l2", numberJsonOf(comparison.relativeL2())},
                 {"cosine", numberJsonOf(comparison.cosine())},
                 {"non_finite_mismatches", comparison.nonFiniteMismatches},
                 {"max_finite_error", numberJsonOf(comparison.errors.largest)},
                 {"mean_abs_error", numberJsonOf(comparison.errors.mean())},
                 {"max_rel_error", numberJsonOf(comparison.largestRelativeError)},
                 {"max_ulp_error", numberJsonOf(comparison.largestUlpError)},
                 {"passing_atol", numberJsonOf(comparison.passingAbsolute)},
                 {"passing_rtol", numberJsonOf(comparison.passingRelative)}});
    if (!withAxes) return json;
    json["axes"] = Json::array();
    for (const AxisErrors& axis : comparison.axes) {
        Json along{{"bin_width", axis.binWidth()}};
        for (const ErrorTally& bin : axis.bins) {
            along["mismatches"].push_back(bin.mismatches);
            along["max_finite_error"].push_back(numberJsonOf(bin.largest));
            along["mean_abs_error"].push_back(numberJsonOf(bin.mean()));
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

Json reportJsonOf(const Result<PairReport>& found, bool withAxes) {
    Json json{
        {"equal", found && found->isEqual()}, {"identical", false}, {"mismatches", nullptr}, {"worst", nullptr},
        {"max_abs_error", nullptr},           {"rel_l2", nullptr},  {"cosine", nullptr},     {"fixes", Json::array()},
        {"explanations", Json::array()},      {"ambiguous", false}};
    if (!found) {
        json["error"] = jsonOf(found.error());
        return json;
    }
    const PairReport& report = *found;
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
    json["finding"] = findingText(report);
    json["ambiguous"] = report.diagnosis.isAmbiguous();
    if (report.diagnosis.gaveUp) json["gave_up"] = true;
    json["dtypes"] = Json::array({nameOf(report.reference.dtype), nameOf(report.suspect.dtype)});
    json["shapes"] = Json::array({report.reference.shape, report.suspect.shape});
    json.update({{"rtol", report.tolerance.relative}, {"atol", report.tolerance.absolute}});
    if (report.comparison) json.update(figuresJsonOf(*report.comparison, withAxes));
    return json;
}

Json pairJsonOf(const DiffResult& result, std::size_t position, bool withAxes) {
    const Pairing::Pair& pair = result.pairing.pairs[position];
    Json json{{"name", result.referenceAt(position)},
              {"name_in_b", result.suspectAt(position)},
              {"paired_by", pair.by == PairedBy::Name     ? "name"
                            : pair.by == PairedBy::Values ? "values"
                                                          : "guess"}};
    if (!pair.referenceView.isPlain()) json["view_of_a"] = pair.referenceView.code("a");
    if (!pair.suspectView.isPlain()) json["view_of_b"] = pair.suspectView.code("b");
    json.update(reportJsonOf(result.reports[position], withAxes));
    if (!result.drift) return json;
    const DriftPoint& point = result.drift->points[position];
    json["drift"] = {{"verdict", verdictText(point.verdict)},
                     {"error", point.measured ? numberJsonOf(point.error()) : Json()},
                     {"largest_before", point.largestBefore},
                     {"limit", point.limit},
                     {"precision", nameOf(point.precision)}};
    return json;
}

Json driftJsonOf(const DiffResult& result, const Drift& drift) {
    const DriftText summary = textOf(drift, result.sides[0], result.pairing);
    Json json{{"first", drift.first ? Json(result.referenceAt(*drift.first)) : Json()},
              {"finding", summary.headline},
              {"caveats", summary.caveats},
              {"places", Json::array()}};
    for (const ErrorPlace& place : drift.places) {
        Json ranges = Json::array();
        for (const auto& [first, end] : place.runs) ranges.push_back(Json::array({first, end}));
        json["places"].push_back({{"axis", place.axis}, {"ranges", std::move(ranges)}});
    }
    for (const std::optional<DType>& precision : drift.precisions)
        json["precisions"].push_back(precision ? Json(nameOf(*precision)) : Json());
    return json;
}

Json namesJsonOf(const TensorSet& set, const std::vector<std::size_t>& positions) {
    Json names = Json::array();
    for (const std::size_t position : positions) names.push_back(set.names[position]);
    return names;
}

}  // namespace

Json diffJsonOf(const DiffResult& result, bool withAxes) {
    const std::optional<std::size_t> first = result.firstToDiffer();
    Json json{{"pairs", Json::array()},
              {"only_in_a", namesJsonOf(result.sides[0], result.pairing.onlyInReference)},
              {"only_in_b", namesJsonOf(result.sides[1], result.pairing.onlyInSuspect)},
              {"first_to_differ", first ? Json(result.referenceAt(*first)) : Json()}};
    for (std::size_t pair = 0; pair < result.reports.size(); ++pair)
        json["pairs"].push_back(pairJsonOf(result, pair, withAxes));
    for (const int side : {0, 1}) {
        for (const std::vector<std::size_t>& group : result.pairing.equalTensors[side])
            json[side == 0 ? "equal_in_a" : "equal_in_b"].push_back(namesJsonOf(result.sides[side], group));
    }
    if (result.drift) json["drift"] = driftJsonOf(result, *result.drift);
    return json;
}

}  // namespace stridescope::cli
