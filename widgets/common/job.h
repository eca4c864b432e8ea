#pragma once

#include <QObject>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>

#include "engine/execution/run_control.h"

namespace stridescope {

/// Converts an exception, which work throws when memory runs out, into a failure.
Failure failureOfThrow(const std::exception& thrown);

/// Returns the Result of `work()`, or the failure that it threw.
template <typename Work>
std::invoke_result_t<Work> guarded(Work work) {
    try {
        return work();
    } catch (const std::exception& thrown) {
        return Failed(failureOfThrow(thrown));
    }
}

/// Reports the exceptions of jobs that return no Result, and so cannot pass a failure to their owner.
class JobFailures : public QObject {
    Q_OBJECT

public:
    static JobFailures& instance();

Q_SIGNALS:
    void failed(const QString& message);
};

/// Work off the GUI thread, of which only the newest counts. Keep one as a member for each kind of work.
///
///     job_.start([tensor](RunControl& control) { return statisticsOf(tensor, control); },
///                [this](Result<Statistics> statistics) { show(statistics); });
///
/// `work` captures values only, never its owner, because it may outlive it. `done` runs on the GUI thread, and only
/// if the Job still lives and was neither started again nor cancelled. Two runs of one Job never overlap.
/// If work that returns a Result throws, `done` gets that as a failure. For other work, JobFailures reports it.
class Job {
public:
    /// Foreground work is for what is on screen, and never waits for background work.
    enum class Priority { Foreground, Background };

    explicit Job(Priority priority = Priority::Foreground);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    template <typename Work, typename Done>
    void start(Work work, Done done) {
        using Outcome = std::invoke_result_t<Work&, RunControl&>;
        startReporting<Outcome>(
            [work = std::move(work)](RunControl& control, const auto& report) mutable { report(work(control)); },
            std::move(done));
    }

    /// Starts work that has provisional results: `work(control, report)` calls `report(outcome)` any number of times,
    /// and `receive` gets each in order.
    template <typename Outcome, typename Work>
    void startReporting(Work work, std::function<void(Outcome)> receive) {
        auto receiver = std::make_shared<decltype(receive)>(std::move(receive));
        launch([work = std::move(work), receiver](RunControl& control, const Post& post) mutable {
            const std::function<void(Outcome)> report = [&](Outcome outcome) {
                post([receiver, held = std::make_shared<Outcome>(std::move(outcome))] {
                    (*receiver)(std::move(*held));
                });
            };
            if constexpr (requires { typename Outcome::error_type; }) {
                const Status ended = guarded([&] {
                    work(control, report);
                    return Status();
                });
                if (!ended) report(Failed(ended.error()));
            } else {
                work(control, report);
            }
        });
    }

    /// Stops the work and drops its result.
    void cancel();
    /// Stops the work, but still delivers what it then returns.
    void interrupt();

    /// Whether the newest work has yet to end. It is still true inside `done`.
    bool isRunning() const;
    /// The share of the work that is done, from 0 to 1.
    double progress() const;

private:
    using Post = std::function<void(std::function<void()>)>;
    using Task = std::function<void(RunControl&, const Post&)>;
    struct Run;
    struct Queue;

    void launch(Task task);

    std::shared_ptr<Queue> queue_;
};

/// Whether any Job of the program is running or has a result on its way.
bool anyJobPending();

/// Handles events until no job is pending. Returns false if the time ran out first.
bool waitForJobs(std::chrono::milliseconds limit = std::chrono::hours(24));

}  // namespace stridescope
