#pragma once

#include <QObject>
#include <array>

#include "engine/cache/cache_run.h"
#include "engine/cache/order_timing.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// The cache at one moment, with the order that its addresses and streams refer to.
struct CachePicture {
    std::shared_ptr<const AccessOrder> order;
    CacheMoment moment;
};

using CachePicturePtr = std::shared_ptr<const CachePicture>;

/// One operation in one cache: simulates both orders and then times them, in the background, and replays single
/// moments in the foreground.
class CacheStudy : public QObject {
    Q_OBJECT

public:
    /// Longer walks are simulated this far, and timed, only on request.
    static constexpr Index kUnaskedSteps = Index{1} << 25;

    /// Times are kept if the operation is the same, and everything is if the geometry is too.
    Status study(const Operation& operation, const Evaluation& evaluation, const CacheGeometry& geometry);
    void clear();
    bool isEmpty() const { return !operation_; }

    const AccessOrder& order(WalkOrder which) const { return *sideOf(which).order; }
    /// As far as it has got. Null before its first report.
    const CacheRun* run(WalkOrder which) const { return sideOf(which).run.get(); }
    bool isComplete() const;
    bool isSimulating() const { return isSimulating_; }
    double progress() const { return simulation_.progress(); }
    void simulate(Index maxSteps);
    /// Keeps what has been reported so far.
    void stop();

    const std::optional<Result<OrderTimes>>& times() const { return times_; }
    bool isTiming() const { return isTiming_; }
    void time();

    /// `pictured` follows. Of the moments that are asked for while one is replayed, only the last is.
    void picture(WalkOrder which, Index position, std::optional<int> accesses);

Q_SIGNALS:
    /// The runs, the times, or what is being worked on.
    void changed();
    void pictured(const stridescope::CachePicturePtr& picture);

private:
    struct Side {
        std::shared_ptr<const AccessOrder> order;
        std::shared_ptr<const CacheRun> run;
    };
    struct Report {
        WalkOrder which = WalkOrder::AsWritten;
        std::shared_ptr<const CacheRun> run;
        bool isLast = false;
    };
    struct Wish {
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
    Wish wish_;
    bool isSimulating_ = false;
    bool isTiming_ = false;
    bool isReplaying_ = false;
    bool isWishWaiting_ = false;
    Job simulation_{Job::Priority::Background};
    Job timing_{Job::Priority::Background};
    Job replay_;
};

}  // namespace stridescope
