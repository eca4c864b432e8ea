#pragma once

#include <QTimer>

#include "app/desktop/document.h"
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
    /// What is finished stays; the other lines fail as Cancelled.
    void cancel();

    /// Whether the Selection's evaluation is that of the Document as it stands.
    bool isUpToDate() const { return isUpToDate_; }
    /// Calls it once that is so, which may be now. It is dropped if the Document is reset first.
    void whenUpToDate(std::function<void()> call);

    /// The position of the line in hand, once a run has lasted long enough to be worth showing.
    std::optional<std::size_t> computing() const { return computing_; }
    /// Likewise for anything that `cancel` would stop.
    bool isBusy() const { return isBusy_; }
    /// Of the pass in hand, from 0 to 1.
    double progress() const;

    /// With the results of the last run. A copy of it previews a line without computing the others again.
    std::shared_ptr<const Evaluator> snapshot() const { return snapshot_; }
    /// Up to a thousand files of the last run, as it read them.
    const FileStamps& filesToWatch() const { return watched_; }

Q_SIGNALS:
    void progressed();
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
    /// Only the runs of `evaluating_` touch it, and they never overlap.
    std::shared_ptr<Evaluator> evaluator_ = std::make_shared<Evaluator>();
    std::shared_ptr<const Evaluator> snapshot_ = std::make_shared<Evaluator>();
    FileStamps watched_;
    std::shared_ptr<Progress> progress_;
    std::vector<LineId> forgotten_;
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
