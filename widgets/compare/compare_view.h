#pragma once

#include "widgets/common/view.h"
#include "widgets/compare/compare_inspector.h"
#include "widgets/compare/compare_source.h"
#include "widgets/files/change_watch.h"

namespace stridescope {

class PairBoard;
class SourceBar;

/// Compares two tensors or two whole files, cell by cell or allowing for rounding. It keeps what is compared and how,
/// and compares again when that changes; its PairBoard shows the outcome.
class CompareView : public View {
    Q_OBJECT

public:
    explicit CompareView(Selection& selection);

    /// Chooses the sides, and makes no undo step of it.
    void choose(const CompareSources& sources);
    void allowForRounding(bool allows);
    /// Returns the sides that the user chose, or none while they follow the worksheet.
    CompareSources chosenSources() const { return areSourcesChosen_ ? sources_ : CompareSources(); }
    bool comparesFiles() const;
    /// Changes each side that is still as in `before` to that of `after`. The pair and the zoom stay.
    void replaceSources(const CompareSources& before, const CompareSources& after);
    /// Compares again if a side is a file, whether or not that has changed.
    void reload();

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override { return inspector_; }
    bool needsTensor() const override { return false; }

Q_SIGNALS:
    /// The sides, their files or the options are no longer those of the last comparison.
    void outdated();
    /// Asks for an undo step that calls `exchange` now, and at each undo and redo.
    void changeRequested(const QString& title, std::function<void()> exchange);

protected:
    void refresh(Changes changes) override;
    void showEvent(QShowEvent* event) override;

private:
    QList<QAction*> addPictureCommands();
    QWidget* makeSteps();
    QWidget* makeModes();
    void connectParts();

    void requestSources(const CompareSources& sources);
    void requestOptions(const CompareOptions& options);
    void setOptions(const CompareOptions& options);
    /// Compares again if the sides, their values or the options are no longer those of the last time.
    void compareAgain(bool isForced = false);
    /// Adds lines for the sides that are files and, with a `remedy`, one that applies it to the suspect.
    void addToWorksheet(const std::function<std::string(std::string_view)>& remedy);

    CompareSources sources_;
    /// Until the user chooses them, the sources follow the worksheet.
    bool areSourcesChosen_ = false;
    CompareOptions options_;
    bool isStale_ = true;
    /// The sides as they were compared: tensors of the worksheet, and files.
    std::array<std::optional<Tensor>, 2> comparedTensors_;
    ChangeWatch::Stamps comparedFiles_;
    ChangeWatch watch_{[this] { return isVisible() ? comparedFiles_ : ChangeWatch::Stamps(); }};

    PairModel* pairs_;
    SourceBar* sourceBar_;
    CompareInspector* inspector_;
    PairBoard* board_;
    QAction* cellByCell_ = nullptr;
    QAction* rounding_ = nullptr;
};

}  // namespace stridescope
