#pragma once

#include <QTimer>
#include <atomic>

#include "app/desktop/workspace/document.h"
#include "engine/storage/storage.h"
#include "engine/worksheet/evaluator.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// Keeps the Selection's evaluation in step with the Document, off the GUI thread. The newest edit wins.
/// It also materializes the chosen operation, if that was fused into another or evicted.
class Runner : public QObject {
    Q_OBJECT

public:
    using FileStamps = std::map<std::filesystem::path, platform::FileStamp>;

    Runner(const Document& document, Selection& selection);

    /// Computes what is out of date: cancelled lines too, and those whose files changed.
    void run();
    /// Computes this line again, although nothing changed.
    void rerun(LineId line);
    /// Lets a `for` block run although it is predicted to take long, for as long as it has this text.
    void allowLongRun(const Line& line) { allowedLong_.push_back(line); }
    /// Reads every file again, since a write through a memory map may leave its stamp as it was, and then runs.
    void reload();
    /// Stops the run. Finished lines keep their results, and the others fail as Cancelled.
    void cancel();

    /// Whether the Selection's evaluation is that of the Document as it stands.
    bool isUpToDate() const { return isUpToDate_; }
    /// Calls the function once the evaluation is up to date, which may be now. A reset of the Document drops it.
    void whenUpToDate(std::function<void()> call);

    /// The position of the line being computed, once a run has lasted long enough to be worth showing.
    std::optional<std::size_t> computing() const { return computing_; }
    /// Whether anything that `cancel` would stop has lasted that long.
    bool isBusy() const { return isBusy_; }
    /// The progress of the running pass, from 0 to 1.
    double progress() const;
    /// How long the running pass is predicted to go on; 0 if that is not known.
    double secondsLeft() const { return *secondsLeft_; }

    /// The evaluator as the last run left it. A copy of it previews a line without computing the others again.
    std::shared_ptr<const Evaluator> snapshot() const { return snapshot_; }
    /// The stamps of up to a thousand files, as the last run read them.
    const FileStamps& filesToWatch() const { return watched_; }

Q_SIGNALS:
    void progressed();
    void reloading();
    /// The worksheet as a whole is past a limit, or the memory ran out.
    void failed(const QString& message);

private:
    struct Progress;

    void follow(LineId touched);
    void publish(EvaluationPtr evaluation);
    void finish(const Result<EvaluationPtr>& evaluation);
    void showProgress();
    void materializeChosen();

    const Document& document_;
    Selection& selection_;
    /// Used only by the runs of `evaluating_`, which never overlap.
    std::shared_ptr<Evaluator> evaluator_ = std::make_shared<Evaluator>();
    std::shared_ptr<const Evaluator> snapshot_ = std::make_shared<Evaluator>();
    FileStamps watched_;
    std::shared_ptr<Progress> progress_;
    std::shared_ptr<std::atomic<double>> secondsLeft_ = std::make_shared<std::atomic<double>>();
    std::vector<LineId> forgotten_;
    std::vector<Line> allowedLong_;
    /// A new line is chosen when it has a result, so that the views don't flash empty in between.
    LineId toChoose_ = 0;
    std::vector<std::function<void()>> waiting_;
    bool isUpToDate_ = true;
    bool isBusy_ = false;
    std::optional<std::size_t> computing_;
    /// Keeps the chosen values from being evicted.
    std::vector<StoragePtr> held_;
    QTimer ticker_;
    Job evaluating_;
    Job materializing_;
};

}  // namespace stridescope
