#pragma once

#include <QWidget>

#include "widgets/compare/compare_source.h"
#include "widgets/compare/pair_studier.h"
#include "widgets/values/canvas_state.h"

class QBoxLayout;
class QPushButton;

namespace stridescope {

class AxisErrorCharts;
class CompareInspector;
class DriftBanner;
class DriftPlot;
class FindingPanel;
class PairList;
class PairPictures;

/// Shows a comparison as it comes in: the verdict, the drift, the list of pairs and the pictures of the chosen one.
class PairBoard : public QWidget {
    Q_OBJECT

public:
    /// `commands` get buttons beside the pictures.
    PairBoard(PairModel& pairs, CompareInspector& inspector, const QList<QAction*>& commands);

    /// Begins to show the comparison that the model has just started or cleared. The chosen pair stays, if it is there.
    void restart(const CompareSources& sources);
    /// Forgets the chosen pair, so that the first that differs is shown.
    void forgetChoice();
    /// Chooses the next pair that differs or, with a step of -1, the one before.
    void stepToDifference(int step);
    void showWorstCell();
    void showFigures();

    int row() const { return row_; }
    PairPictures& pictures() const { return *pictures_; }
    const PairStudy& study() const { return studier_.shown(); }

    void writeState(QJsonObject& json) const;
    void restoreState(const QJsonObject& state);

Q_SIGNALS:
    void filesWanted();
    void renamingAccepted(const stridescope::Renaming& renaming);
    /// Asks for the chosen pair in the worksheet, with a line for this fix or explanation.
    void remedyTaken(std::function<std::string(std::string_view suspect)> code);

private:
    void arrange();
    void connectParts();
    void showListing();
    void showDrift();
    void showRow(int row);
    void chooseRow(int row);
    void showStudy(bool bringsReport);
    void showFinding();

    PairModel& pairs_;
    CompareInspector& inspector_;
    CompareSources sources_;
    int row_ = -1;
    /// The pair that the user chose. Without one, the first that differs is shown.
    std::optional<std::string> wantedPair_;
    /// How the pictures are to look once they are there.
    std::optional<CanvasState> wantedLook_;
    PairStudier studier_;

    DriftBanner* banner_;
    DriftPlot* driftPlot_;
    FindingPanel* findingPanel_;
    PairList* list_;
    PairPictures* pictures_;
    AxisErrorCharts* charts_;
    QPushButton* invitation_;
    QBoxLayout* column_ = nullptr;
    QBoxLayout* pairColumn_ = nullptr;
};

}  // namespace stridescope
