#include "widgets/values/statistics_loader.h"

#include "engine/ops/node.h"
#include "engine/pictures/value_sample.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

using ReportResults = std::function<void(StatisticsLoader::Results)>;

Status computeResults(StatisticsLoader::Results& results, const Tensor& tensor, BinScale scale, RunControl& control,
                      const ReportResults& report) {
    constexpr int kBins = 64;
    constexpr int kFewestBins = 12;
    const HeldTensor held = TRY(hold(tensor, control));
    const Statistics statistics = TRY(statisticsOf(held, control));
    results.statistics = statistics;
    if (!statistics.minimum) {
        results.problem = QObject::tr("No cell is finite.");
        return {};
    }
    results.range = {statistics.minimum->toDouble(), statistics.maximum->toDouble()};
    report(results);
    const auto bins = static_cast<int>(std::clamp<double>(2 * std::sqrt(statistics.finite()), kFewestBins, kBins));
    results.histogram = TRY(histogramOf(held, statistics, scale, bins, control));
    return {};
}

}  // namespace

Tensor collapseBroadcastAxes(Tensor tensor) {
    while (const std::optional<int> axis = tensor.layout.broadcastAxis()) tensor.layout.shape[*axis] = 1;
    return tensor;
}

QString whyUnreadable(const Tensor& tensor) {
    if (tensor.count() == 0) return QObject::tr("There are no cells.");
    if (!tensor.isInside()) return QObject::tr("Some cells are out of bounds.");
    if (!tensor.node->stored()) return QObject::tr("The values are not stored; each is computed as it is shown.");
    if (!isWorthReading(tensor, collapseBroadcastAxes(tensor).count()))
        return QObject::tr("There are too many cells to read them all.");
    return {};
}

void StatisticsLoader::start(const Tensor* tensor, BinScale scale) {
    tensor_ = tensor ? std::optional(*tensor) : std::nullopt;
    results_ = {};
    rebin(scale);
    Q_EMIT changed();
}

void StatisticsLoader::rebin(BinScale scale) {
    if (!tensor_) return job_.cancel();
    job_.startReporting<Results>(
        [tensor = *tensor_, scale](RunControl& control, const ReportResults& report) {
            constexpr Index kLargeSample = 8192;
            Results results{.problem = whyUnreadable(tensor)};
            if (!results.problem.isEmpty()) {
                results.range = ValueSample::scattered(tensor, kLargeSample).range();
            } else if (const Status status =
                           guarded([&] { return computeResults(results, tensor, scale, control, report); });
                       !status) {
                results.problem = qText(status.error().message);
            }
            report(std::move(results));
        },
        [this](Results results) {
            results_ = std::move(results);
            Q_EMIT changed();
        });
}

}  // namespace stridescope
