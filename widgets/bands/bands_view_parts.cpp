#include <QActionGroup>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QStackedWidget>
#include <QToolButton>

#include "engine/core/limits.h"
#include "widgets/bands/bands_view.h"
#include "widgets/bands/buffer_strip.h"
#include "widgets/bands/index_form.h"
#include "widgets/bands/plan_canvas.h"
#include "widgets/bands/price_form.h"
#include "widgets/bands/speed_up_pane.h"
#include "widgets/bands/timeline_plot.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/folding_row.h"
#include "widgets/common/notes.h"
#include "widgets/common/problem_label.h"
#include "widgets/common/theme.h"
#include "widgets/common/transport_bar.h"

/// Makes the widgets and commands of the Bands view, and wires them up.
namespace stridescope {
namespace {

QSpinBox* makeWorkerBox(const char* key, const QString& name, int least) {
    auto* box = new QSpinBox;
    box->setObjectName(key);
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setRange(least, limits::kWorkers);
    box->setKeyboardTracking(false);
    return box;
}

}  // namespace

BandsView::BandsView(Selection& selection) : View(selection, "bands", tr("Bands")) {
    transport_ = new TransportBar;
    addCommands();
    addEditCommands();
    pages_ = new QStackedWidget;
    pages_->addWidget(figure_ = makeFigure());
    pages_->addWidget(absence_ = new AbsencePage(selection));
    inspector_ = makeInspector();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(pages_, 1);
    column->addWidget(transport_);

    transport_->setStepper([this](Index ticks) { return stepBy(ticks); });
    connect(transport_, &TransportBar::moved, this, [this](Index position) {
        if (scene_) scene_->goTo(position);
    });
    connect(&editor_, &PlanEditor::targetChanged, this, &BandsView::showTarget);
    connect(&editor_, &PlanEditor::rewritten, this, [this](LineId line, const QString& text, bool continues) {
        if (!continues) dragKey_ = newMergeKey();
        Q_EMIT rewriteRequested(line, text, dragKey_);
    });
}

void BandsView::addCommands() {
    addActions(transport_->actions());
    transport_->addButton(addCommand(tr("Next band"), Qt::Key_B, [this] { goToBand(1); }));
    addCommand(tr("Previous band"), QKeySequence("Shift+B"), [this] { goToBand(-1); });
    addCommand(tr("Zoom in on the rows"), Qt::Key_Z, [this] { plans_->zoomBy(4); });
    addCommand(tr("Zoom out"), QKeySequence("Shift+Z"), [this] { plans_->zoomBy(0.25); });
    rerun_ = addCommand(tr("Run again"), Qt::Key_R, [this] { Q_EMIT rerunRequested(selection().lineId()); });
    cut_ = addCommand(tr("Cut into bands"), Qt::Key_C,
                      [this] { Q_EMIT lineRequested(offeredLine_, selection().lineId()); });

    align_ = addCommand(tr("Watch alignment"), Qt::Key_A, [this] { watchAlignment(align_->isChecked()); });
    align_->setCheckable(true);
    connect(align_, &QAction::toggled, this, [this](bool isWatching) {
        plans_->setShowsAlignment(isWatching);
        if (scene_ && isVisible() && align_->isEnabled()) showStep();
    });

    auto* charts = new QActionGroup(this);
    showTimeline_ = charts->addAction(addCommand(tr("Timeline"), Qt::Key_T, [this] { timeline_->replotSoon(); }));
    showSpeedUp_ = charts->addAction(addCommand(tr("Speed-up"), Qt::Key_U, [] {}));
    for (QAction* chart : charts->actions()) chart->setCheckable(true);
    showTimeline_->setChecked(true);
    connect(showSpeedUp_, &QAction::toggled, this, [this](bool isOn) {
        charts_->setCurrentIndex(isOn ? 1 : 0);
        shareHeight();
    });
}

void BandsView::addEditCommands() {
    split_ = addCommand(tr("Split the band"), Qt::Key_S, [this] { editor_.split(); });
    merge_ = addCommand(tr("Merge with the next band"), Qt::Key_M, [this] { editor_.merge(); });
    split_->setIconText(tr("Split"));
    merge_->setIconText(tr("Merge"));
    edits_ = {split_, merge_,
              addCommand(tr("Move the border up"), QKeySequence("Shift+Up"), [this] { editor_.moveBorderBy(-1); }),
              addCommand(tr("Move the border down"), QKeySequence("Shift+Down"), [this] { editor_.moveBorderBy(1); }),
              addCommand(tr("Edit the next plan"), Qt::Key_E, [this] { editor_.chooseNext(); })};
}

QWidget* BandsView::makeFigure() {
    plans_ = new PlanCanvas(editor_);
    plans_->setContextMenuPolicy(Qt::ActionsContextMenu);
    plans_->addActions(edits_);
    QLabel* problem = makeProblemLabel();
    problem->setObjectName("planProblem");
    problem->setAlignment(Qt::AlignRight);
    connect(&editor_, &PlanEditor::explained, problem, [problem](const QString& text) { showProblem(problem, text); });
    sentence_ = makeLabel();
    sentence_->setObjectName("story");
    sentence_->setWordWrap(true);
    buffers_ = new BufferStrip;
    charts_ = new QStackedWidget;
    charts_->addWidget(timeline_ = new TimelinePlot);
    charts_->addWidget(speedUp_ = new SpeedUpPane);
    // The charts take their share of the height, whatever they would like.
    charts_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

    auto* figure = new QWidget;
    auto* column = new QVBoxLayout(figure);
    column->addLayout(makePlansHeader());
    column->addWidget(problem);
    column->addWidget(plans_, 26);
    column->addWidget(sentence_);
    column->addStretch(1);
    column->addWidget(buffers_);
    column->addStretch(1);
    column->addWidget(makeRunHeader());
    column->addWidget(charts_);
    followTheme(figure, [this, column] {
        column->setContentsMargins(theme().px(16), theme().px(8), theme().px(16), theme().px(2));
        column->setSpacing(theme().px(6));
        // Room for two lines, so that the plans keep still under a drag that changes the sentence.
        sentence_->setMinimumHeight(2 * QFontMetrics(theme().text).lineSpacing() + 2);
        charts_->setMinimumHeight(timeline_->minimumSizeHint().height());
    });
    return figure;
}

QLayout* BandsView::makePlansHeader() {
    rows_ = new QLineEdit;
    rows_->setObjectName("rows");
    rows_->setAccessibleName(tr("Rows of each band of an image"));
    rows_->setToolTip(tr("Type the rows, or drag a border. A double click splits a band or removes a border."));
    rows_->setMaxLength(limits::kLineBytes);
    setRole(rows_, TextRole::Code);
    connect(rows_, &QLineEdit::editingFinished, this, [this] {
        if (rows_->isModified()) editor_.setRows(rows_->text());
    });
    editBar_ = new QWidget;
    markAsControl(editBar_);
    auto* edits = new QHBoxLayout(editBar_);
    edits->setContentsMargins({});
    edits->addWidget(rowsLabel_ = makeLabel());
    edits->addWidget(rows_, 1);
    edits->addWidget(makeButton(split_));
    edits->addWidget(makeButton(merge_));

    auto* row = new QHBoxLayout;
    row->addWidget(makeLabel(tr("Plans"), TextRole::Title));
    row->addStretch(1);
    row->addWidget(editBar_, 6);
    row->addWidget(alignButton_ = makeButton(align_));
    row->addWidget(cutButton_ = makeButton(cut_));
    return row;
}

QWidget* BandsView::makeRunHeader() {
    workers_ = makeWorkerBox("workers", tr("Workers that run the worksheet"), 1);
    predictFor_ = makeWorkerBox("predictFor", tr("Workers of the prediction"), 0);
    predictFor_->setSpecialValueText(tr("same"));
    acrossImages_ = new QCheckBox(tr("Across images"));
    acrossImages_->setObjectName("acrossImages");
    acrossImages_->setToolTip(tr("Lets bands of different images run side by side"));
    connect(workers_, &QSpinBox::valueChanged, this,
            [this](int workers) { requestSettings([workers](Settings& settings) { settings.workers = workers; }); });
    connect(predictFor_, &QSpinBox::valueChanged, this, &BandsView::showPrediction);
    connect(acrossImages_, &QCheckBox::clicked, this, [this](bool isOn) {
        requestSettings([isOn](Settings& settings) { settings.schedule.acrossImages = isOn; });
    });

    auto* row = new FoldingRow;
    markAsControl(row);
    for (QAction* action : {showTimeline_, showSpeedUp_, rerun_}) row->addLeading(makeButton(action));
    for (QWidget* part : std::initializer_list<QWidget*>{makeLabel(tr("Workers")), workers_, makeLabel(tr("Predict")),
                                                         predictFor_, acrossImages_})
        row->addTrailing(part);
    return row;
}

QWidget* BandsView::makeInspector() {
    runNotes_ = new Notes(selection());
    runNotes_->setObjectName("runNotes");
    indexNotes_ = new Notes(selection());
    indexNotes_->setObjectName("indexNotes");
    indexForm_ = new IndexForm;
    prices_ = new PriceForm;
    connect(prices_, &PriceForm::edited, this, [this](const Prices& prices) {
        requestSettings([&](Settings& settings) { settings.schedule.prices = prices; });
    });

    auto* panel = new QWidget(this);
    panel->hide();
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(runNotes_);
    column->addWidget(indexNotes_);
    auto* forms = new QVBoxLayout;
    forms->addWidget(indexForm_);
    forms->addWidget(prices_);
    column->addLayout(forms);
    column->addStretch(1);
    followTheme(panel, [forms] {
        forms->setContentsMargins(theme().px(14), 0, theme().px(14), theme().px(10));
        forms->setSpacing(theme().px(14));
    });
    return panel;
}

}  // namespace stridescope
