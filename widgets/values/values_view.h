#pragma once

#include "widgets/common/view.h"
#include "widgets/values/canvas_state.h"
#include "widgets/values/survey.h"

class QActionGroup;
class QLabel;
class QLayout;

namespace stridescope {

class AxisBar;
class ColourLegend;
class PlotRow;
class SpanLine;
class StorageStrip;
class TensorCanvas;
class ValuesInspector;

/// The chosen tensor's cells, its storage, its histogram, and a curve through the current cell.
class ValuesView : public View {
    Q_OBJECT

public:
    explicit ValuesView(Selection& selection);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override;

protected:
    void refresh(Changes changes) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* makeHeader();
    void addCommands();
    void connectParts();

    void showTensor();
    void showValues();
    void applyRestored();
    void showSlicing();
    void shareRoom();
    void showFindings();
    void showColours();
    void showReadout();
    void chooseRange(const std::optional<ValueRange>& range);
    ValueRange naturalRange() const;
    std::vector<ValueMark> marksToExplain() const;
    void write(const Coordinate& coordinate, const QString& text);

    TensorCanvas* canvas_;
    SpanLine* readout_;
    AxisBar* axisBar_;
    ColourLegend* legend_;
    QLabel* storageTitle_;
    SpanLine* formula_;
    StorageStrip* strip_;
    PlotRow* plots_;
    ValuesInspector* inspector_;
    QAction* showsPlots_ = nullptr;
    QActionGroup* maps_ = nullptr;

    Survey survey_;
    std::optional<ValueRange> chosenRange_;
    /// Of a few cells, until the survey knows better.
    ValueRange guessedRange_;
    /// Waits for the tensor that it belongs to.
    std::optional<CanvasState> restored_;
    LineId shownLine_ = 0;
    StorageId shownStorage_ = 0;
    bool isSlicingChosen_ = false;
    std::optional<bool> wantsPlots_;
};

}  // namespace stridescope
