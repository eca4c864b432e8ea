#pragma once

#include "widgets/common/view.h"
#include "widgets/compare/compare_inspector.h"
#include "widgets/compare/compare_source.h"
#include "widgets/compare/finding_panel.h"
#include "widgets/compare/pair_study.h"
#include "widgets/files/change_watch.h"
#include "widgets/values/canvas_state.h"

class QActionGroup;

namespace stridescope {

class AxisErrorPlot;
class PairList;
class PairPictures;
class SourceBar;

/// Compares two tensors or two whole files: which pairs differ, where, by how much, and what fixes them.
class CompareView : public View {
    Q_OBJECT

public:
    explicit CompareView(Selection& selection);

    void choose(const CompareSources& sources);
    /// Returns the sides that the user chose, or none while they follow the worksheet.
    CompareSources chosenSources() const { return areSourcesChosen_ ? sources_ : CompareSources(); }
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

protected:
    void refresh(Changes changes) override;
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeInvitation();
    QWidget* makePictures();
    QWidget* makeCharts();
    QWidget* makeSteps();
    void connectParts();

    bool lacksASide() const;
    void setOptions(const CompareOptions& options);
    /// Compares again if the sides, their values or the options are no longer those of the last time.
    void compareAgain(bool isForced = false);
    void showListing();
    void showRow(int row);
    void chooseRow(int row);
    void showStudy(PairStudy study);
    FindingPanel::Finding finding() const;
    void showWorstCell();
    void addToWorksheet(const Fix& fix);

    CompareSources sources_;
    /// Until the user chooses them, the sources follow the worksheet.
    bool areSourcesChosen_ = false;
    CompareOptions options_;
    /// The pair that the user chose. Without one, the first that differs is shown.
    std::optional<std::string> wantedPair_;
    /// How the pictures are to look once they are there.
    std::optional<CanvasState> wantedLook_;
    bool isStale_ = true;
    /// The sides as they were compared: tensors of the worksheet, and files.
    std::array<std::optional<Tensor>, 2> comparedTensors_;
    ChangeWatch::Stamps comparedFiles_;
    ChangeWatch watch_{[this] { return isVisible() ? comparedFiles_ : ChangeWatch::Stamps(); }};

    PairModel* pairs_;
    int row_ = -1;
    PairStudy study_;
    Job studying_;

    SourceBar* sourceBar_;
    FindingPanel* findingPanel_;
    CompareInspector* inspector_;
    PairList* list_ = nullptr;
    PairPictures* pictures_ = nullptr;
    AxisErrorPlot* plot_ = nullptr;
    QActionGroup* measures_ = nullptr;
    QWidget* steps_ = nullptr;
    QWidget* charts_ = nullptr;
    QWidget* invitation_ = nullptr;
};

}  // namespace stridescope
