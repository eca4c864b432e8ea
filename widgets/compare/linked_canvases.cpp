#include "widgets/compare/linked_canvases.h"

#include <QScopedValueRollback>

#include "widgets/common/span_line.h"

namespace stridescope {

LinkedCanvases::LinkedCanvases() {
    const QStringList names{tr("Cells of the reference"), tr("Cells of the suspect"), tr("Cells of the error"),
                            tr("Cells of the mismatches")};
    for (int picture = 0; picture < PairStudy::kPictures; ++picture) {
        Panel& panel = panels_[picture];
        panel.title = new SpanLine(&Theme::caption, Qt::AlignHCenter, this);
        panel.canvas = new TensorCanvas(panel.selection, this);
        panel.canvas->setAccessibleName(names[picture]);
        panel.canvas->setCompact(true);
        link(panel);
    }
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    followTheme(this, [this] { arrange(); });
}

LinkedCanvases::~LinkedCanvases() {
    // A canvas refers to its Selection, which would otherwise go first.
    for (Panel& panel : panels_) delete panel.canvas;
}

void LinkedCanvases::link(Panel& panel) {
    const TensorCanvas* canvas = panel.canvas;
    connect(canvas, &TensorCanvas::slicingChanged, this, [this, canvas] {
        if (isFollowing_) return;
        notifyOthers(*canvas, [&](Panel& other) { other.canvas->setSlicing(canvas->slicing()); });
        arrange();
        Q_EMIT slicingChanged();
    });
    connect(canvas, &TensorCanvas::viewportChanged, this, [this, canvas] { spreadViewOf(*canvas); });
    connect(canvas, &TensorCanvas::hoveredChanged, this, [this, canvas] {
        const std::optional<Coordinate> cell = canvas->hovered();
        notifyOthers(*canvas, [&](Panel& other) {
            other.selection.hover(cell ? std::optional(CellRef::at(*other.canvas->tensor(), *cell)) : std::nullopt);
        });
        Q_EMIT readoutChanged();
    });
    connect(canvas, &TensorCanvas::currentChanged, this, [this, canvas] {
        if (isFollowing_) return;
        const std::optional<Coordinate> cell = canvas->current();
        notifyOthers(*canvas, [&](Panel& other) { cell ? other.canvas->pick(*cell) : other.selection.pick({}); });
        spreadViewOf(*canvas);
        Q_EMIT readoutChanged();
    });
    connect(canvas, &TensorCanvas::picked, this, [this] {
        if (!isFollowing_) Q_EMIT picked();
    });
    connect(canvas, &TensorCanvas::captionChanged, this, [this, canvas] {
        if (!isFollowing_ && !canvas->isHidden()) Q_EMIT readoutChanged();
    });
}

void LinkedCanvases::notifyOthers(const TensorCanvas& canvas, const std::function<void(Panel&)>& follow) {
    if (isFollowing_ || !canvas.hasCells()) return;
    const QScopedValueRollback following(isFollowing_, true);
    for (Panel& other : panels_) {
        const Tensor* tensor = other.canvas->tensor();
        if (other.canvas != &canvas && tensor && tensor->shape() == canvas.tensor()->shape()) follow(other);
    }
}

void LinkedCanvases::spreadViewOf(const TensorCanvas& canvas) {
    notifyOthers(canvas, [&](Panel& other) {
        other.canvas->setSlicing(canvas.slicing());
        other.canvas->setViewport(canvas.viewport());
    });
}

TensorCanvas& LinkedCanvases::leader() const {
    TensorCanvas& reference = (*this)[PairStudy::Reference];
    return front().tensor() && front().slicing().shape == reference.slicing().shape ? front() : reference;
}

TensorCanvas& LinkedCanvases::inFocus() const {
    const auto found = std::ranges::find_if(panels_, [](const Panel& panel) { return panel.canvas->hasFocus(); });
    return found == panels_.end() ? front() : *found->canvas;
}

void LinkedCanvases::display(const PairStudy& study, const PairStudy& before) {
    const auto nodeOf = [](const std::optional<Tensor>& tensor) { return tensor ? tensor->node : nullptr; };
    const auto isHeldIn = [](const PairStudy& stage, const Tensor& tensor) {
        return std::ranges::count(stage.held, tensor.node->stored()) > 0;
    };
    for (int picture = 0; picture < PairStudy::kPictures; ++picture) {
        const QScopedValueRollback following(isFollowing_, true);
        const std::optional<Tensor>& tensor = study.tensors[picture];
        Panel& panel = panels_[picture];
        // Only the first stage of a study has no report.
        if (!study.report || nodeOf(tensor) != nodeOf(before.tensors[picture])) {
            panel.selection.hover({});
            panel.selection.pick({});
            panel.canvas->setTensor(tensor ? &*tensor : nullptr);
        } else if (tensor && isHeldIn(study, *tensor) && !isHeldIn(before, *tensor)) {
            panel.canvas->reload();
        }
    }
    spreadViewOf((*this)[PairStudy::Reference]);
}

void LinkedCanvases::setShown(std::vector<int> pictures, bool mayStack) {
    shown_ = std::move(pictures);
    mayStack_ = mayStack;
    arrange();
}

void LinkedCanvases::setTitle(int picture, const Spans& title) {
    panels_[picture].title->setSpans(title);
}

void LinkedCanvases::arrange() {
    const auto count = static_cast<int>(shown_.size());
    const int titleHeight = count > 1 ? panels_[0].title->sizeHint().height() : 0;
    const QSize beside(width() / count, height() - titleHeight);
    const QSize above(width(), height() / count - titleHeight);
    const auto zoomIn = [this](const QSize& room) {
        return PanelGrid(room, front().slicing(), {.digits = front().viewport().digits}, {.isCompact = true}).zoom();
    };
    const bool stacks = mayStack_ && front().hasCells() && zoomIn(above) > 1.1 * zoomIn(beside);
    const QSize size = stacks ? above : beside;
    const bool hadFocus = inFocus().hasFocus();
    for (int picture = 0; picture < PairStudy::kPictures; ++picture) {
        const Panel& panel = panels_[picture];
        const auto place = static_cast<int>(std::ranges::find(shown_, picture) - shown_.begin());
        const QPoint corner = stacks ? QPoint(0, place * (height() / count)) : QPoint(place * size.width(), 0);
        panel.title->setGeometry({corner, QSize(size.width(), titleHeight)});
        panel.title->setVisible(place < count && count > 1);
        panel.canvas->setGeometry({corner + QPoint(0, titleHeight), size});
        panel.canvas->setVisible(place < count);
    }
    if (hadFocus) inFocus().setFocus();
}

QSize LinkedCanvases::sizeHint() const {
    return {theme().px(480), theme().px(300)};
}

QSize LinkedCanvases::minimumSizeHint() const {
    return {theme().px(240), theme().px(130)};
}

}  // namespace stridescope
