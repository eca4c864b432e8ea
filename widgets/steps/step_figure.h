#pragma once

#include <QWidget>

#include "widgets/common/theme.h"
#include "widgets/steps/moment.h"

class QLabel;

namespace stridescope {

class AddressPlot;
class CursorCards;
class LoopDiagram;
class OperandGrids;
class SpanLine;
class StoragePanel;

/// The picture of one step: equation, grids, terms, storage, cursor or loop, plot and sentence. It divides its height
/// itself, since the grids take only what their shape can fill, and what is left decides where the rest goes.
class StepFigure : public QWidget {
    Q_OBJECT

public:
    /// `corner` stands to the right of the equation.
    StepFigure(Selection& selection, QWidget* corner, QWidget* parent = nullptr);

    /// `remark` follows the sentence.
    void display(const Moment& moment, const QString& remark);

    /// Leaves out the cursor, the plot, and any sentence that the picture can do without. It shows with the next
    /// `display`.
    void setPlain(bool isPlain);

    /// The addresses of the written storage whose cells are in sight.
    std::vector<Index> addressesOfResults() const;

    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void followRequested(int participant);
    void positionRequested(stridescope::Index position);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    /// How the strip that scatters stands to the one that gathers.
    enum class Scatter { None, Beside, Below, BelowWithoutArcs };

    void arrange();
    /// `spare` is the height for the grids, the lower row and a second strip.
    Scatter scatterFor(int width, int spare) const;
    int storageHeight(StoragePanel& panel, bool hasArcs) const;
    void arrangeLowerRow(const QRect& area);
    void displayScatter();
    /// Of the row with the cursor and the plot.
    int rowHeight(int wanted) const { return isPlain_ ? 0 : theme().px(wanted); }
    int sentenceHeight() const;
    int termsHeight() const;
    int partGap() const;

    const Selection& selection_;
    Moment moment_;
    bool hasRemark_ = false;
    bool isPlain_ = false;
    bool needsArranging_ = false;
    SpanLine* equation_;
    QWidget* corner_;
    OperandGrids* grids_;
    /// The running result, written out.
    SpanLine* terms_;
    StoragePanel* storage_;
    /// The result's storage.
    StoragePanel* scatter_;
    SpanLine* cursorTitle_;
    CursorCards* cursor_;
    LoopDiagram* loop_;
    SpanLine* plotTitle_;
    AddressPlot* plot_;
    /// The cursor or the loop, and the plot, each under its title.
    QWidget* cursorPanel_;
    QWidget* plotPanel_;
    QLabel* sentence_;
};

}  // namespace stridescope
