// The widgets of a CompareView, and how they are connected.

#include <QActionGroup>
#include <QLabel>
#include <QSplitter>

#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/theme.h"
#include "widgets/compare/axis_error_plot.h"
#include "widgets/compare/compare_view.h"
#include "widgets/compare/pair_list.h"
#include "widgets/compare/pair_pictures.h"
#include "widgets/compare/source_bar.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {

CompareView::CompareView(Selection& selection)
    : View(selection, "compare", tr("Compare")),
      pairs_(new PairModel(this)),
      sourceBar_(new SourceBar),
      findingPanel_(new FindingPanel),
      inspector_(new CompareInspector(selection, this)) {
    list_ = new PairList(*pairs_);
    auto* pair = new QWidget;
    auto* ofPair = new QVBoxLayout(pair);
    ofPair->setContentsMargins({});
    ofPair->addWidget(makePictures(), 7);
    ofPair->addWidget(charts_ = makeCharts(), 2);
    ofPair->addWidget(invitation_ = makeInvitation(), 1);
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(list_);
    splitter->addWidget(pair);
    splitter->setStretchFactor(0, 1);
    splitter->setStretchFactor(1, 4);
    splitter->setSizes({2200, 4800});
    // Beside wrapped text, a preferred height would count as the least, and a small window would scroll.
    splitter->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

    auto* top = new QHBoxLayout;
    top->addWidget(sourceBar_, 1);
    top->addWidget(steps_ = makeSteps());
    auto* column = new QVBoxLayout(this);
    column->addLayout(top);
    markAsControl(sourceBar_);
    markAsControl(steps_);
    column->addWidget(findingPanel_);
    column->addWidget(pictures_->axisBar());
    column->addWidget(splitter, 1);
    followTheme(this, [column, splitter] {
        splitter->setMinimumHeight(theme().px(340));
        column->setContentsMargins(theme().px(14), theme().px(10), theme().px(14), theme().px(6));
        column->setSpacing(theme().px(7));
    });
    connectParts();
    showListing();
}

QWidget* CompareView::makeInvitation() {
    auto* invitation = new QWidget;
    auto* button = new QPushButton(tr("Compare two files…"));
    connect(button, &QPushButton::clicked, sourceBar_, &SourceBar::askForTwoFiles);
    addCommand(button->text(), {}, [this] { sourceBar_->askForTwoFiles(); });
    (new QVBoxLayout(invitation))->addWidget(button, 0, Qt::AlignCenter);
    return invitation;
}

QWidget* CompareView::makePictures() {
    constexpr double kZoomStep = 1.5;
    QList<QAction*> commands;
    const auto offer = [&](const QString& text, const QString& sign, Qt::Key key, const std::function<void()>& run) {
        commands << addCommand(text, key, run);
        commands.back()->setIconText(sign);
    };
    offer(tr("Go to the worst cell"), tr("Worst"), Qt::Key_W, [this] { showWorstCell(); });
    offer(tr("Zoom out"), QStringLiteral("−"), Qt::Key_Minus, [this] { pictures_->inFocus().zoomBy(1 / kZoomStep); });
    offer(tr("Zoom in"), QStringLiteral("+"), Qt::Key_Plus, [this] { pictures_->inFocus().zoomBy(kZoomStep); });
    offer(tr("Zoom to numbers"), QStringLiteral("123"), Qt::Key_Z, [this] { pictures_->inFocus().zoomToNumbers(); });
    offer(tr("Fit all cells"), tr("Fit"), Qt::Key_F, [this] { pictures_->inFocus().fit(); });
    return pictures_ = new PairPictures(commands);
}

