#include "app/desktop/workspace/runner.h"

#include <mutex>

#include "engine/ops/materialize.h"
#include "engine/ops/node.h"
#include "engine/storage/memory.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

/// A larger operand that ran fused is read cell by cell, and not stored just for being looked at.
constexpr Index kLargestOperandToStore = Index{256} << 20;

struct FinishedRun {
    EvaluationPtr evaluation;
    std::shared_ptr<const Evaluator> snapshot;
    Runner::FileStamps watched;
};

/// Each look at them costs the GUI thread time.
Runner::FileStamps filesToWatchOf(const Evaluator& evaluator) {
    constexpr std::size_t kMaxWatched = 1000;
    Runner::FileStamps files = evaluator.filesAsRead();
    if (files.size() > kMaxWatched) files.erase(std::next(files.begin(), kMaxWatched), files.end());
    return files;
}

void followTimeLeft(RunControl& control, const std::shared_ptr<std::atomic<double>>& secondsLeft) {
    *secondsLeft = 0;
    control.onTimeLeft([secondsLeft](double seconds) { *secondsLeft = seconds; });
}

}  // namespace

/// The results of the lines before the one being computed.
struct Runner::Progress {
    std::mutex mutex;
    std::vector<LineResultPtr> done;
};

Runner::Runner(const Document& document, Selection& selection) : document_(document), selection_(selection) {
    ticker_.setInterval(150);
    connect(&ticker_, &QTimer::timeout, this, &Runner::showProgress);
    connect(&document, &Document::worksheetChanged, this, &Runner::follow);
    connect(&document, &Document::wasReset, this, [this] {
        waiting_.clear();
        toChoose_ = 0;
        isUpToDate_ = false;
        snapshot_ = std::make_shared<Evaluator>();
        selection_.choose(0);
        selection_.pick(std::nullopt);
        selection_.forgetEarlierTensors();
        selection_.setEvaluation(std::make_shared<const Evaluation>());
    });
    connect(&selection, &Selection::operationChanged, this, &Runner::materializeChosen);
}

void Runner::follow(LineId touched) {
    run();
    if (touched != 0 && !selection_.evaluation()->find(touched)) {
        toChoose_ = touched;
    } else if (touched != 0 || document_.lines().empty()) {
        toChoose_ = 0;
        if (touched != selection_.lineId()) selection_.choose(touched);
    }
}

void Runner::run() {
    isUpToDate_ = false;
    progress_ = std::make_shared<Progress>();
    if (!ticker_.isActive()) ticker_.start();
    evaluating_.start(
        [evaluator = evaluator_, worksheet = document_.worksheet(), forgotten = forgotten_, allowed = allowedLong_,
         progress = progress_, secondsLeft = secondsLeft_](RunControl& control) -> Result<FinishedRun> {
            followTimeLeft(control, secondsLeft);
            for (const LineId line : forgotten) evaluator->forget(line);
            Evaluator::Options options;
            options.mayRunLong = [&allowed](const Line& line) { return std::ranges::count(allowed, line) > 0; };
            options.onLineStarted = [&progress](std::size_t, const std::vector<LineResultPtr>& before) {
                const std::scoped_lock lock(progress->mutex);
                progress->done.insert(progress->done.end(), before.begin() + std::ssize(progress->done), before.end());
            };

            EvaluationPtr evaluation = TRY(evaluator->evaluate(worksheet, control, options));
            return FinishedRun{std::move(evaluation), std::make_shared<const Evaluator>(*evaluator),
                               filesToWatchOf(*evaluator)};
        },
        [this](const Result<FinishedRun>& finished) {
            if (finished) snapshot_ = finished->snapshot;
            watched_ = finished ? finished->watched : FileStamps();
            finish(finished.map([](const FinishedRun& run) { return run.evaluation; }));
        });
}

void Runner::rerun(LineId line) {
    forgotten_.push_back(line);
    run();
}

