#include "widgets/compare/pair_pictures.h"

#include <QGridLayout>
#include <QScopedValueRollback>
#include <QToolButton>

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/span_line.h"
#include "widgets/values/axis_bar.h"
#include "widgets/values/colour_legend.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {
namespace {

/// Of a side's finite cells: of all of them once they are read, and until then of a sample.
std::optional<ValueRange> rangeOfSide(const PairStudy& study, std::size_t side) {
    if (study.statistics.empty()) return sampledRange(*study.tensors[side]);
    const Statistics& known = study.statistics[side];
    if (!known.minimum) return std::nullopt;
    return ValueRange{known.minimum->toDouble(), known.maximum->toDouble()};
}

/// One range for both sides, unless one of them would have so little of it that its picture went blank.
std::array<ValueRange, 2> rangesOfSides(const PairStudy& study) {
    constexpr double kLeastShare = 1.0 / 6;
    const std::optional<ValueRange> first = rangeOfSide(study, 0);
    const std::optional<ValueRange> second = rangeOfSide(study, 1);
    const ValueRange a = first.value_or(second.value_or(ValueRange()));
    const ValueRange b = second.value_or(a);
    const ValueRange both{std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
    const auto halfWidthOf = [](const ValueRange& range) { return range.highest / 2 - range.lowest / 2; };
    const auto isLost = [&](const ValueRange& range) {
        return halfWidthOf(range) > 0 && halfWidthOf(range) < kLeastShare * halfWidthOf(both);
    };
    return isLost(a) || isLost(b) ? std::array{a, b} : std::array{both, both};
}

std::vector<ValueMark> marksThatOccurIn(const std::vector<Statistics>& sides) {
    std::vector<ValueMark> marks;
    for (const auto& [mark, count] : {std::pair(ValueMark::Nan, &Statistics::nans),
                                      std::pair(ValueMark::PositiveInfinity, &Statistics::positiveInfinities),
                                      std::pair(ValueMark::NegativeInfinity, &Statistics::negativeInfinities)}) {
        if (std::ranges::any_of(sides, std::identity(), count)) marks.push_back(mark);
    }
    return marks;
}

}  // namespace

PairPictures::PairPictures(const QList<QAction*>& commands, QWidget* parent)
    : QWidget(parent), readout_(new SpanLine(tr("Readout"), &Theme::mono, Qt::AlignLeft)), axisBar_(new AxisBar(this)) {
    auto* header = new QHBoxLayout;
    header->addWidget(readout_, 1);
    for (QAction* command : commands) header->addWidget(makeButton(command));
    grid_ = new QGridLayout;
    const QStringList names{tr("Cells of the reference"), tr("Cells of the suspect"), tr("Cells of the error")};
    for (int number = 0; number < 3; ++number) {
        Panel& panel = panels_[number];
        panel.title = new SpanLine(tr("Title"), &Theme::caption, Qt::AlignHCenter);
        panel.canvas = new TensorCanvas(panel.selection);
        panel.canvas->setAccessibleName(names[number]);
        // The three get the same size, so that one viewport shows the same cells in each.
        panel.canvas->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
        grid_->addWidget(panel.title, 0, number);
        grid_->addWidget(panel.canvas, 1, number);
        link(panel);
    }
    for (int number = 0; number < 3; ++number) {
        Panel& panel = panels_[number];
        panel.legend = new ColourLegend;
        panel.legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid_->addWidget(panel.legend, 2, number);
        connect(panel.legend, &ColourLegend::rangeChosen, this, [this, &panel](const ValueRange& range) {
            panel.chosenRange = range;
            showColours();
        });
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(header);
    column->addLayout(grid_, 1);

    connect(axisBar_, &AxisBar::changed, &leader(), &TensorCanvas::setSlicing);
    connect(&leader(), &TensorCanvas::slicingChanged, this, [this](const Slicing& slicing) {
        axisBar_->setVisible(leader().hasCells() && leader().tensor()->rank() > (keepsAxisBar_ ? 0 : 2));
        if (leader().tensor()) axisBar_->display(slicing, leader().tensor()->axes);
        showColours();
    });
    followTheme(this, [=, this] {
        column->setSpacing(theme().px(4));
        grid_->setHorizontalSpacing(theme().px(8));
        showTitles();
    });
}

PairPictures::~PairPictures() {
    // A canvas refers to its Selection, which would otherwise go first.
    for (Panel& panel : panels_) delete panel.canvas;
}

void PairPictures::link(Panel& panel) {
    const TensorCanvas* canvas = panel.canvas;
    connect(canvas, &TensorCanvas::slicingChanged, this, [this, &panel] {
        notifyOthers(panel, [&](Panel& other) { other.canvas->setSlicing(panel.canvas->slicing()); });
    });
    connect(canvas, &TensorCanvas::viewportChanged, this, [this, &panel] {
        notifyOthers(panel, [&](Panel& other) { other.canvas->setViewport(panel.canvas->viewport()); });
    });
    connect(canvas, &TensorCanvas::hoveredChanged, this, [this, &panel] {
        const std::optional<Coordinate> cell = panel.canvas->hovered();
        notifyOthers(panel, [&](Panel& other) {
            other.selection.hover(cell ? std::optional(CellRef::at(*other.canvas->tensor(), *cell)) : std::nullopt);
        });
        showTitles();
    });
    connect(canvas, &TensorCanvas::currentChanged, this, [this, &panel] {
        if (isFollowing_) return;
        const std::optional<Coordinate> cell = panel.canvas->current();
        notifyOthers(panel, [&](Panel& other) { cell ? other.canvas->pick(*cell) : other.selection.pick({}); });
        showTitles();
        Q_EMIT picked();
    });
}

void PairPictures::notifyOthers(const Panel& panel, const std::function<void(Panel&)>& follow) {
    if (isFollowing_ || !panel.canvas->hasCells()) return;
    const QScopedValueRollback following(isFollowing_, true);
    for (Panel& other : panels_) {
        const Tensor* tensor = other.canvas->tensor();
        if (&other != &panel && tensor && tensor->shape() == panel.canvas->tensor()->shape()) follow(other);
    }
}

void PairPictures::display(const PairStudy& study) {
    const auto nodeOf = [](const std::optional<Tensor>& tensor) { return tensor ? tensor->node : nullptr; };
    // Only the first stage of a study has no report.
    const bool isNew = !study.report;
    for (int number = 0; number < 3; ++number) {
        const QScopedValueRollback following(isFollowing_, true);
        const std::optional<Tensor>& tensor = study.tensors[number];
        Panel& panel = panels_[number];
        if (isNew) panel.chosenRange.reset();
        if (isNew || nodeOf(tensor) != nodeOf(study_.tensors[number])) {
            panel.selection.hover({});
            panel.selection.pick({});
            panel.canvas->setTensor(tensor ? &*tensor : nullptr);
        } else if (number == 2 && study.held.size() > study_.held.size()) {
            panel.canvas->reload();
        }
        panel.canvas->setVisible(tensor.has_value());
        panel.title->setVisible(tensor.has_value());
        grid_->setColumnStretch(number, tensor ? 1 : 0);
    }
    study_ = study;
    notifyOthers(panels_[0], [this](Panel& other) {
        other.canvas->setSlicing(leader().slicing());
        other.canvas->setViewport(leader().viewport());
    });
    showColours();
    showTitles();
}

QWidget* PairPictures::axisBar() const {
    return axisBar_;
}

TensorCanvas& PairPictures::inFocus() const {
    const auto found = std::ranges::find_if(panels_, [](const Panel& panel) { return panel.canvas->hasFocus(); });
    return found == panels_.end() ? leader() : *found->canvas;
}

void PairPictures::showColours() {
    if (!study_.tensors[0]) return;
    const bool hasError = study_.tensors[2] && !study_.showsFixed;
    const double largest = study_.report && hasError ? study_.report->comparison->errors.largest : 0;
    const std::array<ValueRange, 2> ranges = rangesOfSides(study_);
    const bool areShared = ranges[0] == ranges[1];
    const auto scaleOf = [this](int number, const ValueRange& range, ColourMap map) {
        const std::optional<ValueRange>& chosen = panels_[number].chosenRange;
        return ColourScale{chosen.value_or(range), map, chosen.has_value()};
    };
    const ColourScale ofReference = scaleOf(0, ranges[0], ColourMap::Automatic);
    // With zero in the middle of the map, a dot that covers many cells shows the largest error among them.
    const std::array scales{ofReference, areShared ? ofReference : scaleOf(1, ranges[1], ColourMap::Automatic),
                            hasError ? scaleOf(2, {0, largest > 0 ? largest : 1}, ColourMap::Diverging) : ofReference};
    const std::array hasLegend{true, !areShared, hasError};
    for (int number = 0; number < 3; ++number) {
        const Panel& panel = panels_[number];
        panel.canvas->setColourScale(scales[number]);
        panel.legend->display(scales[number], panel.canvas->slicing().axisOf(AxisRole::Colour).has_value());
        panel.legend->setVisible(leader().hasCells() && hasLegend[number]);
    }
    panels_[areShared ? 0 : 1].legend->setMarks(marksThatOccurIn(study_.statistics));
    if (!areShared) panels_[0].legend->setMarks({});
    grid_->removeWidget(panels_[0].legend);
    grid_->addWidget(panels_[0].legend, 2, 0, 1, areShared ? 2 : 1);
}

void PairPictures::showTitles() {
    const QStringList names{tr("Reference"), tr("Suspect"), study_.showsFixed ? tr("Suspect, fixed") : tr("Error")};
    const bool isHovering =
        std::ranges::any_of(panels_, [](const Panel& panel) { return panel.canvas->hovered().has_value(); });
    Spans readout;
    for (int number = 0; number < 3; ++number) {
        const TensorCanvas& canvas = *panels_[number].canvas;
        if (!canvas.tensor()) continue;
        const Tensor& tensor = *canvas.tensor();
        const std::optional<Coordinate> cell = isHovering ? canvas.hovered() : canvas.current();
        const std::optional<Scalar> value = cell ? valueAt(tensor, *cell).value : std::nullopt;
        const Spans name{{names[number] + "  ", theme().muted, true}};
        panels_[number].title->setSpans(
            name + (value ? Spans{{qText(value->text())}} : tupleSpans(tensor.shape(), tensor.axes)));
        if (cell && readout.empty()) readout = indexSpans(tr("at "), *cell, tensor.axes);
    }
    readout_->setSpans(readout);
}

CanvasState PairPictures::state() const {
    return {leader().slicing(), leader().viewport(), panels_[0].chosenRange};
}

void PairPictures::restoreState(CanvasState state) {
    if (!leader().tensor()) return;
    state.slicing.shape = leader().tensor()->shape();
    state.viewport.digits = leader().viewport().digits;
    leader().setSlicing(state.slicing);
    leader().setViewport(state.viewport);
    panels_[0].chosenRange = state.range;
    showColours();
}

}  // namespace stridescope
