#include "widgets/cache/cache_runner.h"
#include "engine/cache/sweep.h"
#include "engine/ops/loop_runner.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr Index kSnapshotBytes = Index{64} << 20;

bool isSameOperation(const Operation& left, const Operation& right) {
    return left.kind == right.kind && left.label == right.label && left.result->node == right.result->node &&
           left.result->dtype == right.result->dtype && left.result->layout == right.result->layout;
}

bool isQuickToTime(const Operation& operation, Index steps) {
    constexpr double kQuickSeconds = 1;
    return steps <= CacheRunner::kMaxAutomaticSteps ||
           (operation.kind == OperationKind::Loop &&
            LoopRunner::predictedSeconds(*operation.result->node) <= kQuickSeconds);
}

}  // namespace

Status CacheRunner::start(const Operation& operation, const Evaluation& evaluation, const CacheGeometry& geometry) {
    const bool isSame = operation_ && isSameOperation(*operation_, operation);
    if (isSame && geometry == geometry_) return {};
    const auto times = isSame ? times_ : std::nullopt;
    clear();
    AccessOrder written = TRY(AccessOrder::asWritten(operation, geometry.bytes));
    AccessOrder run = TRY(AccessOrder::asRun(operation, geometry.bytes));
    run.nameStreams(evaluation);
    sides_ = {{{std::make_shared<AccessOrder>(std::move(written))}, {std::make_shared<AccessOrder>(std::move(run))}}};
    operation_ = operation;
    geometry_ = geometry;
    times_ = times;
    simulate(kMaxAutomaticSteps);
    return {};
}

void CacheRunner::clear() {
    for (Job* job : {&simulation_, &timing_, &replay_}) job->cancel();
    isSimulating_ = isTiming_ = isReplaying_ = isRequestWaiting_ = false;
    operation_.reset();
    times_.reset();
    sides_ = {};
    request_ = {};
}

QString CacheRunner::nameOf(WalkOrder which) const {
    if (operation_->kind == OperationKind::Loop) return qText(blockNameOf(order(which).trace()));
    return which == WalkOrder::AsRun ? tr("as run") : tr("as written");
}

bool CacheRunner::isComplete() const {
    return std::ranges::all_of(sides_,
                               [](const Side& side) { return side.run && side.run->steps() == side.order->steps(); });
}

void CacheRunner::simulate(Index maxSteps) {
    isSimulating_ = true;
    const auto work = [sides = sides_, geometry = geometry_, maxSteps](RunControl& control, const auto& report) {
        const bool areAlike = sides.back().order->pass() == nullptr;
        control.beginWork(saturatedProduct(std::min(sides.front().order->steps(), maxSteps), areAlike ? 1 : 2));
        for (const WalkOrder which : {WalkOrder::AsWritten, WalkOrder::AsRun}) {
            const AccessOrder& walked = *sides[static_cast<std::size_t>(which)].order;
            const auto publish = [&](const CacheRun& run, bool isEnd) {
                const auto shared = std::make_shared<const CacheRun>(run);
                const auto why = std::make_shared<const MissCause>(missCauseOf(walked, geometry, run));
                report(Report{which, shared, why, isEnd && which == WalkOrder::AsRun});
                if (areAlike) report(Report{WalkOrder::AsRun, shared, why, isEnd});
            };
            const Result<CacheRun> run =
                runCache(walked, geometry, control,
                         {maxSteps, kSnapshotBytes, true, [&](const CacheRun& soFar) { publish(soFar, false); }});
            if (run) publish(*run, true);
            if (!run || areAlike) return;
        }
    };
    simulation_.startReporting<Report>(work, [this](const Report& report) { receive(report); });
    Q_EMIT changed();
}

void CacheRunner::receive(const Report& report) {
    sides_[static_cast<std::size_t>(report.which)].run = report.run;
    sides_[static_cast<std::size_t>(report.which)].cause = report.cause;
    if (report.isLast) {
        isSimulating_ = false;
        // A moment that had to be warmed up may be exact now.
        requestPicture(request_.which, request_.position, request_.accesses);
        // Not before now, so that the simulation does not disturb the timing.
        if (!times_ && !isTiming_ && isQuickToTime(*operation_, order(report.which).steps())) time();
    }
    Q_EMIT changed();
}

void CacheRunner::stop() {
    simulation_.cancel();
    timing_.cancel();
    isSimulating_ = isTiming_ = false;
    Q_EMIT changed();
}

void CacheRunner::time() {
    isTiming_ = true;
    timing_.start([operation = *operation_](RunControl& control) { return timeOrders(operation, control); },
                  [this](Result<OrderTimes> times) {
                      isTiming_ = false;
                      times_ = std::move(times);
                      Q_EMIT changed();
                  });
    Q_EMIT changed();
}

void CacheRunner::requestPicture(WalkOrder which, Index position, std::optional<int> accesses) {
    request_ = {which, position, accesses};
    isRequestWaiting_ = true;
    // A replay that ran out of memory ends without a result.
    if (!isReplaying_ || !replay_.isRunning()) replay();
}

void CacheRunner::replay() {
    isRequestWaiting_ = false;
    isReplaying_ = true;
    replay_.start(
        [side = sideOf(request_.which), geometry = geometry_,
         request = request_](RunControl& control) -> CachePicturePtr {
            Result<CacheMoment> moment =
                cacheMomentAt(*side.order, geometry, side.run.get(), request.position, request.accesses, control);
            return moment ? std::make_shared<CachePicture>(CachePicture{side.order, *std::move(moment)}) : nullptr;
        },
        [this](const CachePicturePtr& picture) {
            isReplaying_ = false;
            if (isRequestWaiting_) replay();
            if (picture) Q_EMIT pictureReady(picture);
        });
}

}  // namespace stridescope
