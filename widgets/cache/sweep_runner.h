#pragma once

#include <QObject>

#include "engine/cache/sweep.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// Tries the variants of a `for` block one after the other in the background, and keeps their results for as long as
/// the chosen line is one of them.
class SweepRunner : public QObject {
    Q_OBJECT

public:
    /// Plans a sweep of the chosen line. It starts with `resume`, so that it can wait until no other job would disturb
    /// its times.
    void request(const Selection& selection, Sweep::Over over, const CacheGeometry& geometry);
    void resume();
    /// Cancels the rest, and keeps the trials so far.
    void stop();
    void clear();
    /// Clears it, unless the chosen line is one of its variants, under the same lines and in the same cache.
    void follow(const Selection& selection, const CacheGeometry& geometry);

    bool isEmpty() const { return evaluation_ == nullptr; }
    bool isRunning() const { return isWaiting_ || isTrying_; }
    double progress() const;
    Sweep::Over over() const { return over_; }
    const std::vector<Trial>& trials() const { return trials_; }
    bool isCurrent(const Trial& trial) const { return trial.variant.text == currentText_; }
    /// Why it could not start, or did not end. Else empty.
    const std::string& problem() const { return problem_; }
    const std::string& note() const { return sweep_.note; }

Q_SIGNALS:
    void changed();

private:
    EvaluationPtr evaluation_;
    std::size_t position_ = 0;
    CacheGeometry geometry_;
    Sweep::Over over_ = Sweep::Over::Orders;
    Sweep sweep_;
    std::string currentText_;
    std::string problem_;
    std::vector<Trial> trials_;
    bool isWaiting_ = false;
    bool isTrying_ = false;
    Job job_{Job::Priority::Background};
};

}  // namespace stridescope
