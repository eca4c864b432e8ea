#include "widgets/common/job.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QThreadPool>
#include <QTimer>
#include <array>

#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

/// Touched on the GUI thread only.
int runsInFlight = 0;

QThreadPool& poolFor(Job::Priority priority) {
    // These threads mostly wait for the engine's. A Job has one run at a time, so the foreground never fills up.
    constexpr int kForegroundThreads = 64;
    constexpr int kBackgroundThreads = 2;
    static std::array<QThreadPool, 2> pools;
    [[maybe_unused]] static const bool isPrepared = [] {
        pools[0].setMaxThreadCount(kForegroundThreads);
        pools[1].setMaxThreadCount(kBackgroundThreads);
        qAddPostRoutine([] {
            for (QThreadPool& pool : pools) pool.waitForDone();
        });
        return true;
    }();
    return pools[priority == Job::Priority::Foreground ? 0 : 1];
}

void onGuiThread(std::function<void()> call) {
    QMetaObject::invokeMethod(QCoreApplication::instance(), std::move(call), Qt::QueuedConnection);
}

}  // namespace

Failure failureOfThrow(const std::exception& thrown) {
    if (dynamic_cast<const std::bad_alloc*>(&thrown) || dynamic_cast<const std::length_error*>(&thrown))
        return {FailureKind::CapacityExceeded, "The memory ran out."};
    return {FailureKind::InvalidArgument, fmt::format("The system refused: {}.", thrown.what())};
}

JobFailures& JobFailures::instance() {
    static JobFailures failures;
    return failures;
}

struct Job::Run {
    RunControl control;
    Task task;
    /// Touched on the GUI thread only.
    bool isWanted = true;
};

/// Touched on the GUI thread only. A run in flight keeps it alive.
struct Job::Queue : std::enable_shared_from_this<Queue> {
    Priority priority = Priority::Foreground;
    std::shared_ptr<Run> running;
    std::shared_ptr<Run> waiting;

    void startNext() {
        if (running || !waiting) return;
        running = std::exchange(waiting, nullptr);
        ++runsInFlight;
        poolFor(priority).start([self = shared_from_this(), run = running] {
            const Status ended = guarded([&] {
                std::exchange(run->task, nullptr)(run->control, [&run](std::function<void()> deliver) {
                    onGuiThread([run, deliver = std::move(deliver)] {
                        if (run->isWanted) deliver();
                    });
                });
                return Status();
            });
            onGuiThread([self, ended] {
                if (!ended && self->running->isWanted)
                    Q_EMIT JobFailures::instance().failed(qText(ended.error().message));
                self->running.reset();
                --runsInFlight;
                self->startNext();
            });
        });
    }
};

Job::Job(Priority priority) : queue_(std::make_shared<Queue>()) {
    queue_->priority = priority;
}

Job::~Job() {
    cancel();
}

void Job::launch(Task task) {
    cancel();
    queue_->waiting = std::make_shared<Run>();
    queue_->waiting->task = std::move(task);
    queue_->startNext();
}

void Job::cancel() {
    interrupt();
    queue_->waiting.reset();
    if (queue_->running) queue_->running->isWanted = false;
}

void Job::interrupt() {
    if (queue_->running) queue_->running->control.cancel();
    if (queue_->waiting) queue_->waiting->control.cancel();
}

bool Job::isRunning() const {
    return queue_->waiting || (queue_->running && queue_->running->isWanted);
}

double Job::progress() const {
    return queue_->running && queue_->running->isWanted ? queue_->running->control.progress() : 0;
}

bool anyJobPending() {
    return runsInFlight > 0;
}

bool waitForJobs(std::chrono::milliseconds limit) {
    const QDeadlineTimer deadline(limit);
    QTimer wakeUp;
    wakeUp.start(std::chrono::milliseconds(50));
    do {
        QCoreApplication::processEvents(anyJobPending() ? QEventLoop::WaitForMoreEvents : QEventLoop::AllEvents);
        if (anyJobPending()) continue;
        // The last result may have added widgets, which are shown and then laid out by posted events.
        bool isQuiet = true;
        for (int pass = 0; pass < 3 && isQuiet; ++pass) {
            QCoreApplication::processEvents();
            isQuiet = !anyJobPending();
        }
        if (isQuiet) return true;
    } while (!deadline.hasExpired());
    return false;
}

}  // namespace stridescope
