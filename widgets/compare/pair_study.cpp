#include "widgets/compare/pair_study.h"

#include "engine/compare/derived_tensors.h"

namespace stridescope {
namespace {

/// A larger third picture is computed only where it is looked at.
constexpr Index kMaxBytesOfDerivedPicture = Index{1} << 30;

Status fillStudy(PairStudy& study, const PairListing& listing, const Pairing::Pair& pair,
                 std::optional<PairReport> report, RunControl& control, const std::function<void(PairStudy)>& publish) {
    const HeldTensor a = TRY(listing.sides[0].hold(pair.reference, control));
    const HeldTensor b = TRY(listing.sides[1].hold(pair.suspect, control));
    study.tensors = {a.tensor, b.tensor};
    study.held = {a.storage, b.storage};

    if (a.tensor.shape() == b.tensor.shape()) study.tensors[2] = TRY(errorTensorOf(a.tensor, b.tensor));
    publish(study);

    if (!report) {
        report = TRY(reportOn(a, b, listing.tolerance, control));
    } else if (report->comparison) {
        report->comparison = TRY(compare(a, b, report->tolerance, control));
    }
    study.report = std::move(report);
    study.showsFixed = !study.tensors[2] && !study.report->diagnosis.fixes.empty();
    if (study.showsFixed) study.tensors[2] = TRY(fixedTensorOf(b.tensor, study.report->diagnosis.fixes.front()));
    publish(study);

    for (const HeldTensor& side : {a, b}) study.statistics.push_back(TRY(statisticsOf(side, control)));
    if (study.tensors[2] && study.tensors[2]->bytes() <= kMaxBytesOfDerivedPicture) {
        // Without room for it the picture is a sample, and says so.
        if (const Result<HeldTensor> third = hold(*study.tensors[2], control)) study.held.push_back(third->storage);
    }
    return {};
}

}  // namespace

void studyPair(const PairListing& listing, const Pairing::Pair& pair, std::optional<PairReport> known,
               RunControl& control, const std::function<void(PairStudy)>& publish) {
    PairStudy study;
    if (const Status status = fillStudy(study, listing, pair, std::move(known), control, publish); !status)
        study = {.failure = status.error()};
    publish(std::move(study));
}

}  // namespace stridescope