QWidget* CompareView::makeCharts() {
    auto* header = new QHBoxLayout;
    QLabel* title = makeLabel(tr("Mismatches by axis"), TextRole::Title);
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    header->addWidget(title, 1);
    measures_ = new QActionGroup(this);
    for (const QString& name : {tr("Mismatches"), tr("Largest error"), tr("Mean error")}) {
        QAction* measure = measures_->addAction(name);
        measure->setCheckable(true);
        header->addWidget(makeButton(measure));
    }
    measures_->actions().front()->setChecked(true);
    connect(measures_, &QActionGroup::triggered, this, [this, title](QAction* measure) {
        title->setText(tr("%1 by axis").arg(measure->text()));
        plot_->setMeasure(static_cast<AxisErrorPlot::Measure>(measures_->actions().indexOf(measure)));
    });
    auto* charts = new QWidget;
    auto* column = new QVBoxLayout(charts);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(header);
    column->addWidget(plot_ = new AxisErrorPlot, 1);
    return charts;
}

QWidget* CompareView::makeSteps() {
    auto* steps = new QWidget;
    auto* buttons = new QHBoxLayout(steps);
    buttons->setContentsMargins({});
    const auto offer = [&](int step, const QString& text, const QString& sign, Qt::Key key) {
        QAction* action = addCommand(text, key, [this, step] {
            if (const std::optional<int> row = pairs_->nextDifference(row_, step)) chooseRow(*row);
        });
        action->setIconText(sign);
        buttons->addWidget(makeButton(action));
    };
    offer(-1, tr("Previous pair that differs"), QStringLiteral("↑ ✗"), Qt::Key_P);
    offer(1, tr("Next pair that differs"), QStringLiteral("↓ ✗"), Qt::Key_N);
    return steps;
}

void CompareView::connectParts() {
    connect(sourceBar_, &SourceBar::chosen, this, &CompareView::choose);
    connect(findingPanel_, &FindingPanel::fixTaken, this, &CompareView::addToWorksheet);
    connect(findingPanel_, &FindingPanel::toleranceTaken, this, [this](const Tolerance& tolerance) {
        wantedPair_ = pairs_->nameAt(row_);
        setOptions({{tolerance.relative, tolerance.absolute}, options_.rules});
    });
    // Queued, since the row of notes that was clicked goes when the figures do.
    connect(inspector_, &CompareInspector::optionsChosen, this, &CompareView::setOptions, Qt::QueuedConnection);
    connect(inspector_, &CompareInspector::worstCellWanted, this, &CompareView::showWorstCell);
    connect(&watch_, &ChangeWatch::changed, this, [this] { compareAgain(true); });
    connect(list_, &PairList::rowChosen, this, &CompareView::chooseRow);
    connect(list_, &PairList::renamingAccepted, this, [this](const Renaming& rule) {
        CompareOptions next = options_;
        next.rules.renamings.push_back(rule);
        setOptions(next);
    });
    connect(pairs_, &PairModel::listed, this, &CompareView::showListing);
    connect(pairs_, &PairModel::compared, this, [this](int row) {
        const Result<PairReport>& report = *pairs_->reportAt(row);
        const bool isFirstToDiffer = report && !report->isEqual() && !pairs_->nextDifference(row, -1);
        if (isFirstToDiffer && !wantedPair_ && row != row_) showRow(row);
        findingPanel_->display(finding());
    });
    connect(plot_, &AxisErrorPlot::positionChosen, this, [this](int axis, Index position) {
        TensorCanvas& canvas = pictures_->leader();
        Coordinate cell = canvas.current().value_or(canvas.slicing().at);
        cell[axis] = position;
        canvas.pick(cell);
    });
    // The other tabs then open on the same cell.
    connect(pictures_, &PairPictures::picked, this, [this] {
        const Tensor* shown = selection().tensor();
        const std::optional<Coordinate>& cell = pictures_->leader().current();
        const auto isShown = [&](const std::optional<Tensor>& side) { return side && side->node == shown->node; };
        if (shown && cell && shown->shape() == study_.tensors[0]->shape() &&
            std::ranges::any_of(comparedTensors_, isShown))
            selection().pick(CellRef::at(*shown, *cell));
    });
}

}  // namespace stridescope
