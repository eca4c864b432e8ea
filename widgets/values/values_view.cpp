#include "widgets/values/values_view.h"

#include <QLabel>
#include <QToolButton>

#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/span_line.h"
#include "widgets/common/storage_strip.h"
#include "widgets/values/axis_bar.h"
#include "widgets/values/canvas_colours.h"
#include "widgets/values/colour_legend.h"
#include "widgets/values/plot_row.h"
#include "widgets/values/value_notes.h"
#include "widgets/values/values_inspector.h"

namespace stridescope {
namespace {

/// One channel of a picture is grey.
ColourScale forOneValue(ColourScale scale, const Slicing& slicing) {
    if (slicing.axisOf(AxisRole::Colour)) scale.map = ColourMap::Grey;
    return scale;
}

/// Colours a cell of the storage strip as in the grid, or by its band. Cells that the layout skips are greyed.
CellStyle stripStyleOf(const TensorCanvas& canvas, Index address) {
    const Tensor& tensor = *canvas.tensor();
    if (tensor.plan()) return {theme().tint(theme().band(tensor.plan()->cellOf(address).leaf))};
    const PixelStats cell = PixelStats::of(cellAtAddress(tensor, address));
    if (cell.hasOutside) return {};
    const std::vector<Coordinate> found = tensor.layout.coordinatesAt(address);
    if (found.empty()) return {theme().shade, theme().faint};
    const Slicing& slicing = canvas.slicing();
    // The facets' own ranges say nothing of other slices.
    if (canvas.grid().style().showsRanges && slicing.showing(found.front()) != slicing) return {};
    const ColourScale& scale = canvas.scaleOf(slicing.placeOf(found.front()).facet);
    const QColor fill = Colouring(forOneValue(scale, slicing)).ofPixel({&cell, 1});
    return {fill, inkOn(fill)};
}

}  // namespace

ValuesView::ValuesView(Selection& selection, Purpose purpose)
    : View(selection, purpose == Purpose::Line ? "values" : "preview",
           purpose == Purpose::Line ? tr("Values") : tr("Preview")),
      canvas_(new TensorCanvas(selection, this)),
      readout_(new SpanLine(tr("Readout"), &Theme::monoLarge, Qt::AlignLeft)),
      axisBar_(new AxisBar),
      legend_(new ColourLegend),
      storageTitle_(makeLabel({}, TextRole::Title)),
      formula_(new SpanLine(tr("Address"), &Theme::mono, Qt::AlignRight)),
      strip_(new StorageStrip(selection)),
      plots_(new PlotRow(selection, *canvas_)),
      inspector_(new ValuesInspector(selection, *canvas_, this)),
      colours_(new CanvasColours(*canvas_, *legend_, statistics_, this)) {
    canvas_->setEditable(purpose == Purpose::Line);
    strip_->setStyler([this](Index address) { return stripStyleOf(*canvas_, address); });
    setFocusProxy(canvas_);
    QBoxLayout* column = makeColumn({makeHeader(), axisBar_, {canvas_, 7}, legend_});
    column->addSpacing(theme().px(4));
    column->addLayout(makeRow({storageTitle_, {formula_, 1}}));
    column->addWidget(strip_);
    column->addWidget(plots_, 2);
    setLayout(withMargins(column, {18, 10, 16, 6}, 5));
    addCommands();
    connectParts();
}

QWidget* ValuesView::inspector() {
    return inspector_;
}

QLayout* ValuesView::makeHeader() {
    constexpr double kZoomStep = 1.5;
    QLayout* header = makeRow({{readout_, 1}});
    const auto offer = [&](const QString& text, const QString& sign, Qt::Key key, const std::function<void()>& run) {
        QAction* action = addCommand(text, key, run);
        action->setIconText(sign);
        header->addWidget(makeButton(action));
        canvas_->addAction(action);
        return action;
    };
    if (canvas_->isEditable()) {
        offer(tr("Slice the marked cells…"), tr("Slice"), Qt::Key_S, [this] {
            requestSlice();
        })->setToolTip(tr("Drag over cells to slice them. Or mark them with Shift, and press this button (S)"));
    }
    offer(tr("Zoom out"), QStringLiteral("−"), Qt::Key_Minus, [this] { canvas_->zoomBy(1 / kZoomStep); });
    offer(tr("Zoom in"), QStringLiteral("+"), Qt::Key_Plus, [this] {
        canvas_->zoomBy(kZoomStep);
    })->setShortcuts({Qt::Key_Plus, Qt::Key_Equal});
    offer(tr("Zoom to numbers"), QStringLiteral("123"), Qt::Key_Z, [this] { canvas_->zoomToNumbers(); });
    offer(tr("Fit all cells"), tr("Fit"), Qt::Key_F, [this] { canvas_->fit(); });

    QToolButton* button = makeButton(colours_->menu().menuAction());
    button->setPopupMode(QToolButton::InstantPopup);
    header->addWidget(button);
    addAction(colours_->menu().menuAction());

    showsPlots_ = offer(tr("Histogram and curve"), tr("Plots"), Qt::Key_P, [this] {
        wantsPlots_ = showsPlots_->isChecked();
        shareRoom();
    });
    showsPlots_->setCheckable(true);
    return header;
}

void ValuesView::addCommands() {
    if (canvas_->isEditable()) canvas_->addAction(addCommand(tr("Edit the cell"), {}, [this] { canvas_->edit(); }));
    canvas_->addAction(addCommand(tr("Copy the cells"), {}, [this] { canvas_->copy(); }));
    canvas_->setContextMenuPolicy(Qt::ActionsContextMenu);
    addCommand(tr("Find cells…"), Qt::Key_Slash, [this] { inspector_->findBar().focusCondition(); });
    // The Inspector may be closed, so its keys live here.
    addActions(inspector_->findBar().actions());
    if (canvas_->isEditable()) {
        addCommand(tr("Step that made the cell, or its NaN"), Qt::Key_O,
                   [this] { inspector_->originTree().openCause(); });
    }
    addActions(plots_->actions());
}

void ValuesView::connectParts() {
    const auto chooseSlicing = [this](const Slicing& slicing) {
        isSlicingChosen_ = true;
        canvas_->setSlicing(slicing);
    };
    connect(axisBar_, &AxisBar::changed, this, chooseSlicing);
    connect(colours_, &CanvasColours::slicingChosen, this, chooseSlicing);
    connect(colours_, &CanvasColours::changed, this, &ValuesView::showColours);
    connect(canvas_, &TensorCanvas::slicingChanged, this, &ValuesView::showSlicing);
    connect(canvas_, &TensorCanvas::hoveredChanged, this, &ValuesView::showReadout);
    connect(canvas_, &TensorCanvas::draggedOver, this, &ValuesView::requestSlice);
    connect(canvas_, &TensorCanvas::edited, this, &ValuesView::write);
    connect(canvas_, &TensorCanvas::currentChanged, this, [this] {
        // While hidden, the canvas still has the tensor that was chosen before.
        if (!isVisible()) return;
        inspector_->showCell();
        showReadout();
    });
    // Also while hidden: what it found would be a cell of another tensor.
    connect(&selection(), &Selection::operationChanged, &inspector_->findBar(), &FindBar::reset);
    // A closed preview is not refreshed, and would go on reading a tensor that is gone.
    connect(&selection(), &Selection::operationChanged, this, [this] {
        if (canvas_->isEditable() || selection().tensor()) return;
        showTensor();
        showValues();
    });
    connect(&statistics_, &StatisticsLoader::changed, this, &ValuesView::showStatistics);
    connect(&plots_->histogram(), &HistogramPlot::rangeChosen, colours_, &CanvasColours::chooseRange);
    connect(&plots_->histogram(), &HistogramPlot::rangeReset, this, [this] { colours_->chooseRange(std::nullopt); });
    connect(plots_, &PlotRow::binScaleChanged, this, [this] { statistics_.rebin(plots_->binScale()); });
    connect(&inspector_->originTree(), &OriginTree::stepChosen, this, [this] { Q_EMIT viewRequested("steps"); });
}

void ValuesView::refresh(Changes changes) {
    if (changes.testFlag(OperationChanged)) {
        showTensor();
    } else if (changes.testFlag(ValuesArrived)) {
        canvas_->reload();
    }
    if (changes.testAnyFlags(OperationChanged | ValuesArrived)) showValues();
    if (changes.testAnyFlags(OperationChanged | EvaluationChanged | ThemeChanged)) inspector_->showLine();
    if (changes.testAnyFlags(OperationChanged | ValuesArrived | EvaluationChanged | PickChanged | ThemeChanged))
        inspector_->showCell();
    if (changes.testFlag(ThemeChanged)) {
        shareRoom();
        showStatistics();
    }
    applyRestored();
    showReadout();
}

/// Shows the chosen tensor. The user's slicing and zoom last while the shape is the same, and the colour range while
/// the line or the storage is.
void ValuesView::showTensor() {
    const Tensor* tensor = selection().tensor();
    if (tensor && tensor->shape() != canvas_->slicing().shape) isSlicingChosen_ = false;
    canvas_->setTensor(tensor, selection().earlierTensor());
    strip_->setTensor(tensor);

    if (!tensor) return;
    const bool isSameLine = std::exchange(shownLine_, selection().lineId()) == selection().lineId();
    const bool isSameStorage = std::exchange(shownStorage_, tensor->storageId()) == tensor->storageId();
    if (!isSameLine && !isSameStorage && colours_->choice().range) colours_->chooseRange(std::nullopt);
    if (!isSlicingChosen_ && !isSameStorage) {
        Slicing suggested = Slicing::suggestedFor(*tensor);
        suggested.at = canvas_->slicing().at;
        canvas_->setSlicing(suggested);
    }

    const QString label = chosenLabel(selection());
    const std::string owner = selection().evaluation()->ownerOf(tensor->storageId());
    const std::vector<std::string>& names = selection().line()->names;
    const bool isOwner =
        tensor == selection().line()->tensor() && !names.empty() ? names.front() == owner : qText(owner) == label;
    storageTitle_->setText(
        tensor->plan() ? tr("Bands of %1, by flat index").arg(label)
        : owner.empty() || isOwner
            ? tr("Storage of %1").arg(label)
            : tr("Storage of %1 (shared with %2)").arg(label, ellipsized(qText(owner), kLongestTensorName)));
}

void ValuesView::showValues() {
    statistics_.start(canvas_->tensor(), plots_->binScale());
    colours_->reload();
    plots_->curve().reload();
}

void ValuesView::showSlicing() {
    const Tensor* tensor = canvas_->tensor();
    axisBar_->setVisible(canvas_->hasCells() && tensor->rank() > 0);
    legend_->setVisible(canvas_->hasCells());
    if (tensor) axisBar_->display(canvas_->slicing(), tensor->axes);
    shareRoom();
}

/// Divides the height between cells and plots. The plots hide in a low window, unless the user asked for them, and so
/// does the storage of a preview.
void ValuesView::shareRoom() {
    constexpr int kRoomForPlots = 550;
    const bool hasRoom = height() - axisBar_->sizeHint().height() >= theme().px(kRoomForPlots);
    for (QWidget* part : std::array<QWidget*, 3>{storageTitle_, formula_, strip_})
        part->setVisible(hasRoom || canvas_->isEditable());
    showsPlots_->setChecked(wantsPlots_.value_or(hasRoom));
    plots_->setVisible(showsPlots_->isChecked() && canvas_->hasCells() && canvas_->tensor()->count() > 1);
    const Slicing& slicing = canvas_->slicing();
    const bool isOneRow = slicing.extentOf(AxisRole::Rows) * slicing.extentOf(AxisRole::Facets) == 1;
    static_cast<QBoxLayout*>(layout())->setStretchFactor(plots_, isOneRow ? 9 : 2);
}

void ValuesView::showStatistics() {
    const StatisticsLoader::Results& results = statistics_.results();
    inspector_->showStatistics(results);
    plots_->histogram().setHistogram(results.histogram,
                                     results.problem.isEmpty() ? tr("Reading every cell…") : results.problem);
}

void ValuesView::showColours() {
    plots_->histogram().setColourScale(forOneValue(canvas_->colourScale(), canvas_->slicing()));
    strip_->update();
}

void ValuesView::showReadout() {
    const Tensor* tensor = canvas_->tensor();
    const QString label = chosenLabel(selection());
    const std::optional<Coordinate> hovered = canvas_->hovered();
    const std::optional<Coordinate>& cell = hovered ? hovered : canvas_->current();
    const Spans formula = cell ? addressSpans(*tensor, *cell) : Spans();
    Spans bare = formula;
    if (cell) bare.front().text.remove(tr("address = "));
    formula_->setWordings({formula, bare});
    if (cell) {
        const Cell now = valueAt(*tensor, *cell);
        const Tensor* earlier = selection().earlierTensor();
        const Cell before = earlier && earlier->shape() == tensor->shape() ? valueAt(*earlier, *cell) : now;
        Spans spans = cellSpans(label, tensor->axes, *cell, now);
        if (before.value && now.value && before.value->text() != now.value->text())
            spans.push_back({tr("  was %1").arg(qText(before.value->text())), theme().muted});
        return readout_->setSpans(spans);
    }
    if (!tensor) return readout_->setSpans({});
    readout_->setSpans(Spans{{label, {}, true}, {u' ' + qText(nameOf(tensor->dtype)) + u' ', theme().muted}} +
                       tupleSpans(tensor->shape(), tensor->axes));
}

/// Without a marked range, the box is all that the sliders show.
void ValuesView::requestSlice() {
    if (!canvas_->hasCells()) return;
    const std::optional<PictureArea> range = canvas_->corner() ? canvas_->markedRange() : std::nullopt;
    const Slicing& slicing = canvas_->slicing();
    Q_EMIT sliceRequested(range ? markedBox(slicing, canvas_->corner()->facet, *range) : shownBox(slicing));
}

/// Adds a line that writes one cell. It goes right after the chosen line, so it changes the values on screen.
void ValuesView::write(const Coordinate& coordinate, const QString& text) {
    const LineResultPtr line = selection().line();
    if (!line || !line->tensor() || selection().tensor() != line->tensor())
        return canvas_->showNotice(tr("Only the result of a whole line that succeeded can be written to."));
    std::string name = line->names.empty() ? std::string() : line->names.front();
    if (name.empty()) {
        name = unusedName(*selection().evaluation(), "t");
        Q_EMIT rewriteRequested(line->id, qText(name) + " = " + qText(line->text).trimmed());
    }
    QStringList indices;
    for (const Index index : coordinate) indices << QString::number(index);
    Q_EMIT lineRequested(
        QStringLiteral("%1[%2] = %3").arg(qText(name), indices.isEmpty() ? "..." : indices.join(", "), text), line->id);
}

QJsonObject ValuesView::state() const {
    const CanvasState shown{canvas_->slicing(), canvas_->viewport(), colours_->choice()};
    QJsonObject json = restored_.value_or(shown).toJson();
    QJsonObject plots = plots_->state();
    if (wantsPlots_) plots["shown"] = *wantsPlots_;
    json["plots"] = plots;
    return json;
}

void ValuesView::restoreState(const QJsonObject& state) {
    restored_ = CanvasState::fromJson(state);
    plots_->restoreState(state["plots"].toObject());
    const QJsonValue shown = state["plots"]["shown"];
    wantsPlots_ = shown.isBool() ? std::optional(shown.toBool()) : std::nullopt;
    if (isVisible()) applyRestored();
}

void ValuesView::applyRestored() {
    const Tensor* tensor = canvas_->tensor();
    if (!restored_ || !tensor) return;
    CanvasState state = *std::exchange(restored_, std::nullopt);
    state.slicing.shape = tensor->shape();
    isSlicingChosen_ = state.slicing.isValid();
    canvas_->setSlicing(isSlicingChosen_ ? state.slicing : Slicing::suggestedFor(*tensor));
    state.viewport.digits = canvas_->viewport().digits;
    canvas_->setViewport(state.viewport);
    colours_->choose(state.colours);
    showSlicing();
}

}  // namespace stridescope
