#include "widgets/compare/compare_view.h"

#include <QActionGroup>
#include <QLabel>
#include <QSplitter>

#include "engine/io/file_tree.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/compare/axis_error_plot.h"
#include "widgets/compare/pair_list.h"
#include "widgets/compare/pair_pictures.h"
#include "widgets/compare/source_bar.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {
namespace {

bool haveSameCells(const std::optional<Tensor>& first, const std::optional<Tensor>& second) {
    if (!first || !second) return !first && !second;
    return first->node == second->node && first->layout == second->layout && first->dtype == second->dtype;
}

PairModel::Opener openerOf(const CompareSource& source, const Evaluation& evaluation) {
    if (source.kind == CompareSource::Kind::File) {
        return [path = pathOf(source.text), workers = evaluation.settings().effectiveWorkers()](RunControl& control) {
            return io::TensorFile::open(path, control).map([&](const auto& file) {
                return TensorSet::of(file, workers);
            });
        };
    }
    return [name = source.text.toStdString(), tensor = source.tensorIn(evaluation)](RunControl&) {
        return tensor.map([&](const Tensor& found) { return TensorSet::of(name, found); });
    };
}

}  // namespace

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
    connect(&watch_, &ChangeWatch::changed, this, &CompareView::reload);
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

void CompareView::choose(const CompareSources& sources) {
    sources_ = sources;
    areSourcesChosen_ = true;
    wantedPair_.reset();
    wantedLook_.reset();
    showStudy({});
    compareAgain(true);
}

void CompareView::replaceSources(const CompareSources& before, const CompareSources& after) {
    const CompareSources earlier = sources_;
    for (const int side : {0, 1}) {
        if (areSourcesChosen_ && sources_[side] == before[side]) sources_[side] = after[side];
    }
    if (sources_ != earlier) compareAgain(true);
}

void CompareView::reload() {
    if (!comparedFiles_.empty()) compareAgain(true);
}

bool CompareView::lacksASide() const {
    return std::ranges::count(sources_, CompareSource::Kind::None, &CompareSource::kind) > 0;
}

void CompareView::setOptions(const CompareOptions& options) {
    options_ = options;
    inspector_->showOptions(options);
    compareAgain(true);
}

void CompareView::refresh(Changes changes) {
    if (changes.testAnyFlags(EvaluationChanged | OperationChanged)) {
        const CompareSources likely =
            areSourcesChosen_ ? sources_ : likelySources(*selection().evaluation(), selection().lineId());
        compareAgain(std::exchange(sources_, likely) != likely);
    }
    if (changes.testFlag(ThemeChanged)) inspector_->display(study_);
}

void CompareView::showEvent(QShowEvent* event) {
    View::showEvent(event);
    if (isStale_) refresh(EvaluationChanged);
}

void CompareView::compareAgain(bool isForced) {
    isStale_ = isStale_ || isForced;
    if (isStale_) Q_EMIT outdated();
    if (!isVisible()) return;
    const Evaluation& evaluation = *selection().evaluation();
    sourceBar_->display(sources_, sourcesIn(evaluation));
    for (const int side : {0, 1}) {
        std::optional<Tensor> tensor;
        if (sources_[side].kind == CompareSource::Kind::Name) {
            if (const Result<Tensor> found = sources_[side].tensorIn(evaluation)) tensor = *found;
        }
        isStale_ = isStale_ || !haveSameCells(tensor, comparedTensors_[side]);
        comparedTensors_[side] = std::move(tensor);
    }
    if (!std::exchange(isStale_, false)) return;

    studying_.cancel();
    row_ = -1;
    comparedFiles_.clear();
    if (lacksASide()) {
        pairs_->clear();
        return showListing();
    }
    for (const CompareSource& source : sources_) {
        if (source.kind == CompareSource::Kind::File)
            comparedFiles_[pathOf(source.text)] = io::dataStampOf(pathOf(source.text));
    }
    pairs_->start({openerOf(sources_[0], evaluation), openerOf(sources_[1], evaluation)}, options_.rules,
                  options_.tolerance);
    study_.report.reset();
    invitation_->hide();
    findingPanel_->display(finding());
}

