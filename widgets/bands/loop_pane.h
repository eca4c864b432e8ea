#pragma once

#include <QAction>
#include <QLabel>
#include <array>

#include "widgets/bands/cache_line_strip.h"
#include "widgets/bands/writer_canvas.h"
#include "widgets/common/controls.h"
#include "widgets/common/span_line.h"

namespace stridescope {

/// What Bands shows of a `for` block above its timeline: who writes which cell, and then either the cache lines around
/// the step or the two steps of a data race. Its `actions()` have keys, and the view passes them on.
class LoopPane : public QWidget {
public:
    explicit LoopPane(Selection& selection);

    /// Null unless the chosen operation is a `for` block.
    void setScene(BandScenePtr scene);
    void showFocus();

private:
    void showSharing();
    void goToNextSharedLine();

    Selection& selection_;
    BandScenePtr scene_;
    /// Null until they are counted, and for a block that has a race.
    std::shared_ptr<const std::vector<Index>> sharedLines_;
    QString problem_;
    Job job_;

    SpanLine* title_ = new SpanLine(&Theme::title, Qt::AlignLeft);
    SpanLine* step_ = new SpanLine(tr("Step"), &Theme::mono, Qt::AlignRight);
    WriterCanvas* writers_ = new WriterCanvas(selection_);
    QLabel* sentence_ = makeParagraph({});
    CacheLineStrip* lines_ = new CacheLineStrip(selection_);
    QAction* nextShared_ = nullptr;
    QWidget* nextSharedButton_ = nullptr;
    std::array<QAction*, 2> raceSteps_{};
    QWidget* race_ = new QWidget;
};

}  // namespace stridescope
