#pragma once

#include <QWidget>

#include "widgets/compare/linked_canvases.h"
#include "widgets/values/canvas_state.h"

class QActionGroup;
class QBoxLayout;

namespace stridescope {

class AxisBar;
class ColourLegend;
class SpanLine;

/// The pictures of a pair under a heading: the reference, the suspect, their error or their mismatches, or the first
/// three together. The reference and the suspect share their colours, unless that hides one.
class PairPictures : public QWidget {
    Q_OBJECT

public:
    /// The first four are in the order of PairStudy::Picture.
    enum class Shown { Reference, Suspect, Error, Mismatches, AllThree };

    /// `commands` get buttons below the pictures.
    explicit PairPictures(const QList<QAction*>& commands, QWidget* parent = nullptr);

    void display(const PairStudy& study);
    /// Names the pair in the heading. `precisions` takes the place of the dtypes there, as "float32 against bfloat16".
    void setHeading(const QString& name, const QString& precisions = {});
    /// Marks positions of an axis of the reference in bold red, until the next call, and brings them into sight.
    void markPositions(int axis, std::vector<Index> positions);

    /// What is on screen. Until the user chooses, it is the error for several facets, and all three for one.
    Shown shown() const;
    void choose(Shown shown);

    /// A picture of the reference's shape, on screen if any is. The others follow what is done to it.
    TensorCanvas& leader() const { return canvases_->leader(); }
    /// The picture that was last clicked, which keys and buttons zoom.
    TensorCanvas& inFocus() const { return canvases_->inFocus(); }

    /// The bar of axes. The owner places it, since it needs more width than the pictures may have.
    QWidget* axisBar() const;
    /// Shows the bar of axes for vectors and matrices too, which hardly need it.
    void setKeepsAxisBar(bool keeps) { keepsAxisBar_ = keeps; }

    CanvasState state() const;
    void restoreState(CanvasState state);

Q_SIGNALS:
    void picked();

private:
    QLayout* makeHeader();
    QLayout* makeLegends();
    void revealMarks();
    void showPictures();
    void showAxes();
    void showColours();
    void showHeading();
    void showReadout();
    QString nameOfPicture(int picture) const;

    LinkedCanvases* canvases_;
    SpanLine* heading_;
    SpanLine* readout_;
    AxisBar* axisBar_;
    QActionGroup* choices_ = nullptr;
    QBoxLayout* legendRow_ = nullptr;
    std::array<ColourLegend*, PairStudy::kPictures> legends_{};
    std::array<std::optional<ValueRange>, PairStudy::kPictures> chosenRanges_;

    PairStudy study_;
    QString name_;
    QString precisions_;
    MarkedPositions marked_;
    std::optional<Shown> chosen_;
    /// What is shown of this pair if the user has not chosen.
    Shown suggested_ = Shown::AllThree;
    bool keepsAxisBar_ = false;
};

}  // namespace stridescope