void CompareView::showListing() {
    const bool hasList = pairs_->rowCount() > 1;
    list_->setVisible(hasList);
    steps_->setVisible(hasList);
    // What lies above the list keeps its height from pair to pair, so that the rows stay under the pointer.
    findingPanel_->setKeepsRoom(hasList);
    pictures_->setKeepsAxisBar(hasList);
    inspector_->offerPairing(hasList);
    invitation_->setVisible(!pairs_->listing());
    pictures_->parentWidget()->setVisible(!hasList || pairs_->pairCount() > 0);
    for (int row = 0; wantedPair_ && row < pairs_->rowCount(); ++row) {
        if (pairs_->nameAt(row) == *wantedPair_) return showRow(row);
    }
    // A file that is missing or half written may yet bring the pair.
    if (!pairs_->failure()) wantedPair_.reset();
    showRow(pairs_->pairCount() > 0 ? 0 : -1);
}

void CompareView::chooseRow(int row) {
    wantedPair_ = pairs_->nameAt(row);
    wantedLook_.reset();
    pictures_->leader().fit();
    showRow(row);
}

void CompareView::showRow(int row) {
    row_ = row;
    list_->showRow(row);
    studying_.cancel();
    if (row < 0 || row >= pairs_->pairCount()) return showStudy({});
    const Result<PairReport>* known = pairs_->reportAt(row);
    study_.report.reset();
    study_.failure.reset();
    findingPanel_->display(finding());
    studying_.startReporting<PairStudy>(
        [listing = pairs_->listing(), row, report = known && *known ? std::optional(**known) : std::nullopt](
            RunControl& control, const std::function<void(PairStudy)>& publish) {
            studyPair(*listing, listing->pairing.pairs[row], report, control, publish);
        },
        [this](PairStudy study) { showStudy(std::move(study)); });
}

void CompareView::showStudy(PairStudy study) {
    const bool bringsReport = study.report && !study_.report;
    study_ = std::move(study);
    pictures_->setVisible(study_.tensors[0].has_value());
    pictures_->display(study_);
    inspector_->display(study_);
    const Comparison* comparison = study_.report && study_.report->comparison ? &*study_.report->comparison : nullptr;
    plot_->display(comparison ? comparison->axes : std::vector<AxisErrors>(),
                   comparison ? study_.tensors[0]->axes : std::vector<AxisTag>());
    // The room is kept while the figures are on their way, so that the pictures do not jump.
    charts_->setVisible(study_.report ? plot_->hasCharts() && comparison->errors.cells > 0
                                      : study_.tensors[2].has_value());
    if (bringsReport && comparison && comparison->worst && !pictures_->leader().viewport().zoom)
        pictures_->leader().pick(comparison->worst->coordinate);
    if (bringsReport && wantedLook_) pictures_->restoreState(*std::exchange(wantedLook_, std::nullopt));
    if (pairs_->pairCount() == 1 && row_ == 0 && (study_.report || study_.failure))
        pairs_->setReport(0, study_.report ? Result<PairReport>(*study_.report) : Failed(*study_.failure));
    findingPanel_->display(finding());
}

