#pragma once

#include <QWidget>

#include "widgets/common/selection.h"
#include "widgets/compare/pair_study.h"
#include "widgets/values/canvas_state.h"

class QGridLayout;

namespace stridescope {

class AxisBar;
class ColourLegend;
class SpanLine;
class TensorCanvas;

/// The reference, the suspect and their error side by side. Those of one shape share their slicing, their zoom, and
/// the cell that is hovered or picked. The reference and the suspect share their colours, unless that hides one.
class PairPictures : public QWidget {
    Q_OBJECT

public:
    /// `commands` get buttons above the pictures.
    explicit PairPictures(const QList<QAction*>& commands, QWidget* parent = nullptr);
    ~PairPictures() override;

    void display(const PairStudy& study);

    /// The picture of the reference, which the others follow.
    TensorCanvas& leader() const { return *panels_[0].canvas; }
    /// The picture that was last clicked, which keys and buttons zoom.
    TensorCanvas& inFocus() const;

    /// The bar of axes. The owner places it, since it needs more width than the pictures may have.
    QWidget* axisBar() const;
    /// Shows the bar of axes for vectors and matrices too, which hardly need it.
    void setKeepsAxisBar(bool keeps) { keepsAxisBar_ = keeps; }

    CanvasState state() const;
    void restoreState(CanvasState state);

Q_SIGNALS:
    void picked();

private:
    struct Panel {
        /// Each picture has its own, since the tensors lie in different storages. They are linked by coordinate.
        Selection selection;
        TensorCanvas* canvas = nullptr;
        SpanLine* title = nullptr;
        ColourLegend* legend = nullptr;
        std::optional<ValueRange> chosenRange;
    };

    void link(Panel& panel);
    /// Calls `follow` for each other panel of the same shape, unless that is what moved this one.
    void notifyOthers(const Panel& panel, const std::function<void(Panel&)>& follow);
    void showColours();
    void showTitles();

    std::array<Panel, 3> panels_;
    QGridLayout* grid_ = nullptr;
    SpanLine* readout_;
    AxisBar* axisBar_;
    bool keepsAxisBar_ = false;
    PairStudy study_;
    bool isFollowing_ = false;
};

}  // namespace stridescope
