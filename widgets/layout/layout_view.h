#pragma once

#include "engine/layouts/broadcast_stages.h"
#include "engine/layouts/layout_edits.h"
#include "widgets/common/view.h"

class QLabel;
class QStackedLayout;

namespace stridescope {

class AbsencePage;
class AxisChips;
class BroadcastPicture;
class CellStage;
class LayoutFields;
class Notes;
class ShadedStorage;
class SpanLine;

/// The Layout tab: how the chosen tensor lies in its storage, changed by hand, and a broadcast stage by stage.
/// It changes nothing itself: every gesture writes or rewrites a line, and the picture follows the worksheet.
class LayoutView : public View {
    Q_OBJECT

public:
    explicit LayoutView(Selection& selection);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override;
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
    /// Turns a gesture into a line. While the line of the one before is not there yet, the newest one waits for it.
    void apply(const Gesture& gesture);

    QStackedLayout* pages_;
    QStackedLayout* pictures_;
    AbsencePage* absence_;
    QWidget* figure_;
    SpanLine* verdict_;
    QLabel* reason_;
    QWidget* switch_ = nullptr;
    AxisChips* chips_;
    CellStage* stage_;
    ShadedStorage* sourceStorage_;
    ShadedStorage* storage_;
    LayoutFields* fields_;
    BroadcastPicture* broadcast_;
    Notes* notes_;
    QAction* showsBroadcast_ = nullptr;
    QAction* showsCells_ = nullptr;
    QList<QAction*> stages_;

    int mergeKey_ = 0;
    /// The line whose picture is up, and the one that a gesture asked for and that is not computed yet.
    LineId shownLine_ = 0;
    bool awaitsNewLine_ = false;
    Gesture waiting_;
};

}  // namespace stridescope