FindingPanel::Finding CompareView::finding() const {
    if (lacksASide()) {
        return {tr("Choose a reference and a suspect"),
                tr("Each is a tensor of the worksheet or a whole file. You will see which tensors differ and where, "
                   "and if the layout is to blame, the line that fixes it.")};
    }
    if (pairs_->failure()) return {tr("They cannot be compared"), qText(pairs_->failure()->message)};
    if (!pairs_->listing()) return {tr("Opening…")};
    if (row_ < 0) return {tr("No names pair"), tr("Tensors pair by name. Add a renaming rule in the Inspector.")};

    const QString name = pairs_->rowCount() == 1 ? sources_[1].title() : qText(pairs_->nameAt(row_));
    if (row_ >= pairs_->pairCount())
        return {(pairs_->isOnlyInSuspect(row_) ? tr("%1 is only in the suspect") : tr("%1 is only in the reference"))
                    .arg(name)};
    if (study_.failure) return {tr("%1 cannot be compared").arg(name), qText(study_.failure->message)};
    const Result<PairReport>* listed = pairs_->reportAt(row_);
    const PairReport* report = study_.report ? &*study_.report : listed && *listed ? &**listed : nullptr;
    if (!report) return {tr("Comparing %1…").arg(name)};

    FindingPanel::Finding found{{}, qText(findingText(*report)), qText(caveatText(*report)), report->diagnosis.fixes};
    if (sources_[1].kind == CompareSource::Kind::Name) found.name = sources_[1].text.toStdString();
    if (report->looseFix) found.widerTolerance = report->looseFix->tolerance;
    if (pairs_->rowCount() == 1) {
        found.headline =
            (report->isEqual() ? tr("%1 agrees with %2") : tr("%1 differs from %2")).arg(name, sources_[0].title());
    } else if (report->isEqual()) {
        found.headline = tr("%1 agrees").arg(name);
        if (pairs_->isComplete() && !pairs_->nextDifference(-1)) found.headline += ". " + pairs_->summary();
    } else {
        found.headline =
            (pairs_->nextDifference(-1) == row_ ? tr("%1 is the first to differ") : tr("%1 differs")).arg(name);
    }
    return found;
}

void CompareView::showWorstCell() {
    if (!study_.report || !study_.report->comparison || !study_.report->comparison->worst) return;
    pictures_->leader().pick(study_.report->comparison->worst->coordinate);
    pictures_->leader().zoomToNumbers();
}

/// A side that is a file gets a line that loads its tensor, so that the worksheet shows the fix from end to end.
void CompareView::addToWorksheet(const Fix& fix) {
    areSourcesChosen_ = true;
    const Evaluation& evaluation = *selection().evaluation();
    const PairListing& listing = *pairs_->listing();
    const Pairing::Pair& pair = listing.pairing.pairs[row_];
    std::string lines;
    std::string name;
    for (const int side : {0, 1}) {
        name = pathOf(sources_[side].text);
        if (sources_[side].kind != CompareSource::Kind::File) continue;
        const std::string path = std::exchange(name, unusedName(evaluation, side == 0 ? "a" : "b"));
        const std::vector<std::string>& members = listing.sides[side].names;
        const std::string& member = members[side == 0 ? pair.reference : pair.suspect];
        lines += fmt::format("{} = load({}{})\n", name, quotedText(path),
                             members.size() > 1 ? ", " + quotedText(member) : "");
    }
    Q_EMIT lineRequested(qText(lines + unusedName(evaluation, "fixed") + " = " + fix.code(Notation::Worksheet, name)));
}

QJsonObject CompareView::state() const {
    QJsonObject json = options_.toJson();
    if (!areSourcesChosen_ && !isVisible()) return json;
    json["reference"] = sources_[0].toJson();
    json["suspect"] = sources_[1].toJson();
    if (wantedPair_) json["pair"] = qText(*wantedPair_);
    if (wantedLook_ || study_.tensors[0]) json["pictures"] = wantedLook_.value_or(pictures_->state()).toJson();
    json["measure"] = measures_->actions().indexOf(measures_->checkedAction());
    return json;
}

void CompareView::restoreState(const QJsonObject& state) {
    sources_ = {CompareSource::fromJson(state["reference"].toObject()),
                CompareSource::fromJson(state["suspect"].toObject())};
    areSourcesChosen_ = sources_[1].kind != CompareSource::Kind::None;
    if (!areSourcesChosen_) sources_ = likelySources(*selection().evaluation(), selection().lineId());
    wantedPair_ = state["pair"].isString() ? std::optional(state["pair"].toString().toStdString()) : std::nullopt;
    wantedLook_.reset();
    if (state["pictures"].isObject()) wantedLook_ = CanvasState::fromJson(state["pictures"].toObject());
    measures_->actions().value(state["measure"].toInt(), measures_->actions().front())->trigger();
    setOptions(CompareOptions::fromJson(state));
}

}  // namespace stridescope
