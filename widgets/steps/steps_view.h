#pragma once

#include <QStackedLayout>

#include "widgets/common/absence_page.h"
#include "widgets/common/job.h"
#include "widgets/common/notes.h"
#include "widgets/common/transport_bar.h"
#include "widgets/common/view.h"
#include "widgets/export/code_notes.h"
#include "widgets/steps/moment.h"
#include "widgets/steps/seek_bar.h"

class QMenu;

namespace stridescope {

class StepFigure;

/// The Steps tab: one operation, step by step or access by access, as written or as run.
/// The Selection always holds the written step, so switching the order stays on the same cell.
class StepsView : public View {
    Q_OBJECT

public:
    explicit StepsView(Selection& selection);

    const Moment& moment() const { return moment_; }
    /// Shows only the tensors, their storage and the address formula; or all again.
    void setPlain(bool isPlain);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override { return notes_; }
    QWidget* figure() override;
    bool needsTensor() const override { return false; }

protected:
    void refresh(Changes changes) override;
    void hideEvent(QHideEvent* event) override;

private:
    void addSteppingCommands();
    void addJump(QMenu& menu, Landmark landmark, const QString& name, Qt::Key key);
    /// One that is switched off while there is nothing to step.
    QAction* addStepCommand(const QString& text, const QKeySequence& shortcut, const std::function<void()>& run);

    void rebuildWalk();
    void showAbsence();
    void showMoment();
    void showNotes();
    /// Computes in the background those running results in sight that lie too far from any that is known.
    void catchUpRunningResults();
    /// The same for the cells of a `for` block's target.
    void catchUpTarget();

    void goTo(Index position, std::optional<int> access = std::nullopt);
    void follow(int participant);
    /// These return whether there was anywhere to go.
    bool advance(Index ticks);
    bool advanceAccesses(Index count);

    Moment moment_;
    /// What the user chose to follow. A single access takes its place while it is shown.
    std::optional<int> followed_;
    /// For each participant, the operation that permuted it.
    std::vector<std::optional<Operation>> permutations_;
    QString runRemark_;
    Job runningJob_;
    /// Whether some cells of a `for` block's target would take too long to compute.
    bool lacksValues_ = false;

    QStackedLayout* pages_ = new QStackedLayout(this);
    AbsencePage* absence_ = new AbsencePage(selection());
    TransportBar* transport_ = new TransportBar;
    SeekBar* seek_ = new SeekBar;
    Notes* notes_ = new Notes(selection(), this);
    CodeNotes code_{selection(), [this] {
                        if (moment_.walk && isVisible()) showNotes();
                    }};
    StepFigure* figure_ = nullptr;
    QAction* byAccess_ = nullptr;
    QAction* plain_ = nullptr;
    QList<QAction*> stepCommands_;
};

}  // namespace stridescope
