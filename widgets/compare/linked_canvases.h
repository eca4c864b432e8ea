#pragma once

#include <QWidget>

#include "widgets/compare/pair_study.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {

class SpanLine;

/// A canvas for each picture of a pair, of which some are on screen. Those of one shape share their slicing, their
/// zoom, and the cell that is hovered or picked. All have one size, so they lay their facets out alike.
class LinkedCanvases : public QWidget {
    Q_OBJECT

public:
    LinkedCanvases();
    ~LinkedCanvases() override;

    TensorCanvas& operator[](int picture) const { return *panels_[picture].canvas; }
    /// The first canvas on screen.
    TensorCanvas& front() const { return (*this)[shown_.front()]; }
    /// That, or the reference if it has another shape.
    TensorCanvas& leader() const;
    TensorCanvas& inFocus() const;

    /// Takes the tensors of a study that follows on `before`.
    void display(const PairStudy& study, const PairStudy& before);
    /// Puts these pictures on screen. Several get titles, and lie side by side or, if `mayStack` and that makes their
    /// cells larger, one above the other.
    void setShown(std::vector<int> pictures, bool mayStack);
    const std::vector<int>& shown() const { return shown_; }
    void setTitle(int picture, const Spans& title);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void slicingChanged();
    void picked();
    /// The hovered cell or a caption changed.
    void readoutChanged();

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { arrange(); }

private:
    struct Panel {
        /// Each picture has its own, since the tensors lie in different storages. They are linked by coordinate.
        Selection selection;
        TensorCanvas* canvas = nullptr;
        SpanLine* title = nullptr;
    };

    void link(Panel& panel);
    /// Calls `follow` for each other panel of the same shape, unless that is what moved this one.
    void notifyOthers(const TensorCanvas& canvas, const std::function<void(Panel&)>& follow);
    void spreadViewOf(const TensorCanvas& canvas);
    void arrange();

    std::array<Panel, PairStudy::kPictures> panels_;
    std::vector<int> shown_{PairStudy::Reference};
    bool mayStack_ = false;
    bool isFollowing_ = false;
};

}  // namespace stridescope
