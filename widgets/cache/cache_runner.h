#pragma once

#include <QObject>
#include <array>

#include "engine/cache/cache_run.h"
#include "engine/cache/miss_cause.h"
#include "engine/cache/order_timing.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// The state of the cache at one step, with the access order that its addresses and streams refer to.
struct CachePicture {
    std::shared_ptr<const AccessOrder> order;
    CacheMoment moment;
};

using CachePicturePtr = std::shared_ptr<const CachePicture>;

/// Runs the Cache tab's jobs for one operation and one cache: it simulates both orders and then times them in the
/// background, and replays single steps in the foreground.
class CacheRunner : public QObject {
    Q_OBJECT

public:
    /// Beyond this many steps, simulating further and timing wait for the user's request.
    static constexpr Index kMaxAutomaticSteps = Index{1} << 24;

    /// Starts on an operation. For the same operation it keeps the times, and for the same geometry everything.
    Status start(const Operation& operation, const Evaluation& evaluation, const CacheGeometry& geometry);
    void clear();
    bool isEmpty() const { return !operation_; }

    const AccessOrder& order(WalkOrder which) const { return *sideOf(which).order; }
    const std::shared_ptr<const AccessOrder>& sharedOrder(WalkOrder which) const { return sideOf(which).order; }
    const CacheGeometry& geometry() const { return geometry_; }
    /// Whether the kernels have an order of their own. If not, both orders are the written one.
    bool hasRunOrder() const { return !order(WalkOrder::AsRun).isAsWritten(); }
    const Operation& operation() const { return *operation_; }
    /// What the chart calls an order.
    QString nameOf(WalkOrder which) const;
    /// Why an order misses, as far as it is simulated. Null before its first report.
    const MissCause* cause(WalkOrder which) const { return sideOf(which).cause.get(); }
    /// The simulation of one order so far. Null before its first report.
    const CacheRun* run(WalkOrder which) const { return sideOf(which).run.get(); }
    bool isComplete() const;
    bool isSimulating() const { return isSimulating_; }
    double progress() const { return simulation_.progress(); }
    void simulate(Index maxSteps);
    /// Cancels the simulation and the timing, and keeps their results so far.
    void stop();

    const std::optional<Result<OrderTimes>>& times() const { return times_; }
    bool isTiming() const { return isTiming_; }
    void time();

    /// Replays the cache up to a step, and emits `pictureReady`. Of the requests made meanwhile, only the last runs.
    void requestPicture(WalkOrder which, Index position, std::optional<int> accesses);

Q_SIGNALS:
    /// Emitted when the results change, or a job starts or ends.
    void changed();
    void pictureReady(const stridescope::CachePicturePtr& picture);

private:
    struct Side {
        std::shared_ptr<const AccessOrder> order;
        std::shared_ptr<const CacheRun> run;
        std::shared_ptr<const MissCause> cause;
    };
    struct Report {
        WalkOrder which = WalkOrder::AsWritten;
        std::shared_ptr<const CacheRun> run;
        std::shared_ptr<const MissCause> cause;
        bool isLast = false;
    };
    struct Request {
        WalkOrder which = WalkOrder::AsWritten;
        Index position = 0;
        std::optional<int> accesses;
    };

    const Side& sideOf(WalkOrder which) const { return sides_[static_cast<std::size_t>(which)]; }
    void receive(const Report& report);
    void replay();

    std::optional<Operation> operation_;
    CacheGeometry geometry_;
    std::array<Side, 2> sides_;
    std::optional<Result<OrderTimes>> times_;
    Request request_;
    bool isSimulating_ = false;
    bool isTiming_ = false;
    bool isReplaying_ = false;
    bool isRequestWaiting_ = false;
    Job simulation_{Job::Priority::Background};
    Job timing_{Job::Priority::Background};
    Job replay_;
};

}  // namespace stridescope