void Runner::reload() {
    for (const LineResultPtr& line : selection_.evaluation()->lines()) {
        if (!line->files.empty()) forgotten_.push_back(line->id);
    }
    run();
    Q_EMIT reloading();
}

void Runner::cancel() {
    allowedLong_.clear();
    evaluating_.interrupt();
    materializing_.cancel();
}

void Runner::whenUpToDate(std::function<void()> call) {
    if (isUpToDate_) return call();
    waiting_.push_back(std::move(call));
}

double Runner::progress() const {
    return isUpToDate_ ? materializing_.progress() : evaluating_.progress();
}

void Runner::publish(EvaluationPtr evaluation) {
    selection_.setEvaluation(std::move(evaluation));
    if (const LineId line = std::exchange(toChoose_, 0); positionIn(document_.lines(), line)) selection_.choose(line);
}

void Runner::finish(const Result<EvaluationPtr>& evaluation) {
    isUpToDate_ = true;
    isBusy_ = false;
    computing_.reset();
    forgotten_.clear();
    progress_.reset();
    ticker_.start();
    publish(evaluation.value_or(std::make_shared<const Evaluation>()));
    Q_EMIT progressed();
    if (!evaluation) Q_EMIT failed(qText(evaluation.error().message));
    for (const std::function<void()>& call : std::exchange(waiting_, {})) whenUpToDate(call);
}

void Runner::showProgress() {
    isBusy_ = !isUpToDate_ || materializing_.isRunning();
    if (!isBusy_) ticker_.stop();
    if (progress_) {
        std::unique_lock lock(progress_->mutex);
        std::vector<LineResultPtr> results = progress_->done;
        lock.unlock();
        if (std::exchange(computing_, results.size()) != results.size() || toChoose_ != 0) {
            // The lines that wait keep their earlier results, which their cards mark as waiting.
            for (const Line& line : std::span(document_.lines()).subspan(results.size())) {
                LineResultPtr earlier = selection_.evaluation()->find(line.id);
                if (earlier && (!earlier->failure || earlier->failureOrigin == line.id)) results.push_back(earlier);
            }
            const std::size_t waitingLines = results.size() - *computing_;
            publish(std::make_shared<const Evaluation>(std::move(results), document_.worksheet(), waitingLines));
        }
    }
    Q_EMIT progressed();
}

void Runner::materializeChosen() {
    materializing_.cancel();
    held_.clear();
    const LineResultPtr& line = selection_.line();
    if (!selection_.tensor() || (line->failure && line->failure->kind == FailureKind::Cancelled)) return;

    std::vector<NodePtr> missing;
    const auto want = [&](const NodePtr& node, Index largest) {
        if (StoragePtr values = node->stored()) {
            held_.push_back(std::move(values));
        } else if (node->bytes() <= largest && node->checkAccesses()) {
            missing.push_back(node);
        }
    };
    want(selection_.tensor()->node, memory::limit());
    if (const Operation* operation = selection_.operation()) {
        const Index largest = std::min(kLargestOperandToStore, memory::limit() / 8);
        for (const Operand& operand : operation->operands) want(operand.tensor.node, largest);
    }
    if (missing.empty()) return;

    if (!ticker_.isActive()) ticker_.start();
    materializing_.start(
        [missing, policy = selection_.evaluation()->settings().schedule,
         secondsLeft = secondsLeft_](RunControl& control) {
            followTimeLeft(control, secondsLeft);
            std::vector<StoragePtr> stored;
            stored.reserve(missing.size());
            // One that fails is still read cell by cell.
            for (const NodePtr& node : missing) stored.push_back(materialize(node, control, policy).value_or(nullptr));
            return stored;
        },
        [this](const std::vector<StoragePtr>& stored) {
            held_.insert(held_.end(), stored.begin(), stored.end());
            Q_EMIT selection_.valuesArrived();
        });
}

}  // namespace stridescope
