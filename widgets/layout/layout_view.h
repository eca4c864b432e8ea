#pragma once

#include "engine/layouts/broadcast_stages.h"
#include "engine/layouts/layout_edits.h"
#include "widgets/common/notes.h"
#include "widgets/common/view.h"

class QLabel;
class QStackedLayout;

namespace stridescope {

class AbsencePage;
class AxisChips;
class BroadcastPicture;
class CellGrids;
class LayoutFields;
class ShadedStorage;
class SpanLine;

/// The Layout tab: shows how the chosen tensor lies in its storage, or a broadcast stage by stage, and lets the user
/// edit the layout. Every edit writes or rewrites a line, and the picture follows the worksheet.
class LayoutView : public View {
    Q_OBJECT

public:
    explicit LayoutView(Selection& selection);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override { return notes_; }
    QWidget* figure() override { return figure_; }
    bool needsTensor() const override { return false; }

protected:
    void refresh(Changes changes) override;

private:
    using Gesture = std::function<Result<LineEdit>(const LayoutEditor&, const Tensor&)>;

    QWidget* makeCellsPage();
    QWidget* makeBroadcastPage();
    QWidget* makeButtonRow(const QList<QAction*>& choices);
    void addPageCommands();
    void connectGestures();

    void showOperation();
    void showCells(const Tensor& tensor);
    /// Turns a gesture into a line. While the previous gesture's line is being computed, the newest gesture waits.
    void apply(const Gesture& gesture);

    QStackedLayout* pages_;
    QStackedLayout* pictures_;
    AbsencePage* absence_;
    QWidget* figure_;
    SpanLine* verdict_;
    QLabel* reason_;
    QWidget* switch_ = nullptr;
    AxisChips* chips_;
    CellGrids* grids_;
    ShadedStorage* sourceStorage_;
    ShadedStorage* storage_;
    LayoutFields* fields_;
    BroadcastPicture* broadcast_;
    Notes* notes_;
    QAction* showsBroadcast_ = nullptr;
    QAction* showsCells_ = nullptr;
    QList<QAction*> stages_;

    int mergeKey_ = 0;
    LineId shownLine_ = 0;
    /// Whether a line that a gesture added is still being computed.
    bool awaitsNewLine_ = false;
    Gesture waiting_;
};

}  // namespace stridescope
