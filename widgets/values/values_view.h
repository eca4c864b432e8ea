#pragma once

#include "widgets/common/view.h"
#include "widgets/values/canvas_state.h"
#include "widgets/values/cell_box.h"
#include "widgets/values/statistics_loader.h"

class QLabel;
class QLayout;

namespace stridescope {

class AxisBar;
class CanvasColours;
class ColourLegend;
class PlotRow;
class SpanLine;
class StorageStrip;
class TensorCanvas;
class ValuesInspector;

/// The Values tab: the chosen tensor's cells, its storage, its histogram, and a curve through the current cell.
class ValuesView : public View {
    Q_OBJECT

public:
    /// A preview shows a tensor that is not in the worksheet, so its cells cannot be edited.
    enum class Purpose { Line, Preview };

    explicit ValuesView(Selection& selection, Purpose purpose = Purpose::Line);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override;

Q_SIGNALS:
    /// Asks for a form that slices this box out of the chosen tensor.
    void sliceRequested(const stridescope::CellBox& box);

protected:
    void refresh(Changes changes) override;
    void resizeEvent(QResizeEvent* /*event*/) override { shareRoom(); }

private:
    QLayout* makeHeader();
    void addCommands();
    void connectParts();

    void showTensor();
    void showValues();
    void applyRestored();
    void showSlicing();
    void shareRoom();
    void showStatistics();
    void showColours();
    void showReadout();
    void requestSlice();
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

    StatisticsLoader statistics_;
    CanvasColours* colours_;
    /// A session's state, kept until its tensor is shown.
    std::optional<CanvasState> restored_;
    LineId shownLine_ = 0;
    StorageId shownStorage_ = 0;
    bool isSlicingChosen_ = false;
    std::optional<bool> wantsPlots_;
};

}  // namespace stridescope
