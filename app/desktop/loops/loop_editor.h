#pragma once

#include <QMenu>
#include <optional>

#include "app/desktop/workspace/workspace.h"
#include "engine/loops/loop_block.h"

class QToolBar;
class QToolButton;

namespace stridescope {

class LoopChips;

/// Rewrites the chosen `for` block: from the bar of chips above Steps and Cache, and from the Loops menu. Each rewrite
/// is one step of Undo, and one that would alter the result asks first.
class LoopEditor : public QObject {
    Q_OBJECT

public:
    explicit LoopEditor(Workspace& workspace);

    void addActions(QMenu& menu, QToolBar& toolBar);

private:
    void makeBar();
    void followLine();
    void showChips();
    void showAsLoops();
    void reorder(const QStringList& counters);
    void fillTileMenu();
    void fillParallelMenu();
    /// Opens a menu at its button, or at the mouse while the bar is hidden.
    static void offer(QMenu& menu, const QToolButton& button);
    void apply(const Result<LoopBlock>& variant);

    Workspace& workspace_;
    Selection& selection_ = workspace_.selection();
    /// The chosen block as the worksheet has it now, which may be ahead of its result.
    std::optional<LoopBlock> block_;
    QWidget* bar_ = new QWidget;
    LoopChips* chips_;
    QAction* tile_ = new QAction(tr("&Tile…"), this);
    QAction* parallel_ = new QAction(tr("&Parallel…"), this);
    QAction* run_ = new QAction(tr("&Run the loop…"), this);
    QList<QAction*> blockActions_{tile_, parallel_};
    QMenu tileMenu_;
    QMenu parallelMenu_;
    Job checking_;
};

}  // namespace stridescope
