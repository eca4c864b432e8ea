#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "engine/execution/run_control.h"
#include "widgets/common/job_failures.h"

namespace stridescope {

/// Work off the GUI thread, of which only the newest counts. Keep one as a member for each kind of work.
///
///     job_.start([tensor](RunControl& control) { return summarise(tensor, control); },
///                [this](Result<Summary> summary) { show(summary); });
///
/// `work` captures values only, never its owner, because it may outlive it. `done` runs on the GUI thread, and only
/// if the Job still lives and was neither started again nor cancelled. Two runs of one Job never overlap.
/// If work whose answer is a Result throws, the answer is that failure. Of other work, JobFailures tells.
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
        using Answer = std::invoke_result_t<Work&, RunControl&>;
        startReporting<Answer>(
            [work = std::move(work)](RunControl& control, const auto& report) mutable { report(work(control)); },
            std::move(done));
    }

    /// For work with provisional answers: `work(control, report)` calls `report(answer)` any number of times, and
    /// `receive` gets each in order.
    template <typename Answer, typename Work>
    void startReporting(Work work, std::function<void(Answer)> receive) {
        auto receiver = std::make_shared<decltype(receive)>(std::move(receive));
        launch([work = std::move(work), receiver](RunControl& control, const Post& post) mutable {
            const std::function<void(Answer)> report = [&](Answer answer) {
                post([receiver, held = std::make_shared<Answer>(std::move(answer))] { (*receiver)(std::move(*held)); });
            };
            if constexpr (requires { typename Answer::error_type; }) {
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

    /// Stops the work and drops its answer.
    void cancel();
    /// Stops the work, but still delivers what it then answers.
    void interrupt();

    /// Whether newest work has yet to end. It is still true inside `done`.
    bool isRunning() const;
    /// From 0 to 1.
    double progress() const;

private:
    using Post = std::function<void(std::function<void()>)>;
    using Task = std::function<void(RunControl&, const Post&)>;
    struct Run;
    struct Queue;

    void launch(Task task);

    std::shared_ptr<Queue> queue_;
};

/// Whether any Job of the program is running or has an answer on its way.
bool anyJobPending();

/// Handles events until none is. Answers false if the time ran out first.
bool waitForJobs(std::chrono::milliseconds limit = std::chrono::hours(24));

}  // namespace stridescope
