#pragma once

#include <QLabel>
#include <QStackedLayout>

#include "engine/layouts/layout_edits.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/controls.h"
#include "widgets/common/notes.h"
#include "widgets/common/span_line.h"
#include "widgets/common/view.h"
#include "widgets/layout/axis_chips.h"
#include "widgets/layout/broadcast_picture.h"
#include "widgets/layout/cell_grids.h"
#include "widgets/layout/layout_fields.h"
#include "widgets/layout/shaded_storage.h"

namespace stridescope {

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

    QStackedLayout* pages_ = new QStackedLayout(this);
    QStackedLayout* pictures_ = new QStackedLayout;
    AbsencePage* absence_ = new AbsencePage(selection());
    QWidget* figure_ = new QWidget;
    SpanLine* verdict_ = new SpanLine(&Theme::monoLarge, Qt::AlignLeft);
    QLabel* reason_ = makeParagraph({});
    QWidget* switch_ = nullptr;
    AxisChips* chips_ = new AxisChips;
    CellGrids* grids_ = new CellGrids(selection());
    ShadedStorage* sourceStorage_ = new ShadedStorage(selection());
    ShadedStorage* storage_ = new ShadedStorage(selection());
    LayoutFields* fields_ = new LayoutFields;
    BroadcastPicture* broadcast_ = new BroadcastPicture(selection());
    Notes* notes_ = new Notes(selection(), this);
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
