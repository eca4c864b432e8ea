#include "widgets/values/survey.h"

#include "engine/ops/node.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

using SurveyReport = std::function<void(Survey::Findings)>;

Status surveyInto(Survey::Findings& findings, const Tensor& tensor, BinScale scale, RunControl& control,
                  const SurveyReport& report) {
    constexpr int kBins = 64;
    constexpr int kFewestBins = 12;
    const HeldTensor held = TRY(hold(tensor, control));
    const Statistics statistics = TRY(statisticsOf(held, control));
    findings.statistics = statistics;
    if (!statistics.minimum) {
        findings.obstacle = QObject::tr("No cell is finite.");
        return {};
    }
    findings.range = {statistics.minimum->toDouble(), statistics.maximum->toDouble()};
    report(findings);
    const auto bins = static_cast<int>(std::clamp<double>(2 * std::sqrt(statistics.finite()), kFewestBins, kBins));
    findings.histogram = TRY(histogramOf(held, statistics, scale, bins, control));
    return {};
}

}  // namespace

Tensor withoutRepeats(Tensor tensor) {
    while (const std::optional<int> axis = tensor.layout.broadcastAxis()) tensor.layout.shape[*axis] = 1;
    return tensor;
}

QString obstacleToReading(const Tensor& tensor) {
    if (tensor.count() == 0) return QObject::tr("There are no cells.");
    if (!tensor.isInside()) return QObject::tr("Some cells lie outside the storage.");
    if (!tensor.node->stored()) return QObject::tr("The values are not stored; each is computed as it is shown.");
    if (!isWorthReading(tensor, withoutRepeats(tensor).count()))
        return QObject::tr("There are too many cells to read them all.");
    return {};
}

void Survey::start(const Tensor* tensor, BinScale scale) {
    tensor_ = tensor ? std::optional(*tensor) : std::nullopt;
    findings_ = {};
    rebin(scale);
    Q_EMIT changed();
}

void Survey::rebin(BinScale scale) {
    if (!tensor_) return job_.cancel();
    job_.startReporting<Findings>(
        [tensor = *tensor_, scale](RunControl& control, const SurveyReport& report) {
            constexpr Index kLargeSample = 8192;
            Findings findings{.obstacle = obstacleToReading(tensor)};
            if (!findings.obstacle.isEmpty()) {
                findings.range = sampledRange(tensor, kLargeSample);
            } else if (const Status status =
                           guarded([&] { return surveyInto(findings, tensor, scale, control, report); });
                       !status) {
                findings.obstacle = qText(status.error().message);
            }
            report(std::move(findings));
        },
        [this](Findings findings) {
            findings_ = std::move(findings);
            Q_EMIT changed();
        });
}

}  // namespace stridescope
